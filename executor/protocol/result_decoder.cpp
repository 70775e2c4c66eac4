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
#include "executor/outputs/detail_decoder.h"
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
  std::optional<std::string_view> shape;
  std::string csv;
  std::vector<std::string_view> details;
  std::optional<std::string_view> result;
  // The causes for which it left a result out.
  std::vector<std::string_view> omitted;
  FrameKind ending = FrameKind::kDone;
  std::vector<std::string_view> fields;
};

// False for a frame that does not hold a result, or may not stand here.
bool add_result(const Frame& frame, const Limits& limits, Report& report) {
  constexpr std::size_t kMostOmissions = 16;
  if (frame.kind == FrameKind::kTable && !report.shape) {
    report.shape = frame.payload;
  } else if (frame.kind == FrameKind::kCsv && report.shape) {
    report.csv += frame.payload;
  } else if (frame.kind == FrameKind::kColumnDetail && report.shape &&
             report.details.size() < limits.table.columns) {
    report.details.push_back(frame.payload);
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
  while (frame && add_result(*frame, limits, report)) {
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

RunResult at_line(RunResult outcome, std::string_view field, std::string_view source) {
  const std::uint64_t lines = 1 + std::count_if(source.begin(), source.end(),
                                                [](char c) { return c == '\n' || c == '\r'; });
  if (const auto line = decode_number(field); line && *line >= 1 && *line <= lines) {
    outcome.error->line = static_cast<std::uint32_t>(*line);
  }
  return outcome;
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
    return denied_call(decode_number(report->fields[0]));
  }
  if (ends_with(report, FrameKind::kViolation, 2)) {
    const std::string type = "guard-" + std::string(report->fields[0]);
    if (const auto cause = error_code_named(type, RunStatus::kViolation)) {
      return at_line(failure(*cause), report->fields[1], job.source);
    }
  }
  return failure(ErrorCode::kGuard);
}

std::optional<RunResult> exception(std::string_view type, const Job& job) {
  if (error_code_named(type, RunStatus::kMemory)) {
    return failure(ErrorCode::kMemory, job.limits);
  }
  if (auto outcome = job.network ? network_failure(type, *job.network) : std::nullopt) {
    return outcome;
  }
  if (error_code_named(type, RunStatus::kError) == ErrorCode::kParallelism) {
    return failure(ErrorCode::kParallelism);
  }
  return raised(type);
}

bool is_about_table(ErrorCode cause) {
  return cause >= ErrorCode::kNoDf && cause <= ErrorCode::kTableBytes;
}

// Each of these adds one result to the outcome, or gives the cause that stands against it.

std::optional<ErrorCode> add_table(const Report& report, const Job& job, RunResult& outcome) {
  if (!report.shape || job.table == Returned::kIgnored) {
    return job.table == Returned::kRequired ? std::optional(ErrorCode::kNoDf) : std::nullopt;
  }
  auto table = decode_table(*report.shape, report.csv, job.limits.table);
  if (!table) {
    return table.error();
  }
  if (const auto cap =
          add_column_details(report.details, report.csv.size(), job.limits.table, *table)) {
    return cap;
  }
  outcome.table = *std::move(table);
  return std::nullopt;
}

std::optional<ErrorCode> add_value(const Report& report, const Job& job, RunResult& outcome) {
  if (!report.result || job.result == Returned::kIgnored) {
    return job.result == Returned::kRequired ? std::optional(ErrorCode::kNoResult) : std::nullopt;
  }
  const std::string_view text = *report.result;
  if (text.size() > job.limits.output.result_bytes) {
    return ErrorCode::kResultBytes;
  }
  if (std::any_of(text.begin(), text.end(), [](char c) { return c < ' ' || c > '~'; }) ||
      fault_in_json(text)) {
    return ErrorCode::kMalformedOutput;
  }
  outcome.result = text;
  return std::nullopt;
}

RunResult completion(Report report, const Job& job) {
  std::vector<std::optional<ErrorCode>> causes;
  for (const std::string_view name : report.omitted) {
    causes.emplace_back(
        error_code_named(name, RunStatus::kOutputRejected).value_or(ErrorCode::kMalformedOutput));
    // The child notices that a table is too large only as it writes it.
    report.shape = is_about_table(*causes.back()) ? std::nullopt : report.shape;
  }
  RunResult outcome{.status = RunStatus::kOk};
  causes.push_back(add_table(report, job, outcome));
  causes.push_back(add_value(report, job, outcome));
  for (const std::optional<ErrorCode>& cause : causes) {
    if (!cause) {
      continue;
    }
    RunResult refusal =
        failure(*cause, job.limits, measure_of(*cause, report.shape.value_or(""), report.csv));
    if (cause == ErrorCode::kMalformedOutput ||
        (is_about_table(*cause) ? job.table : job.result) != Returned::kLenient) {
      return refusal;
    }
    outcome.notices.push_back(refusal.error->message + " It was left out.");
  }
  if (const std::optional<ErrorCode> cap = std::move(report.artifacts).add_to(outcome)) {
    return failure(*cap, job.limits);
  }
  if (const std::optional<ErrorCode> quota = std::move(report.kept).add_to(outcome)) {
    return failure(*quota, job.limits);
  }
  if (!job.keeps_files || !job.guard.writes_files) {
    outcome.kept_files.reset();
  }
  return outcome;
}

}  // namespace

std::uint64_t most_output_bytes(const Limits& limits) {
  constexpr std::uint64_t kCeiling = std::uint64_t{1} << 48U;
  // Its type, the longest dtype that the harness sends, and the header of its detail.
  constexpr std::uint64_t kBytesPerColumn = 128;
  constexpr std::uint64_t kOtherFrames = 16'384;
  const std::uint64_t csv = std::min(limits.table.bytes, kCeiling);
  const std::uint64_t csv_headers = csv / 256;
  return csv + csv_headers + std::min(limits.table.columns, kCeiling) * kBytesPerColumn +
         limits.output.result_bytes + most_artifact_bytes(limits.output) +
         most_kept_bytes(limits.output) + kOtherFrames;
}

RunResult decode_result(std::string_view output, const ChildExit& exit, const Job& job) {
  if (WIFSIGNALED(exit.wait_status)) {
    return killed_by(WTERMSIG(exit.wait_status), exit, job.limits);
  }
  const int code = WEXITSTATUS(exit.wait_status);
  std::optional<Report> report = read_report(output, job.limits);
  if (code == kExitViolation) {
    return violation(report, job);
  }
  if (code == kExitMemory) {
    return failure(ErrorCode::kMemory, job.limits);
  }
  if (code != 0 || output.empty()) {
    return failure(ErrorCode::kEarlyExit);
  }
  if (ends_with(report, FrameKind::kDone, 0)) {
    return completion(*std::move(report), job);
  }
  if (ends_with(report, FrameKind::kError, 2) || ends_with(report, FrameKind::kError, 3)) {
    if (auto outcome = exception(report->fields[0], job)) {
      if (job.error_details && report->fields.size() == 3) {
        outcome->error->detail = clean_text(report->fields[2], kLongestDetail).text;
      }
      // The child keeps within the caps here. If it has not, no file comes back.
      std::move(report->artifacts).add_to(*outcome);
      return at_line(std::move(*outcome), report->fields[1], job.source);
    }
  }
  if (ends_with(report, FrameKind::kRejected, 1) || ends_with(report, FrameKind::kRejected, 2)) {
    if (const auto cause = error_code_named(report->fields[0], RunStatus::kOutputRejected)) {
      const auto count = decode_number(report->fields.back());
      return failure(*cause, job.limits,
                     count ? std::optional(static_cast<double>(*count)) : std::nullopt);
    }
  }
  return failure(ErrorCode::kMalformedOutput);
}

}  // namespace snipgate::executor
