// Makes the requests of one run, whose child has no socket. Any of its frames may be forged.
//
// A request's fields: method, URL, headers (names and values in turn), body, whether to follow
// redirects, and the connect and read times in milliseconds, where 0 stands for the policy's.
// A reply's fields: an error's type and its words, or an empty one, the last body, and for each
// response on the way its method, URL, status, reason and headers.
#pragma once

#include <cstdint>
#include <stop_token>
#include <string>
#include <string_view>
#include <tl/expected.hpp>

#include "base/descriptor.h"
#include "executor/backend.h"

namespace snipgate::executor {

class Broker {
 public:
  Broker(NetworkRules rules, Clock::time_point deadline, std::stop_token stop);

  // The reply to a request, or the result with which the run must end. Returns by the deadline.
  tl::expected<std::string, RunResult> answer(std::string_view payload);
  // Each request that is tried takes one, as does each redirect.
  std::uint64_t requests_left() const { return requests_left_; }

 private:
  NetworkRules rules_;
  Clock::time_point deadline_;
  std::stop_token stop_;
  std::uint64_t requests_left_;
};

}  // namespace snipgate::executor
