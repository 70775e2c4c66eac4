// Starting other programs, which run unconfined, and owning their processes.
#pragma once

#include <sys/types.h>

#include <array>
#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <tl/expected.hpp>
#include <utility>
#include <vector>

#include "base/descriptor.h"

namespace snipgate {

struct Command {
  // The first is the program, which is looked up in PATH unless it has a slash.
  std::vector<std::string> words;
  // The program gets our environment without these variables.
  std::vector<std::string> unset;
  // In a session of its own, it does not get the terminal's signals, and what it starts is killed
  // with it.
  bool own_session = true;
};

struct ExitStatus {
  // The status is lost if the host program ignores SIGCHLD.
  enum class Kind : std::uint8_t { kExited, kKilled, kLost };
  Kind kind = Kind::kLost;
  // The exit code, or the signal.
  int number = 0;

  bool succeeded() const { return kind == Kind::kExited && number == 0; }
};

// Owns a child process and the group that it leads.
class ProcessGroup {
 public:
  explicit ProcessGroup(pid_t leader) : leader_(leader) {}
  ProcessGroup(ProcessGroup&& other) noexcept : leader_(std::exchange(other.leader_, 0)) {}
  ProcessGroup& operator=(ProcessGroup&&) = delete;
  ~ProcessGroup() { end(); }

  pid_t leader() const { return leader_; }
  // Kills the group and reaps the leader.
  void end();
  // Unset while the leader runs.
  std::optional<ExitStatus> exit_status() const;
  bool has_ended() const { return exit_status().has_value(); }
  // Gives the leader until the deadline to end by itself.
  void await_exit(Clock::time_point deadline) const;

 private:
  pid_t leader_;
};

// `streams` become its standard input, output and error; -1 is /dev/null. The error is an errno.
tl::expected<ProcessGroup, int> spawn(Command command, std::array<int, 3> streams);

// Gets the next piece of a program's output, and returns false to end the program.
using OutputHandler = std::function<bool(std::string_view)>;

struct ProgramStreams {
  std::string_view input;
  OutputHandler output;
  // Left unset, standard error goes to `output` too.
  OutputHandler errors;
};

// Runs a program to its end. The status is unset if the time ran out, `stop` was requested, or a
// handler ended it. The error is an errno.
tl::expected<std::optional<ExitStatus>, int> run_program(Command command,
                                                         const ProgramStreams& streams,
                                                         std::chrono::milliseconds time,
                                                         const std::stop_token& stop = {});

}  // namespace snipgate
