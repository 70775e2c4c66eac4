// What every way of running a snippet has in common.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "executor/table.h"

namespace snipgate::executor {

struct Limits {
  std::chrono::milliseconds wall{30'000};
  std::chrono::seconds cpu{30};
  // What the snippet may add to an interpreter that has imported its libraries.
  std::uint64_t memory_bytes = std::uint64_t{1} << 30U;
  TableLimits table;
};

// What the guard lets the snippet itself do.
struct GuardRules {
  // Dotted module names; each covers its submodules, and a denial wins.
  std::vector<std::string> allowed_imports;
  std::vector<std::string> denied_imports;
  // The kinds of event that end the run: "open", "import", "directory", "ctypes", "process",
  // "socket", "exec", "deserialise", "frame".
  std::vector<std::string> trips;
};

struct Job {
  // Compiled exactly as it stands.
  std::string source;
  // Modules that the snippet imports, loaded before it is seen. One that is not installed makes
  // the run `unavailable`, and is named.
  std::vector<std::string> modules;
  bool table_required = true;
  Limits limits;
  GuardRules guard;
};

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
};

// No text in here was chosen by the snippet, apart from the table.
struct Outcome {
  Status status = Status::kUnavailable;
  // From a fixed list: an exception class, or the cause of any other failure. Empty when ok.
  std::string error_type;
  // The innermost line of the snippet, where known.
  std::optional<std::uint32_t> error_line;
  // One sentence on what happened, and one on what to do.
  std::string message;
  std::string hint;
  std::optional<Table> table;
  // The protections that were in force.
  std::vector<std::string> protections;
  Timings timings;
  // The child's peak resident size, with the libraries; zero if it did not end by itself.
  std::uint64_t peak_memory_bytes = 0;
};

class Backend {
 public:
  Backend() = default;
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  // Returns when no process or file of the run is left. Safe to call from several threads.
  virtual Outcome run(const Job& job, const std::stop_token& stop) = 0;
};

}  // namespace snipgate::executor
