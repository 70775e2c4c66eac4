// Wraps libcurl, which is loaded at the first request. Linking it, and the thirty libraries behind
// it, would slow the start of every `snipgate check` by more than the check takes.
#pragma once

#include <curl/curl.h>

#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "base/descriptor.h"
#include "executor/broker/request_filter.h"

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

// One HTTP request. It verifies TLS and uses no proxy, redirect, cookie, netrc or authentication.
// Whatever its options point to must outlive it.
class CurlRequest {
 public:
  // `ca_file`, unless it is empty, replaces the system's certificate authorities.
  CurlRequest(const Libcurl& curl, const std::string& ca_file);

  // If one of these three fails, `perform` sends nothing and returns CURLE_FAILED_INIT.
  template <typename Value>
  void set(CURLoption option, Value value) {
    ok_ = ok_ && curl_.easy_setopt(easy_.get(), option, value) == CURLE_OK;
  }
  void add_header(const std::string& line);
  void post(std::string_view body);

  // A stop counts as a timeout. The deadline is read anew at each step, so a callback can move it.
  CURLcode perform(const std::function<Clock::time_point()>& deadline, const std::stop_token& stop);
  long info(CURLINFO which) const;

 private:
  const Libcurl& curl_;
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers_;
  std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi_;
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy_;
  bool ok_ = multi_ && easy_;
};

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
