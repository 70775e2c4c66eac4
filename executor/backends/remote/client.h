// Sends one HTTP request to a worker, with libcurl.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <tl/expected.hpp>
#include <vector>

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
  // If it is not empty, the server must have this key, and its certificate is not looked at. It is
  // "sha256//" and the hash in base64.
  std::string public_key;
};

// Unset if requests can be sent to the address.
std::optional<RunResult> error_in_address(const WorkerAddress& address);

struct WorkerRequest {
  std::string route;
  // With a body it is a POST.
  std::optional<std::string_view> body;
  std::uint64_t max_response_bytes = std::uint64_t{1} << 20U;
  Clock::time_point deadline;
  bool is_delete = false;
  // Whole lines, such as "Name: value".
  std::vector<std::string> headers;
};

struct WorkerResponse {
  long status = 0;
  // The API revision from its header. Zero if the server is not a worker.
  std::uint64_t revision = 0;
  std::chrono::seconds retry_after{0};
  std::string job_id;
  std::string body;
};

struct TransportError {
  std::string message;
  bool is_temporary = true;
  // Whether the request had gone out.
  bool was_sent = false;
};

// The address must have passed `error_in_address`. No redirect is followed and no proxy is used, so
// the token goes nowhere else.
tl::expected<WorkerResponse, TransportError> send_request(const WorkerAddress& address,
                                                          const WorkerRequest& request,
                                                          const std::stop_token& stop);

}  // namespace snipgate::executor
