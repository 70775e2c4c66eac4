// Running an approved snippet in the sandbox.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>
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

struct ColumnCategories {
  // In their order, also those that no cell has. A time may be spelt more fully than in a cell.
  std::vector<std::string> values;
  bool ordered = false;
  // Of the values, as a column's.
  std::string dtype;
};

struct TableColumn {
  std::string name;
  // "integer", "float", "boolean", "datetime", "duration" or "text".
  std::string type;
  // As pandas writes them to CSV; a missing value is empty.
  std::vector<std::string> cells;
  // What pandas called the type, such as "int32" or "category". Empty if it is not a plain name.
  std::string dtype;
  // The rows, from 0, whose empty cell is an empty text and not a missing value.
  std::vector<std::size_t> empty_texts;
  // Of a categorical.
  std::optional<ColumnCategories> categories;
  // The rows of a text column whose cell is a negative number, such as a Decimal, and not a text.
  std::vector<std::size_t> negative_numbers;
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

struct Artifact {
  // A relative path without `..`.
  std::string name;
  std::string media_type;
  std::string content;
};

struct SuppliedFile {
  // Without a folder, unless files are kept.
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
  std::optional<std::vector<SuppliedFile>> kept_files;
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

struct RunRequest {
  std::vector<RunInput> inputs;
  // Put in the workspace, read-only. The policy must grant `read-file`.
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
};

// The request's inputs, for the check that comes before the run.
CheckRequest declared_by(const RunRequest& request);

enum class BackendKind : std::uint8_t { kProcess, kContainer, kRemote };

// How to reach `snipgate serve`.
struct WorkerOptions {
  // Left unset: SNIPGATE_WORKER.
  std::optional<std::string> url;
  // Left unset: SNIPGATE_TOKEN, then the content of SNIPGATE_TOKEN_FILE.
  std::optional<std::string> token;
  // The authorities to trust. Left unset: SNIPGATE_WORKER_CA_FILE, then the system's.
  std::optional<std::string> ca_file;
  // Lets the token go unencrypted to another machine, as does SNIPGATE_PLAIN_HTTP=1.
  bool plain_http = false;
  // How long to keep trying while the worker is busy or out of reach.
  std::chrono::milliseconds patience{5000};
};

struct RunnerOptions {
  // Left unset: SNIPGATE_PYTHON, then the first interpreter found that has numpy and pandas.
  // In a container it is the image's, and `python3` if left unset.
  std::optional<std::string> python;
  // How many warm interpreters may be kept, each for one run at a time. With none, each run starts
  // its own and loads only what its snippet imports.
  std::size_t pool_size = 8;
  // A program and its arguments. It gets each table as CSV on its standard input, and refuses it
  // unless it exits with 0.
  std::vector<std::string> judge;
  std::chrono::milliseconds judge_time{30'000};

  BackendKind backend = BackendKind::kProcess;
  // For containers. Left unset: SNIPGATE_ENGINE, then `podman`, then `docker`.
  std::optional<std::string> engine;
  // From a built-in profile to the image for it and for the policies that extend it.
  std::map<std::string, std::string> images;
  // For the other profiles. Left unset: SNIPGATE_IMAGE_ and the profile in capitals, then
  // SNIPGATE_IMAGE, then `localhost/snipgate`.
  std::optional<std::string> image;
  WorkerOptions worker;
};

// Safe to use from several threads. Without a usable interpreter or sandbox, every run is
// `unavailable`, with the reason.
class Runner {
 public:
  explicit Runner(const RunnerOptions& options = {});

  // Starts up to `count` interpreters for the validator's policy and waits for them, so that no run
  // has to. Gives what went wrong. They end with the last copy of this Runner.
  std::optional<RunError> warm_up(const Validator& validator, std::size_t count = 1,
                                  const std::stop_token& stop = {}) const;

  // Returns when no process of the run is left. Syntax that is too new for the interpreter is
  // `denied`.
  RunResult run(const ApprovedSnippet& snippet, const std::stop_token& stop = {}) const;
  RunResult run_with(const ApprovedSnippet& snippet, RunRequest request,
                     const std::stop_token& stop = {}) const;

 private:
  RunResult attempt(const ApprovedSnippet& snippet, RunRequest request,
                    const std::stop_token& stop) const;

  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace snipgate
