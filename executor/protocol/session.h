// The host's side of the conversation with a harness, wherever that runs.
#pragma once

#include <stop_token>
#include <string>
#include <tl/expected.hpp>
#include <vector>

#include "executor/backend.h"
#include "executor/inquiry.h"
#include "executor/protocol/channel.h"
#include "executor/protocol/child_stream.h"
#include "executor/runtime.h"

namespace snipgate::executor {

// What starts the harness, after the interpreter's path, and the whole of its environment.
std::vector<std::string> harness_arguments();
std::vector<std::string> harness_environment();

// The child's seccomp programs. It loads the first if it can; that one may be empty.
struct ChildFilters {
  std::string notifying;
  std::string trapping;
};

struct ConfinedChild {
  // Whether the parent, and not the child itself, names a denied system call.
  bool notifies = false;
};

// Call the three steps in order; after a failed one, end the sandbox.
class Session {
 public:
  Session(Channel& channel, std::stop_token stop);

  // Has the parent import the modules.
  tl::expected<void, Outcome> warm(const Runtime& runtime, const std::vector<std::string>& modules);
  // Has it fork a child, which confines itself.
  tl::expected<ConfinedChild, Outcome> spawn(const Limits& limits, const ChildFilters& filters);
  // Hands the child the snippet; its deadline starts here.
  Outcome run(const Job& job, const GuardRules& guard);
  // In place of `run`.
  Outcome inquire(const Inquiry& inquiry);

  // Whether there may be a child that the parent has not reaped.
  bool child_may_live() const { return child_may_live_; }

 private:
  Outcome follow(const Job& job, const GuardRules& guard, ChildStream& stream);
  Outcome converse(const Job& job, const GuardRules& guard, const NoteListener& listener);
  tl::expected<std::uint64_t, Outcome> start_up_step(FrameKind request, std::string_view payload,
                                                     FrameKind reply);

  Channel& channel_;
  std::stop_token stop_;
  Clock::time_point start_up_deadline_;
  bool child_may_live_ = false;
};

// The last line of `text`, cut short and with only printable ASCII left.
std::string printable_line(std::string_view text);

}  // namespace snipgate::executor
