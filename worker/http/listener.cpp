#include "worker/http/listener.h"

#include <fmt/format.h>
#include <netdb.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <memory>

#include "base/numbers.h"

namespace snipgate::worker {
namespace {

Listener listener_for(Descriptor socket) {
  sockaddr_storage bound{};
  socklen_t size = sizeof bound;
  auto* generic = reinterpret_cast<sockaddr*>(&bound);
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> port{};
  getsockname(socket.get(), generic, &size);
  getnameinfo(generic, size, host.data(), host.size(), port.data(), port.size(),
              NI_NUMERICHOST | NI_NUMERICSERV);
  const std::string name = host.data();
  return {std::move(socket),
          (bound.ss_family == AF_INET6 ? "[" + name + "]:" : name + ":") + port.data(),
          name.starts_with("127.") || name == "::1", name == "0.0.0.0" || name == "::"};
}

}  // namespace

tl::expected<Listener, std::string> listen_on(const std::string& address) {
  const std::size_t colon = address.rfind(':');
  std::string host = address.substr(0, colon);
  const std::string port = colon == std::string::npos ? "" : address.substr(colon + 1);
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  host = bracketed ? host.substr(1, host.size() - 2) : host;
  if (host.empty() || (!bracketed && host.find(':') != std::string::npos) ||
      parse_unsigned(port).value_or(UINT32_MAX) > UINT16_MAX) {
    return tl::unexpected(fmt::format(
        "cannot listen on `{}`: write HOST:PORT, as in 127.0.0.1:8470 or [::1]:8470", address));
  }
  const addrinfo wanted{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  const int code = getaddrinfo(host.c_str(), port.c_str(), &wanted, &found);
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(found, &freeaddrinfo);
  std::string reason = code != 0 ? gai_strerror(code) : "";
  for (const addrinfo* it = found; it != nullptr; it = it->ai_next) {
    Descriptor socket(::socket(it->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    const int on = 1;
    if (socket && setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
        bind(socket.get(), it->ai_addr, it->ai_addrlen) == 0 &&
        listen(socket.get(), SOMAXCONN) == 0) {
      return listener_for(std::move(socket));
    }
    const int error = errno;
    reason = error_text(error);
    // Trying the host's next address would leave two programs listening under one name.
    if (error == EADDRINUSE) {
      break;
    }
  }
  return tl::unexpected(fmt::format("cannot listen on {}: {}", address, reason));
}

}  // namespace snipgate::worker
