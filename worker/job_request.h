// A caller's request to run a snippet. http/request_parser.h reads it from a body.
#pragma once

#include <string>
#include <string_view>

#include "snipgate/run.h"
#include "worker/config/auth.h"
#include "worker/response.h"

namespace snipgate::worker {

inline constexpr std::string_view kRunRoute = "/v1/run";
inline constexpr std::string_view kTableRoute = "/run-data";

struct JobRequest {
  // `kRunRoute` or `kTableRoute`.
  std::string_view route;
  const Principal* caller = nullptr;
  const NamedPolicy* profile = nullptr;
  std::string job_id;
  // Empty if the job has none.
  std::string workspace;
  std::string source;
  RunRequest run;
  // Whether the caller waits for the job to end.
  bool waits = true;
  // False if the worker generated `job_id`.
  bool has_callers_id = false;
  // The name, size, hash and read options of each input and then of each file, in their order.
  Json input_list = Json::array();
  // Equal for requests that ask for the same, however their JSON is written.
  std::string fingerprint;
};

}  // namespace snipgate::worker
