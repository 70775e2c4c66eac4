#include "executor/protocol/session.h"

#include <fmt/format.h>
#include <sys/syscall.h>

#include <algorithm>

#include "executor/protocol/causes.h"
#include "executor/protocol/child_stream.h"
#include "executor/protocol/request.h"
#include "executor/protocol/result_decoder.h"
#include "executor/python_sources.h"

namespace snipgate::executor {
namespace {

constexpr std::chrono::seconds kStartUpTime{60};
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

// In hexadecimal, so that no text needs quoting for Python.
std::string inquiry_source(const Inquiry& inquiry) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string payload = inquiry.request;
  for (const auto& [name, text] : inquiry.modules) {
    payload.append(1, '\0').append(name).append(1, '\0').append(text);
  }
  std::string source = std::string(python_source("inquiry.py")) + "\nmain('";
  for (const unsigned char byte : payload) {
    source += kDigits[byte / kDigits.size()];
    source += kDigits[byte % kDigits.size()];
  }
  return source + "')\n";
}

Outcome start_up_interrupted(Interruption interruption) {
  if (interruption == Interruption::kCancelled) {
    return failure(Cause::kCancelled);
  }
  return failure(Cause::kStartUp,
                 interruption == Interruption::kDeadline
                     ? fmt::format("it was not ready in {} s", kStartUpTime.count())
                     : "the interpreter ended");
}

// No snippet has been sent yet, so these words come from the harness or a library.
Outcome unavailable(std::string_view payload) {
  const auto fields = decode_fields(payload, 3);
  if (!fields || fields->size() != 3) {
    return failure(Cause::kStartUp, "the harness broke the protocol");
  }
  const std::optional<Cause> cause = cause_named((*fields)[0], Status::kUnavailable);
  const std::string module = printable_line((*fields)[1]);
  const std::string detail = printable_line((*fields)[2]);
  if (cause == Cause::kMissingModule) {
    return failure(*cause, module);
  }
  if (cause == Cause::kBrokenModule) {
    return failure(*cause, fmt::format("`{}` ({})", module, detail));
  }
  return failure(Cause::kStartUp, detail);
}

Outcome run_interrupted(Interruption interruption, const Limits& limits) {
  if (interruption == Interruption::kDeadline) {
    return failure(Cause::kWallTime, limits);
  }
  return failure(interruption == Interruption::kCancelled ? Cause::kCancelled
                                                          : Cause::kSandboxLost);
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
      // One thread.
      "OPENBLAS_NUM_THREADS=1",
      "OMP_NUM_THREADS=1",
      "MKL_NUM_THREADS=1",
      "BLIS_NUM_THREADS=1",
      "NUMEXPR_NUM_THREADS=1",
      "JE_ARROW_MALLOC_CONF=background_thread:false",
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

Session::Session(Channel& channel, std::stop_token stop)
    : channel_(channel), stop_(std::move(stop)), start_up_deadline_(deadline_in(kStartUpTime)) {}

tl::expected<std::uint64_t, Outcome> Session::start_up_step(FrameKind request,
                                                            std::string_view payload,
                                                            FrameKind reply) {
  const auto frame = channel_.send(request, payload, start_up_deadline_, stop_).and_then([this] {
    return channel_.receive(start_up_deadline_, stop_);
  });
  if (!frame) {
    return tl::unexpected(start_up_interrupted(frame.error()));
  }
  const auto numbers = frame->kind == reply ? decode_numbers(frame->payload, 1) : std::nullopt;
  if (!numbers) {
    return tl::unexpected(unavailable(frame->payload));
  }
  return numbers->front();
}

tl::expected<void, Outcome> Session::warm(const Runtime& runtime,
                                          const std::vector<std::string>& modules) {
  const auto sent =
      channel_.send(FrameKind::kHarness, harness_payload(), start_up_deadline_, stop_);
  if (!sent) {
    return tl::unexpected(start_up_interrupted(sent.error()));
  }
  const std::string setup =
      encode_fields({std::to_string(kProtocolVersion), encode_fields(runtime.module_path),
                     encode_fields(runtime.support_paths), encode_fields(modules)});
  const auto version = start_up_step(FrameKind::kSetup, setup, FrameKind::kWarm);
  if (!version) {
    return tl::unexpected(version.error());
  }
  if (*version != kProtocolVersion) {
    return tl::unexpected(failure(Cause::kStartUp, "the harness speaks another protocol"));
  }
  return {};
}

tl::expected<ConfinedChild, Outcome> Session::spawn(const Limits& limits,
                                                    const ChildFilters& filters) {
  // The kernel counts the limit in nanoseconds, and old ones take zero for no limit at all.
  const auto cpu = std::clamp<std::int64_t>(limits.cpu.count(), 1, std::int64_t{1} << 30U);
  const std::string request = encode_fields(
      {std::to_string(SYS_clone), std::to_string(cpu), std::to_string(limits.memory_bytes),
       std::to_string(SYS_seccomp), filters.notifying, filters.trapping});
  child_may_live_ = true;
  return start_up_step(FrameKind::kSpawn, request, FrameKind::kReady).map([](std::uint64_t flag) {
    return ConfinedChild{.notifies = flag != 0};
  });
}

Outcome Session::run(const Job& job, const GuardRules& guard) { return converse(job, guard, {}); }

Outcome Session::inquire(const Inquiry& inquiry) {
  return converse(
      {.source = inquiry_source(inquiry), .table = Returned::kIgnored, .limits = inquiry.limits},
      {}, inquiry.listener);
}

Outcome Session::converse(const Job& job, const GuardRules& guard, const NoteListener& listener) {
  ChildStream stream(job, listener);
  Outcome outcome = follow(job, guard, stream);
  stream.add_printed_text(outcome);
  return outcome;
}

Outcome Session::follow(const Job& job, const GuardRules& guard, ChildStream& stream) {
  const Clock::time_point deadline = deadline_in(job.limits.wall);
  if (const auto sent = channel_.send(FrameKind::kRun, encode_request(job, guard), deadline, stop_);
      !sent) {
    return run_interrupted(sent.error(), job.limits);
  }
  auto frame = channel_.receive(deadline, stop_);
  for (; frame && frame->kind == FrameKind::kOutput; frame = channel_.receive(deadline, stop_)) {
    if (!stream.take(frame->payload)) {
      return failure(Cause::kTableBytes, job.limits);
    }
  }
  if (!frame) {
    return run_interrupted(frame.error(), job.limits);
  }
  if (const auto call = decode_numbers(frame->payload, 1);
      call && frame->kind == FrameKind::kDenied) {
    return denied_call(call->front());
  }
  const auto exit = decode_numbers(frame->payload, 4);
  if (!exit || frame->kind != FrameKind::kExit) {
    return failure(Cause::kSandboxLost);
  }
  child_may_live_ = false;
  const ChildExit ending{.wait_status = static_cast<int>((*exit)[0]),
                         .cpu = std::chrono::milliseconds((*exit)[1]),
                         .refused_thread = (*exit)[3] != 0};
  Outcome outcome = decode_result(stream.report(), ending, job);
  outcome.timings.cpu = ending.cpu;
  outcome.peak_memory_bytes = (*exit)[2];
  return outcome;
}

}  // namespace snipgate::executor
