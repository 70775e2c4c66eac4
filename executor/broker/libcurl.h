// libcurl, loaded at the first request: with the thirty libraries behind it, linking it would cost
// every `snipgate check` more than the check itself.
#pragma once

#include <curl/curl.h>

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "executor/broker/admission.h"

namespace snipgate::executor {

struct Libcurl {
  decltype(&curl_easy_init) easy_init;
  decltype(&curl_easy_setopt) easy_setopt;
  decltype(&curl_easy_getinfo) easy_getinfo;
  decltype(&curl_easy_cleanup) easy_cleanup;
  decltype(&curl_multi_init) multi_init;
  decltype(&curl_multi_add_handle) multi_add_handle;
  decltype(&curl_multi_perform) multi_perform;
  decltype(&curl_multi_poll) multi_poll;
  decltype(&curl_multi_wakeup) multi_wakeup;
  decltype(&curl_multi_info_read) multi_info_read;
  decltype(&curl_multi_remove_handle) multi_remove_handle;
  decltype(&curl_multi_cleanup) multi_cleanup;
  decltype(&curl_slist_append) slist_append;
  decltype(&curl_slist_free_all) slist_free_all;
  decltype(&curl_url) url;
  decltype(&curl_url_dup) url_dup;
  decltype(&curl_url_set) url_set;
  decltype(&curl_url_get) url_get;
  decltype(&curl_url_cleanup) url_cleanup;
  decltype(&curl_free) free;
};

// Null if it is missing or too old. Once loaded, it stays. Safe to call from several threads.
const Libcurl* load_libcurl();

// An http or https URL without credentials. The transfer takes the very handle from which the
// origin was read, so no second parser can see another host.
struct ParsedUrl {
  std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> handle;
  Origin origin;
  std::string text;
};

std::optional<ParsedUrl> parse_url(const Libcurl& curl, std::string_view text);
// `location` is the value of that header in the response to `base`.
std::optional<ParsedUrl> parse_location(const Libcurl& curl, const ParsedUrl& base,
                                        std::string_view location);

}  // namespace snipgate::executor
