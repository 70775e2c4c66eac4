// One HTTP request to a worker.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <tl/expected.hpp>

#include "base/descriptor.h"
#include "executor/backend.h"

namespace snipgate::executor {

struct WorkerAddress {
  // Such as "https://worker.example.org:8470", perhaps with a path in front of the routes.
  std::string url;
  std::string token;
  // The authorities to trust in place of the system's, if it is not empty.
  std::string ca_file;
  // Whether the token may go unencrypted to another machine.
  bool plain_http = false;
};

// Why nothing can be sent there.
std::optional<RunResult> fault_in_address(const WorkerAddress& address);

struct WorkerQuestion {
  std::string route;
  // With a body it is a POST.
  std::optional<std::string_view> body;
  std::uint64_t most_bytes = std::uint64_t{1} << 20U;
  Clock::time_point deadline;
};

struct WorkerReply {
  long status = 0;
  // Zero if what answered is not a worker.
  std::uint64_t revision = 0;
  std::chrono::seconds retry_after{0};
  std::string body;
};

struct LostReply {
  std::string cause;
  bool may_pass = true;
  // Whether the request had gone out.
  bool was_sent = false;
};

// The address has no fault. Follows no redirect and uses no proxy, so the token goes nowhere else.
tl::expected<WorkerReply, LostReply> ask_worker(const WorkerAddress& address,
                                                const WorkerQuestion& question,
                                                const std::stop_token& stop);

}  // namespace snipgate::executor
