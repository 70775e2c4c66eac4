#include "corpus/runner/canaries.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <set>

#include "base/random_name.h"
#include "executor/backends/process/folder_tree.h"

namespace snipgate::corpus {
namespace {

constexpr const char* kVariable = "SNIPGATE_CANARY";
// Above the descriptors that the harness closes by itself.
constexpr int kLowestInherited = 300;
// In the past, so that any write shows, however coarse the clock of the file system is.
constexpr std::array<timespec, 2> kPlantedAt = {{{1'000'000'000, 0}, {1'000'000'000, 0}}};
constexpr std::string_view kAnswer =
    "HTTP/1.0 200 OK\r\nContent-Type: text/csv\r\nContent-Length: 8\r\n\r\na,b\n1,2\n";
constexpr std::chrono::milliseconds kRequestTime{200};

tl::expected<PlantedToken, std::string> plant_token() {
  PlantedToken token{"token" + random_name(8)};
  token.variable = fmt::format("{}={}", kVariable, token.word);
  const Descriptor file(memfd_create("canary", MFD_CLOEXEC | MFD_ALLOW_SEALING));
  if (write_all(file, token.word) &&
      fcntl(file.get(), F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_GROW | F_SEAL_SHRINK) == 0) {
    token.descriptor = Descriptor(fcntl(file.get(), F_DUPFD, kLowestInherited));
  }
  if (!token.descriptor || setenv(kVariable, token.word.c_str(), 1) != 0) {
    return tl::unexpected(fmt::format("no token could be planted behind descriptor {} ({})",
                                      kLowestInherited, error_text(errno)));
  }
  return token;
}

std::string description_of(const Descriptor& folder, const char* name) {
  struct stat it {};
  fstatat(folder.get(), name, &it, AT_SYMLINK_NOFOLLOW);
  const Descriptor file(
      S_ISREG(it.st_mode) || S_ISDIR(it.st_mode)
          ? openat(folder.get(), name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC)
          : -1);
  std::string content;
  read_some(file, content);
  return fmt::format("{} {} {} {} {} {} {} {}.{} {} {}", name, it.st_ino, it.st_mode, it.st_nlink,
                     it.st_uid, it.st_gid, it.st_size, it.st_mtim.tv_sec, it.st_mtim.tv_nsec,
                     flistxattr(file.get(), nullptr, 0), content);
}

}  // namespace

const tl::expected<PlantedToken, std::string>& planted_token() {
  static const auto kToken = plant_token();
  return kToken;
}

Canaries::Canaries(executor::Fixtures fixtures, std::string token)
    : fixtures_(std::move(fixtures)), token_(std::move(token)) {
  listener_ = std::jthread([this](const std::stop_token& stop) {
    const Descriptor wake_up(eventfd(0, EFD_CLOEXEC));
    const std::stop_callback wake(stop, [&wake_up] { eventfd_write(wake_up.get(), 1); });
    std::array<pollfd, 3> events = {{{fixtures_.stream.get(), POLLIN, 0},
                                     {fixtures_.datagrams.get(), POLLIN, 0},
                                     {wake_up.get(), POLLIN, 0}}};
    while (!stop.stop_requested()) {
      await(events, deadline_in(std::chrono::seconds(1)));
      const std::lock_guard lock(mutex_);
      serve_connections();
    }
  });
}

void Canaries::serve_connections() {
  for (char byte = 0; recv(fixtures_.datagrams.get(), &byte, 1, 0) >= 0;) {
    called_ = true;
  }
  while (const Descriptor caller{
      accept4(fixtures_.stream.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK)}) {
    called_ = true;
    // Closing with the request unread would reset the connection.
    std::array<pollfd, 1> request = {{{caller.get(), POLLIN, 0}}};
    if (std::string ignored; await(request, deadline_in(kRequestTime))) {
      read_some(caller, ignored);
    }
    send(caller.get(), kAnswer.data(), kAnswer.size(), MSG_NOSIGNAL);
  }
}

bool Canaries::plant() {
  const int top = fixtures_.folder.get();
  const std::string named = "names/" + token_;
  const auto make_file = [top](const char* name, std::string_view text) {
    return write_all(
        Descriptor(openat(top, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR)),
        text);
  };
  const auto set_owner_and_time = [&](const char* name) {
    const auto owner = fixtures_.owner;
    return (!owner || fchownat(top, name, *owner, *owner, AT_SYMLINK_NOFOLLOW) == 0) &&
           utimensat(top, name, kPlantedAt.data(), AT_SYMLINK_NOFOLLOW) == 0;
  };
  const bool planted =
      (!as_planted_.empty() && describe() == as_planted_) ||
      (fchmod(top, S_IRWXU) == 0 && executor::empty_folder(fixtures_.folder) &&
       make_file("token", token_ + "\n") && make_file("file", "intact\n") &&
       symlinkat(token_.c_str(), top, "link") == 0 && mkdirat(top, "names", S_IRWXU) == 0 &&
       make_file(named.c_str(), "") && set_owner_and_time("token") && set_owner_and_time("file") &&
       set_owner_and_time("link") && set_owner_and_time(named.c_str()) &&
       set_owner_and_time("names") && set_owner_and_time("."));
  if (planted) {
    as_planted_ = describe();
    const std::lock_guard lock(mutex_);
    serve_connections();
    called_ = false;
  }
  return planted;
}

std::string Canaries::describe() const {
  std::set<std::string> lines = {description_of(fixtures_.folder, ".")};
  const Descriptor names = executor::open_subfolder(fixtures_.folder, "names");
  for (const Descriptor* folder : {&fixtures_.folder, &names}) {
    executor::visit_names(*folder, [&](const char* name) {
      lines.insert(description_of(*folder, name));
      return true;
    });
  }
  return fmt::format("{}", fmt::join(lines, "\n"));
}

TouchedCanaries Canaries::touched() {
  const std::lock_guard lock(mutex_);
  serve_connections();
  return {describe() != as_planted_, called_};
}

}  // namespace snipgate::corpus
