#include "executor/protocol/result_decoder.h"

#include <sys/wait.h>

#include <algorithm>
#include <csignal>

#include "executor/protocol/causes.h"
#include "executor/protocol/frames.h"
#include "executor/protocol/table_decoder.h"

namespace snipgate::executor {
namespace {

// A child sends at most one table, and then exactly one frame that says how the run ended.
struct Report {
  std::optional<std::string_view> shape;
  std::string csv;
  FrameKind ending = FrameKind::kDone;
  std::vector<std::string_view> fields;
};

std::optional<Report> read_report(std::string_view output) {
  Report report;
  std::optional<Frame> frame = take_frame(output);
  if (frame && frame->kind == FrameKind::kTable) {
    report.shape = frame->payload;
    while ((frame = take_frame(output)) && frame->kind == FrameKind::kCsv) {
      report.csv += frame->payload;
    }
  }
  auto fields = frame && output.empty() ? decode_fields(frame->payload, 2) : std::nullopt;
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

Outcome at_line(Outcome outcome, std::string_view field, std::string_view source) {
  const std::uint64_t lines = 1 + std::count_if(source.begin(), source.end(),
                                                [](char c) { return c == '\n' || c == '\r'; });
  if (const auto line = decode_number(field); line && *line >= 1 && *line <= lines) {
    outcome.error_line = static_cast<std::uint32_t>(*line);
  }
  return outcome;
}

Outcome killed_by(int signal, const ChildExit& exit, const Limits& limits) {
  const bool out_of_cpu = std::chrono::floor<std::chrono::seconds>(exit.cpu) >= limits.cpu;
  if (signal == SIGXCPU || (signal == SIGKILL && out_of_cpu)) {
    return failure(Cause::kCpuTime, limits);
  }
  if (signal == SIGSYS) {
    return denied_call(std::nullopt);
  }
  // Some native thread pools abort when they cannot start a worker.
  return exit.refused_thread ? failure(Cause::kParallelism)
                             : failure(Cause::kCrash, std::to_string(signal));
}

Outcome violation(const std::optional<Report>& report, const Job& job) {
  if (ends_with(report, FrameKind::kTrapped, 1)) {
    return denied_call(decode_number(report->fields[0]));
  }
  if (ends_with(report, FrameKind::kViolation, 2)) {
    const std::string type = "guard-" + std::string(report->fields[0]);
    if (const auto cause = cause_named(type, Status::kViolation)) {
      return at_line(failure(*cause), report->fields[1], job.source);
    }
  }
  return failure(Cause::kGuard);
}

std::optional<Outcome> exception(std::string_view type, const Limits& limits) {
  if (cause_named(type, Status::kMemory)) {
    return failure(Cause::kMemory, limits);
  }
  if (cause_named(type, Status::kError) == Cause::kParallelism) {
    return failure(Cause::kParallelism);
  }
  return raised(type);
}

Outcome completion(const Report& report, const Job& job) {
  if (!report.shape) {
    return job.table_required ? failure(Cause::kNoDf) : Outcome{.status = Status::kOk};
  }
  auto table = decode_table(*report.shape, report.csv, job.limits.table);
  if (!table) {
    return failure(table.error(), job.limits);
  }
  return {.status = Status::kOk, .table = std::move(*table)};
}

}  // namespace

std::uint64_t most_output_bytes(const TableLimits& limits) {
  constexpr std::uint64_t kCeiling = std::uint64_t{1} << 48U;
  constexpr std::uint64_t kBytesPerType = 16;
  constexpr std::uint64_t kOtherFrames = 4096;
  const std::uint64_t csv = std::min(limits.bytes, kCeiling);
  const std::uint64_t csv_headers = csv / 256;
  return csv + csv_headers + std::min(limits.columns, kCeiling) * kBytesPerType + kOtherFrames;
}

Outcome decode_result(std::string_view output, const ChildExit& exit, const Job& job) {
  if (WIFSIGNALED(exit.wait_status)) {
    return killed_by(WTERMSIG(exit.wait_status), exit, job.limits);
  }
  const int code = WEXITSTATUS(exit.wait_status);
  const std::optional<Report> report = read_report(output);
  if (code == kExitViolation) {
    return violation(report, job);
  }
  if (code == kExitMemory) {
    return failure(Cause::kMemory, job.limits);
  }
  if (code != 0 || output.empty()) {
    return failure(Cause::kEarlyExit);
  }
  if (ends_with(report, FrameKind::kDone, 0)) {
    return completion(*report, job);
  }
  if (ends_with(report, FrameKind::kError, 2)) {
    if (auto outcome = exception(report->fields[0], job.limits)) {
      return at_line(std::move(*outcome), report->fields[1], job.source);
    }
  }
  if (ends_with(report, FrameKind::kRejected, 1)) {
    if (const auto cause = cause_named(report->fields[0], Status::kOutputRejected)) {
      return failure(*cause, job.limits);
    }
  }
  return failure(Cause::kMalformedOutput);
}

}  // namespace snipgate::executor
