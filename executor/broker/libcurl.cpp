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
