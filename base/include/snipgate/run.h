// What a run is given and what it returns. Every layer, down to the backends, uses these types.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "snipgate/finding.h"
#include "snipgate/host_function.h"
#include "snipgate/table.h"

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

// As JSON spells them, in the order of the enumeration.
inline constexpr std::array<std::string_view, 9> kStatusNames = {
    "ok",     "denied",          "error",     "violation",  "timeout",
    "memory", "output_rejected", "cancelled", "unavailable"};

// The error type of a run whose inputs or files cannot be used. The snippet has not started.
inline constexpr std::string_view kBadInput = "bad-input";

// Holds no text that the snippet chose, apart from `detail`.
struct RunError {
  // From a fixed list: an exception class, or the cause of any other failure.
  std::string type;
  // The innermost line of the snippet, where known.
  std::optional<std::uint32_t> line;
  std::string message;
  std::string hint;
  // The exception's own text, cleaned, if the policy lets it out.
  std::string detail;
  std::optional<PassedCap> cap;
};

using Milliseconds = std::chrono::duration<double, std::milli>;

struct RunTimings {
  double start_ms = 0;
  double run_ms = 0;
  double cpu_ms = 0;
  // Of the whole call.
  double total_ms = 0;
  std::chrono::system_clock::time_point started;
  std::chrono::system_clock::time_point finished;
};

// Without escape sequences or controls, apart from line feeds and tabs.
struct PrintedText {
  std::string text;
  // Whether its middle is left out.
  bool truncated = false;
};

// What `display()` or a last expression showed.
struct Display {
  // The value's repr, as clean as printed text.
  std::string text;
  // Whether its middle is left out.
  bool truncated = false;
  // A form for a person, such as "text/html" for a table. Both are empty if there is none.
  std::string media_type = {};
  std::string content = {};
};

struct Artifact {
  // A relative path without `..`.
  std::string name;
  std::string media_type;
  std::string content;
};

struct SuppliedFile {
  // A relative path without `..`.
  std::string name;
  std::string content;
};

struct RunResult {
  RunStatus status = RunStatus::kUnavailable;
  std::vector<Finding> findings;
  std::optional<RunError> error;
  std::optional<ResultTable> table;
  std::vector<std::string> protections;
  RunTimings timings;
  // The global `result`, as JSON text.
  std::optional<std::string> result;
  PrintedText standard_output;
  PrintedText standard_error;
  // Also those that were made before an exception.
  std::vector<Artifact> artifacts;
  // What was left out, or decided about an input. They may name the snippet's files.
  std::vector<std::string> notices;
  // With the libraries; zero where it is not known.
  std::uint64_t peak_memory_bytes = 0;
  // The whole workspace after a run that is ok, if the request keeps files and the policy writes.
  // A cell has it only if the files differ from those last given here.
  std::optional<std::vector<SuppliedFile>> kept_files;
  // In their order, also those that were made before an exception.
  std::vector<Display> displays;
  std::vector<HostCall> calls;
  // Of a cell: the earlier cells' variables and files are gone. A notice says so, and since when.
  bool state_lost = false;
};

// What a table's file does not say about itself. One that does not apply to its format is an error.
struct InputOptions {
  // The name of a Python codec, such as "cp1252" or "utf-16". Left unset: UTF-8.
  std::optional<std::string> encoding;
  // One character, or "tab".
  std::optional<std::string> separator;
  // "." or ",". The other mark may then group thousands.
  std::optional<std::string> decimal;
  // The line or the sheet's row that names the columns, from 1. With 0, none does.
  std::optional<std::uint32_t> header;
  // The name of a workbook's sheet.
  std::optional<std::string> sheet;
  // The columns that stay text, whatever they hold.
  std::vector<std::string> text_columns;
};

// A global that the snippet finds defined. It must have been declared in the CheckRequest.
struct RunInput {
  // A DataFrame from a CSV, TSV, JSON, Parquet or xlsx file.
  static RunInput table(std::string variable, SuppliedFile file, InputOptions options = {}) {
    return {std::move(variable), std::move(file), std::move(options)};
  }
  static RunInput json(std::string variable, std::string text) {
    return {std::move(variable), {"", std::move(text)}, {}};
  }

  std::string variable;
  SuppliedFile source;
  InputOptions options = {};
};

struct KeepQuota {
  std::uint64_t bytes = 0;
  std::uint64_t files = 0;
};

enum class OutputStream : std::uint8_t { kStdout, kStderr };

// Gets clean text as it is printed, up to the policy's cap. The run's thread waits for it.
using OutputListener = std::function<void(OutputStream, std::string_view)>;

struct RunRequest {
  std::vector<RunInput> inputs;
  // Put in the workspace: read-only, except in a session. The policy must grant `read-file`.
  std::vector<SuppliedFile> files;
  std::optional<std::uint32_t> seed;
  // Each of these can tighten the policy's limit, and never loosens it.
  std::optional<std::chrono::milliseconds> wall_time;
  std::optional<std::chrono::seconds> cpu_time;
  std::optional<std::uint64_t> memory_bytes;
  // With this, `files` are what an earlier run kept: the snippet may change them, and only those
  // that it does change are artifacts. Not for the remote backend.
  std::optional<KeepQuota> keep;
  // Says that an approver has agreed, where the policy requires that. A worker asks its own.
  bool released = false;
  // Runs of different tenants never share a warm interpreter.
  std::string tenant;
  // Like an input, each must have been declared in the CheckRequest. Not for the remote backend.
  std::vector<HostFunction> functions;
  OutputListener on_output;
};

}  // namespace snipgate
