// Running an approved snippet in the sandbox.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "snipgate/validator.h"

namespace snipgate {

enum class RunStatus : std::uint8_t {
  kOk,
  kDenied,
  kError,
  kViolation,
  kTimeout,
  kMemory,
  kOutputRejected,
  kCancelled,
  kUnavailable,
};

// Holds no text that the snippet chose.
struct RunError {
  // From a fixed list: an exception class, or the cause of any other failure.
  std::string type;
  // The innermost line of the snippet, where known.
  std::optional<std::uint32_t> line;
  std::string message;
  std::string hint;
};

struct TableColumn {
  std::string name;
  // "integer", "float", "boolean", "datetime", "duration" or "text".
  std::string type;
  // As pandas writes them to CSV; a missing value is empty.
  std::vector<std::string> cells;
};

struct ResultTable {
  std::vector<TableColumn> columns;
  std::size_t rows = 0;
  // With a header, no index and "\n" line ends.
  std::string csv;
  // The same, but text that a spreadsheet would evaluate starts with an apostrophe.
  std::string spreadsheet_csv;
};

struct RunTimings {
  double start_ms = 0;
  double run_ms = 0;
};

struct RunResult {
  RunStatus status = RunStatus::kUnavailable;
  std::vector<Finding> findings;
  std::optional<RunError> error;
  std::optional<ResultTable> table;
  std::vector<std::string> protections;
  RunTimings timings;
};

struct RunnerOptions {
  // Left unset: SNIPGATE_PYTHON, then the first interpreter found that has numpy and pandas.
  std::optional<std::string> python;
};

// Safe to use from several threads. Without a usable interpreter or sandbox, every run is
// `unavailable`, with the reason.
class Runner {
 public:
  explicit Runner(const RunnerOptions& options = {});

  // Returns when no process of the run is left. Syntax that is too new for the interpreter is
  // `denied`.
  RunResult run(const ApprovedSnippet& snippet, const std::stop_token& stop = {}) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace snipgate
