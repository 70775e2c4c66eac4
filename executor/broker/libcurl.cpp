#include "executor/broker/libcurl.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/numbers.h"

namespace snipgate::executor {
namespace {

// The first that can abandon a lookup which hangs.
constexpr unsigned kOldestLibcurl = CURL_VERSION_BITS(7, 87, 0);

std::optional<Libcurl> open_libcurl() {
  void* library = dlopen("libcurl.so.4", RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    return std::nullopt;
  }
  const auto find = [library]<typename Function>(Function& function, const char* name) {
    function = reinterpret_cast<Function>(dlsym(library, name));
    return function != nullptr;
  };
  Libcurl curl{};
  decltype(&curl_version_info) version_info = nullptr;
  decltype(&curl_global_init) global_init = nullptr;
  const bool whole =
      find(version_info, "curl_version_info") && find(global_init, "curl_global_init") &&
      find(curl.easy_init, "curl_easy_init") && find(curl.easy_setopt, "curl_easy_setopt") &&
      find(curl.easy_getinfo, "curl_easy_getinfo") &&
      find(curl.easy_cleanup, "curl_easy_cleanup") && find(curl.multi_init, "curl_multi_init") &&
      find(curl.multi_add_handle, "curl_multi_add_handle") &&
      find(curl.multi_perform, "curl_multi_perform") && find(curl.multi_poll, "curl_multi_poll") &&
      find(curl.multi_wakeup, "curl_multi_wakeup") &&
      find(curl.multi_info_read, "curl_multi_info_read") &&
      find(curl.multi_remove_handle, "curl_multi_remove_handle") &&
      find(curl.multi_cleanup, "curl_multi_cleanup") &&
      find(curl.slist_append, "curl_slist_append") &&
      find(curl.slist_free_all, "curl_slist_free_all") && find(curl.url, "curl_url") &&
      find(curl.url_dup, "curl_url_dup") && find(curl.url_set, "curl_url_set") &&
      find(curl.url_get, "curl_url_get") && find(curl.url_cleanup, "curl_url_cleanup") &&
      find(curl.free, "curl_free");
  if (!whole || global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK) {
    return std::nullopt;
  }
  // A lookup that blocks would hold a run past its deadline.
  const curl_version_info_data& version = *version_info(CURLVERSION_NOW);
  if (version.version_num < kOldestLibcurl || (version.features & CURL_VERSION_ASYNCHDNS) == 0) {
    return std::nullopt;
  }
  return curl;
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
  if (!ca_file.empty()) {
    set(CURLOPT_CAINFO, ca_file.c_str());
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
