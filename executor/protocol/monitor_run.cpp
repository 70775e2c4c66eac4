// The half of Monitor that follows a snippet or a cell, from its request to its result.
#include "executor/errors.h"
#include "executor/protocol/monitor.h"
#include "executor/protocol/request.h"
#include "executor/runtime/python_sources.h"

namespace snipgate::executor {
namespace {

// For an interrupted cell to end, before it is killed.
constexpr std::chrono::seconds kGraceTime{1};

// In hexadecimal, so that no text needs quoting for Python.
std::string introspection_source(const Introspection& introspection) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string payload = introspection.request;
  for (const auto& [name, text] : introspection.modules) {
    payload.append(1, '\0').append(name).append(1, '\0').append(text);
  }
  std::string source = std::string(python_source("runtime/introspection.py")) + "\nmain('";
  for (const unsigned char byte : payload) {
    source += kDigits[byte / kDigits.size()];
    source += kDigits[byte % kDigits.size()];
  }
  return source + "')\n";
}

RunResult run_interrupted(Interruption interruption, const Limits& limits,
                          Clock::time_point began) {
  if (interruption == Interruption::kDeadline) {
    const auto taken = std::chrono::ceil<std::chrono::milliseconds>(Clock::now() - began);
    return failure(ErrorCode::kWallTime, limits, std::chrono::duration<double>(taken).count());
  }
  return failure(interruption == Interruption::kCancelled ? ErrorCode::kCancelled
                                                          : ErrorCode::kSandboxLost);
}

bool is_interruption(const RunResult& result) {
  return result.status == RunStatus::kTimeout || result.status == RunStatus::kCancelled;
}

// Whatever a cell says after it was interrupted, it may have caught the interrupt and skipped work.
// Only a violation matters more.
RunResult after_interrupt(RunResult interruption, RunResult reported) {
  if (reported.status == RunStatus::kViolation) {
    return reported;
  }
  if (reported.error && reported.error->type == "KeyboardInterrupt") {
    interruption.error->line = reported.error->line;
  }
  return interruption;
}

}  // namespace

RunResult Monitor::run(const Job& job, const GuardRules& guard, const std::stop_token& stop) {
  return execute(job, guard, {}, stop);
}

RunResult Monitor::introspect(const Introspection& introspection, const std::stop_token& stop) {
  return execute({.source = introspection_source(introspection),
                  .table = ResultUse::kIgnored,
                  .limits = introspection.limits},
                 {}, introspection.listener, stop);
}

RunResult Monitor::execute(const Job& job, const GuardRules& guard, const NoteListener& listener,
                           const std::stop_token& stop) {
  if (stop.stop_requested()) {
    return failure(ErrorCode::kCancelled);
  }
  ChildStream stream(job, listener);
  queue_request(job, guard, child_.input);
  relay_input();
  const Clock::time_point deadline = deadline_in(job.limits.wall);
  CallDispatcher calls(job, deadline, stop, workspace_);
  std::optional<RunResult> cut_short = follow(job, stream, &calls, deadline, stop);
  RunResult result = cut_short ? *std::move(cut_short) : reported_result(job, stream);
  end_child(&stream);
  complete(result, job, stream, calls);
  return result;
}

CellOutcome Monitor::run_cell(const Job& job, const GuardRules& guard, const std::stop_token& stop,
                              const std::stop_token& kill) {
  if (stop.stop_requested()) {
    return {.result = failure(ErrorCode::kCancelled), .began = false};
  }
  const NoteListener nobody;
  ChildStream stream(job, nobody);
  child_.started = false;
  child_.exit = {};
  send_to_parent(FrameKind::kResume, std::to_string(cpu_seconds_for(job.limits.cpu)));
  queue_request(job, guard, child_.input);
  relay_input();
  const Clock::time_point deadline = deadline_in(job.limits.wall);
  CallDispatcher calls(job, deadline, stop, workspace_);

  std::optional<RunResult> cut_short = follow(job, stream, &calls, deadline, stop);
  if (cut_short && is_interruption(*cut_short)) {
    child_.interrupt_is_due = true;
    relay_input();
    follow(job, stream, nullptr, deadline_in(kGraceTime), kill);
  }
  const bool lives = stream.has_ended() && (job.corpus_hooks.skips_pause || pause_child(stream));
  if (!lives) {
    end_child(&stream);
  }
  // The parent has interrupted a cell that used up its CPU time.
  if (lives && !cut_short &&
      std::chrono::floor<std::chrono::seconds>(child_.exit.cpu) >= job.limits.cpu) {
    cut_short = failure(ErrorCode::kCpuTime, job.limits,
                        std::chrono::duration<double>(child_.exit.cpu).count());
  }
  RunResult result = cut_short ? *cut_short : reported_result(job, stream);
  if (cut_short && is_interruption(result)) {
    result = after_interrupt(std::move(result), reported_result(job, stream));
  } else if (!cut_short && stream.has_overrun()) {
    result = failure(ErrorCode::kMalformedOutput);
  }
  const bool was_gone = !child_.started && error_code_of(result) == ErrorCode::kSandboxLost;
  complete(result, job, stream, calls);
  result.state_lost = !lives;
  const bool inputs_failed = !was_gone && (!stream.inputs().all_were_read() ||
                                           error_code_of(result) == ErrorCode::kSuppliedFiles);
  return {.result = std::move(result),
          .began = lives ? !inputs_failed : !was_gone,
          .inputs_failed = inputs_failed};
}

std::optional<RunResult> Monitor::follow(const Job& job, ChildStream& stream, CallDispatcher* calls,
                                         Clock::time_point deadline, const std::stop_token& stop) {
  const Clock::time_point began = Clock::now();
  while (child_.setup && !stream.has_ended()) {
    const auto bytes = receive_output(deadline, stop);
    if (!bytes) {
      return run_interrupted(bytes.error(), job.limits, began);
    }
    if (!stream.take(*bytes)) {
      return failure(ErrorCode::kTableBytes, job.limits);
    }
    const std::optional<std::string> call = stream.take_call();
    if (!call) {
      continue;
    }
    // Replies that a child does not read must not pile up here.
    if (!child_.input.empty()) {
      return failure(ErrorCode::kMalformedOutput);
    }
    const auto reply = calls != nullptr ? calls->answer(*call) : std::string();
    // A reply that was given up would look like a slow server's, and let the snippet go on. A cell
    // gets an empty one, which interrupts it.
    if (stop.stop_requested() || Clock::now() >= deadline) {
      if (job.is_cell) {
        send_to_child(FrameKind::kReply, {});
      }
      return run_interrupted(
          stop.stop_requested() ? Interruption::kCancelled : Interruption::kDeadline, job.limits,
          began);
    }
    if (!reply) {
      return reply.error();
    }
    send_to_child(FrameKind::kReply, *reply);
  }
  return std::nullopt;
}

bool Monitor::pause_child(ChildStream& stream) {
  // A child that has not read all that it was sent is out of step.
  if (child_.relay_under_way || !child_.input.empty()) {
    return false;
  }
  child_.interrupt_is_due = child_.paused = false;
  send_to_parent(FrameKind::kPause, {});
  const Clock::time_point deadline = deadline_in(kAnswerTime);
  while (child_.setup && usable_ && !child_.paused) {
    const auto bytes = receive_output(deadline, {});
    usable_ = bytes.has_value();
    stream.take(bytes.value_or(""));
  }
  return child_.paused && !stream.has_overrun();
}

RunResult Monitor::reported_result(const Job& job, ChildStream& stream) {
  if (!child_.started) {
    died_ = true;
    return failure(ErrorCode::kSandboxLost);
  }
  if (child_.denied_call) {
    return denied_call(child_.denied_call);
  }
  return decode_result(stream.report(), child_.exit, job, stream.take_table_buffers());
}

void Monitor::complete(RunResult& result, const Job& job, const ChildStream& stream,
                       CallDispatcher& calls) const {
  fit_wording(result, job);
  stream.inputs().amend(result);
  stream.add_shown(result);
  calls.finish(result);
  result.timings.cpu_ms = Milliseconds(child_.exit.cpu).count();
  result.peak_memory_bytes = child_.peak_memory_bytes;
}

}  // namespace snipgate::executor
