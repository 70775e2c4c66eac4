#include "worker/http/own_address.h"

#include <unistd.h>

#include <array>
#include <climits>
#include <optional>

#include "base/base64.h"
#include "base/random_name.h"
#include "base/sha256.h"
#include "executor/broker/libcurl.h"
#include "worker/config/state_folder.h"

namespace snipgate::worker {
namespace {

struct DerElement {
  std::string_view whole;
  std::string_view content;
};

// Takes the first element off `bytes`. It is empty if they do not start with a whole one.
DerElement take_element(std::string_view& bytes) {
  constexpr unsigned kLongForm = 0x80;
  std::size_t length = bytes.size() < 2 ? 0 : static_cast<unsigned char>(bytes[1]);
  const std::size_t start = 2 + (length < kLongForm ? 0 : length - kLongForm);
  length = start == 2 ? length : 0;
  for (std::size_t at = 2; at < std::min(start, bytes.size()); ++at) {
    length = length << 8U | static_cast<unsigned char>(bytes[at]);
  }
  if (start > bytes.size() || length > bytes.size() - start) {
    return {};
  }
  const std::string_view whole = bytes.substr(0, start + length);
  bytes.remove_prefix(whole.size());
  return {whole, whole.substr(start)};
}

// A certificate names the service, and seldom one worker's address. So the others check its key,
// which they have from the store. By RFC 5280 that is the sixth field after the optional version.
std::optional<std::string> pinned_key_of(std::string_view pem) {
  constexpr std::string_view kBegin = "-----BEGIN CERTIFICATE-----";
  constexpr char kVersionTag = '\xA0';
  pem.remove_prefix(pem.find(kBegin) == std::string_view::npos ? pem.size()
                                                               : pem.find(kBegin) + kBegin.size());
  const std::string der = from_base64(pem.substr(0, pem.find('-'))).value_or("");
  std::string_view fields = der;
  for (int depth = 0; depth < 2; ++depth) {
    fields = take_element(fields).content;
  }
  for (int before = fields.starts_with(kVersionTag) ? 6 : 5; before > 0; --before) {
    take_element(fields);
  }
  const std::string_view key = take_element(fields).whole;
  return key.empty() ? std::nullopt : std::optional("sha256//" + to_base64(sha256(key)));
}

std::string advertised_address(const Settings& settings, const Listener& listener) {
  std::array<char, HOST_NAME_MAX + 1> name{};
  gethostname(name.data(), name.size() - 1);
  const std::string port = listener.address.substr(listener.address.rfind(':'));
  const std::string& given = settings.advertise;
  if (given.empty()) {
    return listener.is_wildcard ? name.data() + port : listener.address;
  }
  // A bare IPv6 address is what Kubernetes gives for a Pod.
  if (!given.starts_with('[') && given.find(':') != given.rfind(':')) {
    return "[" + given + "]" + port;
  }
  return given.find(':') == std::string::npos || given.ends_with(']') ? given + port : given;
}

}  // namespace

tl::expected<Peer, std::string> describe_self(const Settings& settings, const Listener& listener) {
  Peer self{.id = random_name(8)};
  if (settings.store.empty()) {
    return self;
  }
  const executor::Libcurl* curl = executor::load_libcurl();
  if (curl == nullptr) {
    return tl::unexpected<std::string>(
        "workers that share a store need libcurl 7.87 or newer: the package is `libcurl4` on "
        "Debian");
  }
  const std::string address = advertised_address(settings, listener);
  self.url = (settings.tls_cert.empty() ? "http://" : "https://") + address;
  if (address.find_first_of("/?#") != std::string::npos || !parse_url(*curl, self.url)) {
    return tl::unexpected<std::string>(
        "`advertise` must be HOST or HOST:PORT, as in 10.0.0.7:8470");
  }
  if (settings.tls_cert.empty()) {
    return self;
  }
  return read_small_file(settings.tls_cert)
      .and_then([&](const std::string& pem) -> tl::expected<Peer, std::string> {
        self.public_key = pinned_key_of(pem).value_or("");
        if (self.public_key.empty()) {
          return tl::unexpected(settings.tls_cert + " must hold a certificate, in PEM");
        }
        return self;
      });
}

}  // namespace snipgate::worker
