#include "executor/broker/libcurl.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "base/late_library.h"
#include "base/numbers.h"

namespace snipgate::executor {
namespace {

// The first that can abandon a lookup which hangs.
constexpr unsigned kOldestLibcurl = CURL_VERSION_BITS(7, 87, 0);

std::optional<Libcurl> open_libcurl() {
  LateLibrary library("libcurl.so.4");
  const Libcurl curl{
      .easy_init = SNIPGATE_FUNCTION_IN(library, curl_easy_init),
      .easy_setopt = SNIPGATE_FUNCTION_IN(library, curl_easy_setopt),
      .easy_getinfo = SNIPGATE_FUNCTION_IN(library, curl_easy_getinfo),
      .easy_cleanup = SNIPGATE_FUNCTION_IN(library, curl_easy_cleanup),
      .multi_init = SNIPGATE_FUNCTION_IN(library, curl_multi_init),
      .multi_add_handle = SNIPGATE_FUNCTION_IN(library, curl_multi_add_handle),
      .multi_perform = SNIPGATE_FUNCTION_IN(library, curl_multi_perform),
      .multi_poll = SNIPGATE_FUNCTION_IN(library, curl_multi_poll),
      .multi_wakeup = SNIPGATE_FUNCTION_IN(library, curl_multi_wakeup),
      .multi_info_read = SNIPGATE_FUNCTION_IN(library, curl_multi_info_read),
      .multi_remove_handle = SNIPGATE_FUNCTION_IN(library, curl_multi_remove_handle),
      .multi_cleanup = SNIPGATE_FUNCTION_IN(library, curl_multi_cleanup),
      .slist_append = SNIPGATE_FUNCTION_IN(library, curl_slist_append),
      .slist_free_all = SNIPGATE_FUNCTION_IN(library, curl_slist_free_all),
      .url = SNIPGATE_FUNCTION_IN(library, curl_url),
      .url_dup = SNIPGATE_FUNCTION_IN(library, curl_url_dup),
      .url_set = SNIPGATE_FUNCTION_IN(library, curl_url_set),
      .url_get = SNIPGATE_FUNCTION_IN(library, curl_url_get),
      .url_cleanup = SNIPGATE_FUNCTION_IN(library, curl_url_cleanup),
      .free = SNIPGATE_FUNCTION_IN(library, curl_free),
  };
  const auto version_info = SNIPGATE_FUNCTION_IN(library, curl_version_info);
  const auto global_init = SNIPGATE_FUNCTION_IN(library, curl_global_init);
  if (!library.is_whole() || global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK) {
    return std::nullopt;
  }
  // A lookup that blocks would hold a run past its deadline.
  const curl_version_info_data& version = *version_info(CURLVERSION_NOW);
  if (version.version_num < kOldestLibcurl || (version.features & CURL_VERSION_ASYNCHDNS) == 0) {
    return std::nullopt;
  }
  return curl;
}

// The system's certificate authorities, or null to leave them to libcurl. The one that a portable
// build carries knows of none, and then trusts nobody.
const char* system_ca_file() {
#ifdef SNIPGATE_PORTABLE
  // Debian, Arch and NixOS; Fedora and Red Hat, in two places; SUSE; others.
  for (const char* path :
       {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
        "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}) {
    if (access(path, R_OK) == 0) {
      return path;
    }
  }
#endif
  return nullptr;
}

// `handle` is empty, or holds the URL to which `text` is relative.
std::optional<ParsedUrl> read_url(const Libcurl& curl, CURLU* handle, const std::string& text) {
  ParsedUrl url{.handle = {handle, curl.url_cleanup}};
  const auto part = [&](CURLUPart which, unsigned flags = 0) -> std::optional<std::string> {
    char* value = nullptr;
    if (curl.url_get(handle, which, &value, flags) != CURLUE_OK) {
      return std::nullopt;
    }
    return std::unique_ptr<char, decltype(curl.free)>(value, curl.free).get();
  };
  if (handle == nullptr || text.size() > kMostUrlBytes ||
      std::any_of(text.begin(), text.end(), [](unsigned char c) { return c <= ' ' || c > '~'; }) ||
      curl.url_set(handle, CURLUPART_URL, text.c_str(), 0) != CURLUE_OK) {
    return std::nullopt;
  }
  const auto scheme = part(CURLUPART_SCHEME);
  const auto host = part(CURLUPART_HOST);
  const auto port = parse_unsigned(part(CURLUPART_PORT, CURLU_DEFAULT_PORT).value_or(""));
  auto whole = part(CURLUPART_URL);
  if ((scheme != "http" && scheme != "https") || !host || !port || *port == 0 || !whole ||
      part(CURLUPART_USER) || part(CURLUPART_PASSWORD)) {
    return std::nullopt;
  }
  url.origin = {scheme == "https", ascii_lower_case(*host), static_cast<std::uint16_t>(*port)};
  url.text = *std::move(whole);
  return url;
}

}  // namespace

const Libcurl* load_libcurl() {
  static const std::optional<Libcurl> kLibrary = open_libcurl();
  return kLibrary ? &*kLibrary : nullptr;
}

CurlRequest::CurlRequest(const Libcurl& curl, const std::string& ca_file)
    : curl_(curl),
      headers_(nullptr, curl.slist_free_all),
      multi_(curl.multi_init(), curl.multi_cleanup),
      easy_(curl.easy_init(), curl.easy_cleanup) {
  set(CURLOPT_PROTOCOLS_STR, "http,https");
  // An empty proxy overrides the environment's.
  set(CURLOPT_PROXY, "");
  set(CURLOPT_SSL_VERIFYPEER, 1L);
  set(CURLOPT_SSL_VERIFYHOST, 2L);
  set(CURLOPT_SSLVERSION, long{CURL_SSLVERSION_TLSv1_2});
  if (const char* trusted = ca_file.empty() ? system_ca_file() : ca_file.c_str()) {
    set(CURLOPT_CAINFO, trusted);
    set(CURLOPT_CAPATH, static_cast<const char*>(nullptr));
  }
  set(CURLOPT_NOSIGNAL, 1L);
  // Otherwise cleaning up waits for a lookup that hangs. Its thread ends when the resolver gives
  // up.
  set(CURLOPT_QUICK_EXIT, 1L);
}

void CurlRequest::add_header(const std::string& line) {
  curl_slist* list = curl_.slist_append(headers_.get(), line.c_str());
  ok_ = ok_ && list != nullptr;
  if (!headers_) {
    headers_.reset(list);
  }
}

void CurlRequest::post(std::string_view body) {
  set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(body.size()));
  // Given a null pointer, libcurl would read the body from the host's standard input.
  set(CURLOPT_POSTFIELDS, body.empty() ? "" : body.data());
}

CURLcode CurlRequest::perform(const std::function<Clock::time_point()>& deadline,
                              const std::stop_token& stop) {
  using std::chrono::milliseconds;
  constexpr milliseconds kMaxWait{1000};
  set(CURLOPT_HTTPHEADER, headers_.get());
  if (!ok_ || curl_.multi_add_handle(multi_.get(), easy_.get()) != CURLM_OK) {
    return CURLE_FAILED_INIT;
  }
  const std::stop_callback on_stop(stop, [this] { curl_.multi_wakeup(multi_.get()); });
  const auto left = [&] { return std::chrono::ceil<milliseconds>(deadline() - Clock::now()); };
  std::optional<CURLcode> code;
  while (!code && !stop.stop_requested() && left().count() > 0) {
    int count = 0;
    const bool progressed = curl_.multi_perform(multi_.get(), &count) == CURLM_OK;
    const auto wait = static_cast<int>(std::clamp(left(), milliseconds(0), kMaxWait).count());
    if (const CURLMsg* done = curl_.multi_info_read(multi_.get(), &count)) {
      code = done->data.result;
    } else if (!progressed ||
               curl_.multi_poll(multi_.get(), nullptr, 0, wait, nullptr) != CURLM_OK) {
      code = CURLE_FAILED_INIT;
    }
  }
  curl_.multi_remove_handle(multi_.get(), easy_.get());
  return code.value_or(CURLE_OPERATION_TIMEDOUT);
}

long CurlRequest::info(CURLINFO which) const {
  long value = 0;
  curl_.easy_getinfo(easy_.get(), which, &value);
  return value;
}

std::optional<ParsedUrl> parse_url(const Libcurl& curl, std::string_view text) {
  return read_url(curl, curl.url(), std::string(text));
}

std::optional<ParsedUrl> parse_location(const Libcurl& curl, const ParsedUrl& base,
                                        std::string_view location) {
  // Servers send spaces and UTF-8 as they are.
  std::string quoted;
  for (const unsigned char c : location) {
    quoted +=
        c == ' ' || c > '~' ? fmt::format("%{:02X}", c) : std::string(1, static_cast<char>(c));
  }
  return read_url(curl, curl.url_dup(base.handle.get()), quoted);
}

}  // namespace snipgate::executor
