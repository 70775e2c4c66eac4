// What every way of running a snippet has in common.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "executor/job.h"
#include "executor/table.h"

namespace snipgate::executor {

enum class Status : std::uint8_t {
  kOk,
  kError,
  kViolation,
  kTimeout,
  kMemory,
  kOutputRejected,
  kCancelled,
  kUnavailable,
};

struct Timings {
  std::chrono::microseconds start{0};
  std::chrono::microseconds run{0};
  std::chrono::microseconds cpu{0};
};

// Clean UTF-8 without escape sequences or controls, apart from line feeds and tabs.
struct CapturedText {
  std::string text;
  bool truncated = false;
};

struct Artifact {
  // A relative path that is safe to create: no `..`, no controls.
  std::string name;
  std::string media_type;
  std::string content;
};

// In bytes, seconds or things counted.
struct Excess {
  // As far as it was counted. Unset where it is not known.
  std::optional<double> measured;
  double limit = 0;
};

// A finding of a check that the backend had made.
struct Objection {
  std::string rule;
  bool warning = false;
  // Line, column, end line and end column.
  std::array<std::uint32_t, 4> place{};
  std::string message;
  std::string hint;
};

// The snippet chose the table, every field from `error_detail` on, and the names of files in
// `notices`, and no other text.
struct Outcome {
  Status status = Status::kUnavailable;
  // From a fixed list: an exception class, or the cause of any other failure. Empty when ok.
  std::string error_type;
  // The innermost line of the snippet, where known.
  std::optional<std::uint32_t> error_line;
  // One sentence on what happened, and one on what to do.
  std::string message;
  std::string hint;
  std::optional<Excess> excess;
  // Why a backend that checks again did not run the snippet.
  std::vector<Objection> objections;
  std::optional<Table> table;
  // The protections that were in force.
  std::vector<std::string> protections;
  Timings timings;
  // The child's peak resident size, with the libraries; zero if the sandbox was lost.
  std::uint64_t peak_memory_bytes = 0;
  // What was left out, or decided about an input.
  std::vector<std::string> notices;

  std::string error_detail;
  // Valid JSON, in printable ASCII.
  std::optional<std::string> result;
  CapturedText standard_output;
  CapturedText standard_error;
  // Also those that were made before an exception.
  std::vector<Artifact> artifacts;
  // Every file in the workspace, if the job keeps and writes files. Their names are plain paths.
  std::vector<File> kept_files;
};

class Backend {
 public:
  Backend() = default;
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  // Returns when no process or file of the run is left. Safe to call from several threads.
  virtual Outcome run(const Job& job, const std::stop_token& stop) = 0;
  // Gets ready for this many jobs like `job` at a time, if the backend keeps anything between runs.
  // Gives what went wrong.
  virtual std::optional<Outcome> warm_up(const Job& /*job*/, std::size_t /*count*/,
                                         const std::stop_token& /*stop*/) {
    return std::nullopt;
  }
};

}  // namespace snipgate::executor
