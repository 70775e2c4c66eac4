// A caller's request to run a snippet. http/request_parser.h reads it from a body.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "snipgate/run.h"
#include "worker/config/auth.h"
#include "worker/response.h"

namespace snipgate::worker {

inline constexpr std::string_view kRunRoute = "/v1/run";
inline constexpr std::string_view kTableRoute = "/run-data";

// What a session's first cell settles. Later cells may leave these out, and cannot change them.
struct SessionSettings {
  std::string profile;
  // Empty if it has none.
  std::string workspace;
  std::optional<std::uint64_t> memory_bytes;
  std::optional<std::uint32_t> seed;
  // Whether its files can be downloaded.
  bool keeps_files = true;
};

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
  // Whether a job may have this id already: it is the caller's, or the request was passed on.
  bool may_be_repeat = false;
  // The name, size, hash and read options of each input and then of each file, in their order.
  Json input_list = Json::array();
  // Equal for requests that ask for the same, however their JSON is written.
  std::string fingerprint;

  // Empty unless the job is a cell.
  std::string session;
  SessionSettings session_settings;
  // The cell runs only as this number, and only if no loss of state is still to be told.
  std::optional<std::int64_t> expected_cell;
};

}  // namespace snipgate::worker
