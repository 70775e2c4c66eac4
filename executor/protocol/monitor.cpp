#include "executor/protocol/monitor.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/syscall.h>

#include <algorithm>

#include "executor/errors.h"
#include "executor/protocol/child_stream.h"
#include "executor/runtime/font_cache.h"
#include "executor/runtime/python_sources.h"

namespace snipgate::executor {
namespace {

constexpr std::chrono::seconds kStartUpTime{60};
// Of what a child writes before it is confined, which is its error if it has one.
constexpr std::size_t kMostEarlyOutput = std::size_t{32} << 10U;
constexpr std::string_view kBootFile = "harness/boot.py";

// Names and sources in turn, with NULs between: boot.py has to read this without wire.py.
std::string harness_payload() {
  constexpr std::string_view kFolder = "harness/";
  std::vector<std::string_view> parts;
  for (const auto& [path, text] : python_sources()) {
    if (path.starts_with(kFolder) && path != kBootFile) {
      parts.push_back(path.substr(kFolder.size(), path.rfind('.') - kFolder.size()));
      parts.push_back(text);
    }
  }
  return fmt::format("{}", fmt::join(parts, std::string_view("\0", 1)));
}

RunResult start_up_interrupted(Interruption interruption) {
  if (interruption == Interruption::kCancelled) {
    return failure(ErrorCode::kCancelled);
  }
  return failure(ErrorCode::kStartUp,
                 interruption == Interruption::kDeadline
                     ? fmt::format("it was not ready in {} s", kStartUpTime.count())
                     : "the interpreter ended");
}

// No snippet has been sent yet, so this text comes from the harness or a library.
RunResult unavailable(std::string_view payload) {
  const auto fields = decode_fields(payload, 3);
  if (!fields || fields->size() != 3) {
    return failure(ErrorCode::kStartUp, "the harness broke the protocol");
  }
  const std::optional<ErrorCode> code = error_code_named((*fields)[0], RunStatus::kUnavailable);
  const std::string module = printable_line((*fields)[1]);
  const std::string detail = printable_line((*fields)[2]);
  if (code == ErrorCode::kMissingModule) {
    return failure(*code, module);
  }
  if (code == ErrorCode::kBrokenModule) {
    return failure(*code, fmt::format("`{}` ({})", module, detail));
  }
  return failure(ErrorCode::kStartUp, detail);
}

}  // namespace

std::vector<std::string> harness_arguments() {
  // No site module, so no .pth file runs; the host sends sys.path.
  return {"-I", "-S", "-B", "-X", "utf8", "-c", std::string(python_source(kBootFile))};
}

std::vector<std::string> harness_environment() {
  return {
      // Without HOME, libraries ask the name service for the user's folder.
      "HOME=/nonexistent",
      "LC_ALL=C",
      "TZ=UTC",
      // These would start threads as they load. harness/thread_pools.py sizes the pools.
      "OPENBLAS_NUM_THREADS=1",
      "NUMEXPR_NUM_THREADS=1",
      "JE_ARROW_MALLOC_CONF=background_thread:false",
      // An idle thread spins for 2 to the power of this many cycles, at the snippet's cost.
      "OPENBLAS_THREAD_TIMEOUT=20",
      "SQLITE_TMPDIR=.",
      // Arrow's own allocator reserves address space ahead, which a snippet could fill for free.
      "ARROW_DEFAULT_MEMORY_POOL=system",
  };
}

std::string printable_line(std::string_view text) {
  constexpr std::size_t kLongest = 200;
  text = text.substr(0, text.find_last_not_of("\n .") + 1);
  std::string line(text.substr(text.rfind('\n') + 1, kLongest));
  std::replace_if(
      line.begin(), line.end(), [](char c) { return c < ' ' || c > '~'; }, '?');
  return line;
}

std::optional<RunResult> unknown_guard_rule(const GuardRules& guard) {
  for (const std::string& kind : guard.trips) {
    if (!error_code_named("guard-" + kind, RunStatus::kViolation)) {
      return failure(ErrorCode::kMissingProtection,
                     fmt::format("the guard has no rule `{}`", printable_line(kind)));
    }
  }
  return std::nullopt;
}

ParentSetup parent_setup_for(const Job& job, bool serves_many) {
  return {serves_many ? job.preload : std::vector<std::string>(), job.figures, job.limits.cores};
}

ChildSetup setup_for(const Job& job, ChildFilters filters) {
  // The parent holds each cell to its CPU time. What later cells import, nobody knows yet.
  if (job.is_cell) {
    return {{},
            std::chrono::seconds::max(),
            job.limits.memory_bytes,
            std::move(filters),
            job.limits.threads};
  }
  ChildSetup setup{job.modules, job.limits.cpu, job.limits.memory_bytes, std::move(filters),
                   job.limits.threads};
  const auto is_file = [](const RunInput& input) { return !input.source.name.empty(); };
  if (job.table == ResultUse::kRequired || std::ranges::any_of(job.inputs, is_file)) {
    setup.modules.insert(setup.modules.begin(), {"numpy", "pandas"});
  }
  return setup;
}

tl::expected<void, Interruption> Monitor::set_up(const Runtime& runtime, const ParentSetup& setup,
                                                 Clock::time_point deadline,
                                                 const std::stop_token& stop) {
  if (set_up_) {
    return {};
  }
  const std::string fields = encode_fields(
      {std::to_string(kProtocolVersion), encode_fields(runtime.module_path),
       encode_fields(runtime.support_paths), encode_fields(setup.preload), load_font_list(runtime),
       setup.draws ? "1" : "0", std::to_string(setup.cores)});
  return channel_.send(FrameKind::kHarness, harness_payload(), deadline, stop)
      .and_then([&] { return channel_.send(FrameKind::kSetup, fields, deadline, stop); })
      .map([this] { set_up_ = true; });
}

tl::expected<void, RunResult> Monitor::warm(const Runtime& runtime, const ParentSetup& setup,
                                            const std::stop_token& stop) {
  if (is_warm()) {
    return {};
  }
  const Clock::time_point deadline = deadline_in(kStartUpTime);
  const auto frame = set_up(runtime, setup, deadline, stop).and_then([&] {
    return channel_.receive(deadline, stop);
  });
  usable_ = !frame && frame.error() == Interruption::kCancelled && set_up_;
  if (!frame) {
    died_ = frame.error() == Interruption::kClosed;
    return tl::unexpected(start_up_interrupted(frame.error()));
  }
  const auto fields = decode_fields(frame->payload, 3);
  if (frame->kind != FrameKind::kWarm || !fields || fields->size() != 3) {
    return tl::unexpected(unavailable(frame->payload));
  }
  if (parse_unsigned(fields->front()) != kProtocolVersion) {
    return tl::unexpected(failure(ErrorCode::kStartUp, "the harness speaks another protocol"));
  }
  store_font_list(runtime, (*fields)[2]);
  for (std::string_view names = (*fields)[1]; !names.empty();) {
    const std::string_view name = names.substr(0, names.find('\n'));
    loaded_.emplace(name);
    names.remove_prefix(std::min(names.size(), name.size() + 1));
  }
  usable_ = true;
  return {};
}

// Cannot be cancelled, because half a frame would ruin the stream.
void Monitor::send_to_parent(FrameKind kind, std::string_view payload) {
  usable_ = usable_ && channel_.send(kind, payload, deadline_in(kAnswerTime), {});
}

void Monitor::send_to_child(FrameKind kind, std::string_view payload) {
  child_.input.add(encode_frame(kind, payload));
  relay_input();
}

void Monitor::relay_input() {
  if (child_.relay_under_way || !child_.setup) {
    return;
  }
  // The parent takes any frame behind a stalled one for a kKill.
  if (std::exchange(child_.interrupt_is_due, false)) {
    send_to_parent(FrameKind::kInterrupt, {});
  }
  if (child_.input.empty()) {
    return;
  }
  // One piece at a time, so that a kKill gets through to the parent even if the child stops
  // reading.
  send_to_parent(FrameKind::kRelay, child_.input.take(channel_.capacity()));
  child_.relay_under_way = true;
}

bool Monitor::handle_event(const Frame& frame) {
  const bool is_usage = frame.kind == FrameKind::kExit || frame.kind == FrameKind::kPaused;
  const auto numbers = decode_numbers(frame.payload, is_usage ? 4 : 1);
  if (frame.kind == FrameKind::kRelayAck) {
    child_.relay_under_way = false;
    child_.started = child_.confined.has_value();
    relay_input();
  } else if (frame.kind == FrameKind::kReady && numbers) {
    child_.confined = {.notifies = numbers->front() != 0};
  } else if (frame.kind == FrameKind::kDenied && numbers) {
    child_.denied_call = numbers->front();
  } else if (is_usage && numbers) {
    child_.paused = frame.kind == FrameKind::kPaused;
    if (!child_.paused) {
      child_.setup.reset();
    }
    child_.exit = {.wait_status = static_cast<int>((*numbers)[0]),
                   .cpu = std::chrono::microseconds((*numbers)[1]),
                   .refused_thread = (*numbers)[3] != 0};
    child_.peak_memory_bytes = (*numbers)[2];
  } else {
    parent_error_ = frame.payload;
    return false;
  }
  return true;
}

tl::expected<std::string_view, Interruption> Monitor::receive_output(Clock::time_point deadline,
                                                                     const std::stop_token& stop) {
  const auto frame =
      usable_ ? channel_.receive(deadline, stop) : tl::unexpected(Interruption::kClosed);
  if (!frame && frame.error() != Interruption::kClosed) {
    return tl::unexpected(frame.error());
  }
  if (frame && frame->kind == FrameKind::kOutput) {
    return frame->payload;
  }
  if (frame && handle_event(*frame)) {
    return std::string_view();
  }
  usable_ = false;
  died_ = parent_error_.empty();
  return tl::unexpected(Interruption::kClosed);
}

void Monitor::end_child(ChildStream* stream) {
  // The queue may borrow from a job that is about to go.
  child_.input.clear();
  if (!child_.setup) {
    return;
  }
  send_to_parent(FrameKind::kKill, {});
  const Clock::time_point deadline = deadline_in(kAnswerTime);
  while (child_.setup && usable_) {
    const auto bytes = receive_output(deadline, {});
    usable_ = bytes.has_value();
    if (bytes && stream != nullptr && !stream->take(*bytes)) {
      stream = nullptr;
    }
  }
}

// The kernel counts the limit in nanoseconds, and old ones take zero for no limit at all.
std::int64_t Monitor::cpu_seconds_for(std::chrono::seconds limit) {
  return std::clamp<std::int64_t>(limit.count(), 1, std::int64_t{1} << 30U);
}

void Monitor::fork_child(ChildSetup setup) {
  std::erase_if(setup.modules, [this](const std::string& name) { return loaded_.contains(name); });
  if (child_.setup == setup) {
    return;
  }
  end_child();
  const std::int64_t cpu = cpu_seconds_for(setup.cpu);
  const std::string preparation =
      encode_fields({encode_fields(setup.modules), std::to_string(cpu),
                     std::to_string(setup.memory_bytes), std::to_string(setup.threads),
                     std::to_string(SYS_seccomp), setup.filters.notifying, setup.filters.trapping});
  const std::string call_rules = encode_fields(
      {std::to_string(setup.threads), setup.only_refuses ? "1" : "0", std::to_string(SYS_clone),
       std::to_string(SYS_exit), std::to_string(SYS_prlimit64)});
  child_ = {.setup = std::move(setup)};
  died_ = false;
  send_to_parent(FrameKind::kSpawn, call_rules);
  send_to_child(FrameKind::kPrepare, preparation);
}

tl::expected<ConfinedChild, RunResult> Monitor::spawn(ChildSetup setup,
                                                      const std::stop_token& stop) {
  fork_child(std::move(setup));
  const Clock::time_point deadline = deadline_in(kStartUpTime);
  // The child has no snippet yet, so its output can be trusted.
  std::string early_output;
  while (child_.setup && !child_.confined) {
    const auto bytes = receive_output(deadline, stop);
    if (!bytes) {
      end_child();
      return tl::unexpected(parent_error_.empty() ? start_up_interrupted(bytes.error())
                                                  : unavailable(parent_error_));
    }
    if (early_output.size() < kMostEarlyOutput) {
      early_output += *bytes;
    }
  }
  if (child_.setup && child_.confined) {
    return *child_.confined;
  }
  std::string_view rest = early_output;
  const std::optional<Frame> frame = take_frame(rest);
  died_ = !frame;
  return tl::unexpected(frame ? unavailable(frame->payload)
                              : start_up_interrupted(Interruption::kClosed));
}

}  // namespace snipgate::executor
