// One request and its response, over a connection of their own. A redirect is not followed.
#pragma once

#include <chrono>
#include <stop_token>
#include <string>
#include <string_view>
#include <tl/expected.hpp>
#include <vector>

#include "base/descriptor.h"
#include "executor/broker/content_coding.h"
#include "executor/broker/libcurl.h"
#include "executor/broker/network_errors.h"
#include "executor/broker/request_filter.h"

namespace snipgate::executor {

struct HttpRequest {
  // Otherwise a GET.
  bool posts = false;
  ParsedUrl url;
  HttpHeaders headers;
  std::string_view body;
  // For the lookup, the connection and the TLS handshake together.
  std::chrono::milliseconds connect{0};
  // From then until the last byte, so that a server which drips cannot hold the run.
  std::chrono::milliseconds read{0};
};

struct HttpResponse {
  long status = 0;
  std::string reason;
  HttpHeaders headers;
  // As it came, with these codings still on it.
  std::string body;
  std::vector<Coding> codings;
  // The end of the time for reading, which covers decoding too.
  Clock::time_point due;
};

// The caller has checked the request; the addresses are checked here, as they are connected to.
// At `deadline` or `stop` it returns at once, with a timeout error.
tl::expected<HttpResponse, NetworkError> transfer(const Libcurl& curl, const HttpRequest& request,
                                                  const NetworkRules& rules,
                                                  Clock::time_point deadline,
                                                  const std::stop_token& stop);

}  // namespace snipgate::executor
