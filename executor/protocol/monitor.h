// Drives a sandbox from the host: warms its parent, spawns a child, and follows the child's run.
#pragma once

#include <optional>
#include <set>
#include <stop_token>
#include <string>
#include <tl/expected.hpp>
#include <vector>

#include "executor/backend.h"
#include "executor/calls/dispatcher.h"
#include "executor/protocol/channel.h"
#include "executor/protocol/child_stream.h"
#include "executor/protocol/result_decoder.h"
#include "executor/protocol/send_queue.h"
#include "executor/runtime/introspection.h"
#include "executor/runtime/runtime.h"

namespace snipgate::executor {

// The interpreter's arguments that start the harness, and its whole environment.
std::vector<std::string> harness_arguments();
std::vector<std::string> harness_environment();

// The child's seccomp programs. It loads the first if it can; that one may be empty.
struct ChildFilters {
  std::string notifying;
  std::string trapping;

  bool operator==(const ChildFilters&) const = default;
};

// What a parent does before it is warm.
struct ParentSetup {
  // One that is not installed is passed over.
  std::vector<std::string> preload;
  // It then also makes the list of fonts, unless that is in the cache.
  bool draws = false;
  std::uint32_t cores = 1;
};

// Only a parent that serves many runs preloads.
ParentSetup parent_setup_for(const Job& job, bool serves_many);

// What a child does before it is ready for a snippet.
struct ChildSetup {
  // One that is not installed makes the run `unavailable`.
  std::vector<std::string> modules;
  std::chrono::seconds cpu{0};
  std::uint64_t memory_bytes = 0;
  ChildFilters filters;
  std::uint32_t threads = 1;
  // For an introspection: a forbidden call only fails.
  bool only_refuses = false;

  bool operator==(const ChildSetup&) const = default;
};

ChildSetup setup_for(const Job& job, ChildFilters filters);

// The result for rules that name a kind of event which the guard does not watch.
std::optional<RunResult> unknown_guard_rule(const GuardRules& guard);

struct ConfinedChild {
  // Whether the parent, and not the child itself, names a denied system call.
  bool notifies = false;
};

// Call `warm` once, then `spawn` and `run` for each snippet, or `spawn` and many `run_cell` for a
// session. End the sandbox when it is no longer
// `usable`. For one thread at a time.
class Monitor {
 public:
  explicit Monitor(Channel& channel) : channel_(channel) {}

  // If this is cancelled, the parent carries on, and a further call waits for it.
  tl::expected<void, RunResult> warm(const Runtime& runtime, const ParentSetup& setup,
                                     const std::stop_token& stop);
  // The folder in which the host sets modes and times for the child. It is only borrowed.
  void set_workspace(int folder) { workspace_ = folder; }
  // For a parent that a fork server made: `warm` then only waits for it.
  void skip_set_up() { set_up_ = true; }
  // Has the parent fork a child, and does not wait. A waiting child with another setup is ended.
  void fork_child(ChildSetup setup);
  // The same, and waits until the child has confined itself.
  tl::expected<ConfinedChild, RunResult> spawn(ChildSetup setup, const std::stop_token& stop);
  // Hands the child the snippet; its deadline starts here. Returns when the child is gone, or the
  // sandbox no longer usable.
  RunResult run(const Job& job, const GuardRules& guard, const std::stop_token& stop);
  // Returns when the child is stopped or gone. At the deadline or a `stop`, the cell is
  // interrupted, and killed if it has not ended a second later, or at a `kill`.
  CellOutcome run_cell(const Job& job, const GuardRules& guard, const std::stop_token& stop,
                       const std::stop_token& kill = {});
  // What the child had written by then goes to `stream`, if there is one.
  void end_child(ChildStream* stream = nullptr);
  // In place of `run`.
  RunResult introspect(const Introspection& introspection, const std::stop_token& stop);

  bool is_warm() const { return !loaded_.empty(); }
  // False once the parent has died, broken the protocol or failed to answer in time.
  bool usable() const { return usable_; }
  // Whether the parent or the child died, without reporting an error, before it had any of the
  // snippet. The job can then be tried again.
  bool died_unused() const { return died_ && !child_.started; }
  // Whether there may be a child that the parent has not reaped.
  bool child_may_live() const { return child_.setup.has_value(); }

 private:
  // For the parent to take a frame, or to kill and reap a child that may hold gigabytes.
  static constexpr std::chrono::seconds kAnswerTime{3};

  struct Child {
    // Until the child is reaped.
    std::optional<ChildSetup> setup;
    std::optional<ConfinedChild> confined;
    bool started = false;
    SendQueue input;
    bool relay_under_way = false;
    bool interrupt_is_due = false;
    bool paused = false;
    std::optional<std::uint64_t> denied_call;
    ChildExit exit;
    std::uint64_t peak_memory_bytes = 0;
  };

  tl::expected<void, Interruption> set_up(const Runtime& runtime, const ParentSetup& setup,
                                          Clock::time_point deadline, const std::stop_token& stop);
  void send_to_parent(FrameKind kind, std::string_view payload);
  // Queues a frame, which goes out as the child reads. What it leaves unread is dropped.
  void send_to_child(FrameKind kind, std::string_view payload);
  void relay_input();
  // Handles one frame from the parent, and returns the child's bytes in it, if any.
  tl::expected<std::string_view, Interruption> receive_output(Clock::time_point deadline,
                                                              const std::stop_token& stop);
  // False for a frame after which the parent cannot be used.
  bool handle_event(const Frame& frame);
  static std::int64_t cpu_seconds_for(std::chrono::seconds limit);

  // Takes the child's output until it is gone or its cell has ended, and then gives nothing.
  // Without `calls`, each call is interrupted.
  std::optional<RunResult> follow(const Job& job, ChildStream& stream, CallDispatcher* calls,
                                  Clock::time_point deadline, const std::stop_token& stop);
  // False if the child cannot run another cell.
  bool pause_child(ChildStream& stream);
  RunResult reported_result(const Job& job, ChildStream& stream);
  // Adds what a result has whatever its status.
  void complete(RunResult& result, const Job& job, const ChildStream& stream,
                CallDispatcher& calls) const;
  RunResult execute(const Job& job, const GuardRules& guard, const NoteListener& listener,
                    const std::stop_token& stop);

  Channel& channel_;
  int workspace_ = -1;
  bool usable_ = true;
  bool set_up_ = false;
  bool died_ = false;
  // The parent's modules, once it is warm.
  std::set<std::string, std::less<>> loaded_;
  // The payload of the parent's kUnavailable.
  std::string parent_error_;
  Child child_;
};

// The last line of `text`, cut short and with only printable ASCII left.
std::string printable_line(std::string_view text);

}  // namespace snipgate::executor
