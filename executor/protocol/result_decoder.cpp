// Turns what the child sent, and how it ended, into the run's result.
#include "executor/protocol/result_decoder.h"

#include <sys/wait.h>

#include <algorithm>
#include <csignal>

#include "base/json_text.h"
#include "base/printed_text.h"
#include "executor/broker/network_errors.h"
#include "executor/errors.h"
#include "executor/frames.h"
#include "executor/outputs/artifact_decoder.h"
#include "executor/outputs/kept_decoder.h"
#include "executor/outputs/table_decoder.h"

namespace snipgate::executor {
namespace {

constexpr std::uint64_t kLongestDetail = 1000;

// A child sends each of its results at most once, and then exactly one frame that says how the run
// ended.
struct Report {
  ArtifactDecoder artifacts;
  KeptDecoder kept;
  std::optional<std::string_view> table_head;
  std::optional<std::string_view> result;
  // The error types for which it left a result out.
  std::vector<std::string_view> omitted;
  FrameKind ending = FrameKind::kDone;
  std::vector<std::string_view> fields;
};

// False for a frame that does not hold a result, or may not stand here.
bool add_result(const Frame& frame, Report& report) {
  constexpr std::size_t kMostOmissions = 16;
  if (frame.kind == FrameKind::kTableBuffer) {
    return report.table_head.has_value();
  }
  if (frame.kind == FrameKind::kTable && !report.table_head) {
    report.table_head = frame.payload;
  } else if (frame.kind == FrameKind::kResult && !report.result) {
    report.result = frame.payload;
  } else if (frame.kind == FrameKind::kOmitted && report.omitted.size() < kMostOmissions) {
    report.omitted.push_back(frame.payload);
  } else {
    return report.artifacts.take(frame) || report.kept.take(frame);
  }
  return true;
}

std::optional<Report> read_report(std::string_view output, const Limits& limits) {
  Report report{ArtifactDecoder(limits.output), KeptDecoder(limits.output)};
  std::optional<Frame> frame = take_frame(output);
  while (frame && add_result(*frame, report)) {
    frame = take_frame(output);
  }
  auto fields = frame && output.empty() ? decode_fields(frame->payload, 3) : std::nullopt;
  if (!fields) {
    return std::nullopt;
  }
  report.ending = frame->kind;
  report.fields = std::move(*fields);
  return report;
}

bool ends_with(const std::optional<Report>& report, FrameKind kind, std::size_t fields) {
  return report && report->ending == kind && report->fields.size() == fields;
}

RunResult at_line(RunResult result, std::string_view field, std::string_view source) {
  const std::uint64_t lines = 1 + std::count_if(source.begin(), source.end(),
                                                [](char c) { return c == '\n' || c == '\r'; });
  if (const auto line = parse_unsigned(field); line && *line >= 1 && *line <= lines) {
    result.error->line = static_cast<std::uint32_t>(*line);
  }
  return result;
}

RunResult killed_by(int signal, const ChildExit& exit, const Limits& limits) {
  const bool out_of_cpu = std::chrono::floor<std::chrono::seconds>(exit.cpu) >= limits.cpu;
  if (signal == SIGXCPU || (signal == SIGKILL && out_of_cpu)) {
    // The kernel's limit counts in ticks, which can be a little ahead of this.
    const std::chrono::duration<double> used =
        std::max<std::chrono::microseconds>(exit.cpu, limits.cpu);
    return failure(ErrorCode::kCpuTime, limits, used.count());
  }
  if (signal == SIGSYS) {
    return denied_call(std::nullopt);
  }
  // Some native thread pools abort when they cannot start a worker.
  return exit.refused_thread ? failure(ErrorCode::kParallelism)
                             : failure(ErrorCode::kCrash, std::to_string(signal));
}

RunResult violation(const std::optional<Report>& report, const Job& job) {
  if (ends_with(report, FrameKind::kTrapped, 1)) {
    return denied_call(parse_unsigned(report->fields[0]));
  }
  if (ends_with(report, FrameKind::kViolation, 2)) {
    const std::string type = "guard-" + std::string(report->fields[0]);
    if (const auto code = error_code_named(type, RunStatus::kViolation)) {
      return at_line(failure(*code), report->fields[1], job.source);
    }
  }
  return failure(ErrorCode::kGuard);
}

std::optional<RunResult> exception(std::string_view type, const Job& job) {
  if (error_code_named(type, RunStatus::kMemory)) {
    return failure(ErrorCode::kMemory, job.limits);
  }
  if (auto result = job.network ? network_failure(type, *job.network) : std::nullopt) {
    return result;
  }
  if (error_code_named(type, RunStatus::kError) == ErrorCode::kParallelism) {
    return failure(ErrorCode::kParallelism);
  }
  if (job.is_cell && type == kBadInput) {
    RunResult refusal = failure(ErrorCode::kSuppliedFiles);
    refusal.error->message =
        "What came with the cell was not taken: the session has no memory or workspace left for "
        "it, or a cell has made a file where it needs a folder, or the reverse.";
    return refusal;
  }
  return raised(type);
}

bool is_about_table(ErrorCode code) {
  return code >= ErrorCode::kNoDf && code <= ErrorCode::kTableBytes;
}

// Each of these adds one output to the result, or says why it cannot.

std::optional<OutputError> add_table(const Report& report, std::vector<std::string> buffers,
                                     const Job& job, RunResult& result) {
  if (!report.table_head || job.table == ResultUse::kIgnored) {
    return job.table == ResultUse::kRequired ? std::optional(OutputError{ErrorCode::kNoDf})
                                             : std::nullopt;
  }
  auto table = decode_table(*report.table_head, std::move(buffers), job.limits.table);
  if (!table) {
    return table.error();
  }
  result.table = *std::move(table);
  return std::nullopt;
}

std::optional<ErrorCode> add_value(const Report& report, const Job& job, RunResult& result) {
  if (!report.result || job.result == ResultUse::kIgnored) {
    return job.result == ResultUse::kRequired ? std::optional(ErrorCode::kNoResult) : std::nullopt;
  }
  const std::string_view text = *report.result;
  if (text.size() > job.limits.output.result_bytes) {
    return ErrorCode::kResultBytes;
  }
  if (std::any_of(text.begin(), text.end(), [](char c) { return c < ' ' || c > '~'; }) ||
      error_in_json(text)) {
    return ErrorCode::kMalformedOutput;
  }
  result.result = text;
  return std::nullopt;
}

RunResult completion(Report report, std::vector<std::string> table_buffers, const Job& job) {
  std::vector<OutputError> errors;
  for (const std::string_view name : report.omitted) {
    errors.push_back(
        {error_code_named(name, RunStatus::kOutputRejected).value_or(ErrorCode::kMalformedOutput)});
    if (is_about_table(errors.back().code)) {
      report.table_head.reset();
    }
  }
  RunResult result{.status = RunStatus::kOk};
  if (const auto error = add_table(report, std::move(table_buffers), job, result)) {
    errors.push_back(*error);
  }
  if (const auto code = add_value(report, job, result)) {
    errors.push_back({*code});
  }
  for (const auto& [code, measured] : errors) {
    RunResult rejected = failure(code, job.limits, measured);
    if (code == ErrorCode::kMalformedOutput ||
        (is_about_table(code) ? job.table : job.result) != ResultUse::kLenient) {
      return rejected;
    }
    result.notices.push_back(rejected.error->message + " It was left out.");
  }
  if (const std::optional<ErrorCode> cap = std::move(report.artifacts).add_to(result)) {
    return failure(*cap, job.limits);
  }
  if (const std::optional<ErrorCode> quota = std::move(report.kept).add_to(result)) {
    return failure(*quota, job.limits);
  }
  if (!job.keeps_files || !job.guard.writes_files) {
    result.kept_files.reset();
  }
  return result;
}

}  // namespace

std::uint64_t most_output_bytes(const Limits& limits) {
  constexpr std::uint64_t kOtherFrames = 16'384;
  return most_table_bytes(limits.table) + limits.output.result_bytes +
         most_artifact_bytes(limits.output) + most_kept_bytes(limits.output) + kOtherFrames;
}

RunResult decode_result(std::string_view output, const ChildExit& exit, const Job& job,
                        std::vector<std::string> table_buffers) {
  if (WIFSIGNALED(exit.wait_status)) {
    return killed_by(WTERMSIG(exit.wait_status), exit, job.limits);
  }
  const int exit_code = WEXITSTATUS(exit.wait_status);
  std::optional<Report> report = read_report(output, job.limits);
  if (exit_code == kExitViolation) {
    return violation(report, job);
  }
  if (exit_code == kExitMemory) {
    return failure(ErrorCode::kMemory, job.limits);
  }
  if (exit_code != 0 || output.empty()) {
    return failure(exit.refused_thread ? ErrorCode::kParallelism : ErrorCode::kEarlyExit);
  }
  const bool ended_early = job.may_exit && ends_with(report, FrameKind::kDone, 1);
  if (ended_early || ends_with(report, FrameKind::kDone, 0)) {
    RunResult result = completion(*std::move(report), std::move(table_buffers), job);
    if (ended_early) {
      result.notices.emplace_back(kEndedEarly);
    }
    return result;
  }
  if (ends_with(report, FrameKind::kError, 2) || ends_with(report, FrameKind::kError, 3)) {
    if (auto result = exception(report->fields[0], job)) {
      if (job.error_details && report->fields.size() == 3) {
        result->error->detail = clean_text(report->fields[2], kLongestDetail).text;
      }
      // The child keeps within the caps here. If it has not, no file comes back.
      std::move(report->artifacts).add_to(*result);
      return at_line(std::move(*result), report->fields[1], job.source);
    }
  }
  if (ends_with(report, FrameKind::kRejected, 1) || ends_with(report, FrameKind::kRejected, 2)) {
    if (const auto code = error_code_named(report->fields[0], RunStatus::kOutputRejected)) {
      const auto count = parse_unsigned(report->fields.back());
      return failure(*code, job.limits,
                     count ? std::optional(static_cast<double>(*count)) : std::nullopt);
    }
  }
  return failure(ErrorCode::kMalformedOutput);
}

}  // namespace snipgate::executor
