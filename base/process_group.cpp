#include "base/process_group.h"

#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <thread>

namespace snipgate {
namespace {

enum class ChildState : std::uint8_t { kRunning, kEnded, kReaped };

// Does not reap, so the id stays ours. A host program that ignores SIGCHLD reaps on its own.
ChildState state_of(pid_t pid) {
  siginfo_t info{};
  if (waitid(P_PID, pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0) {
    return ChildState::kReaped;
  }
  return info.si_pid == 0 ? ChildState::kRunning : ChildState::kEnded;
}

}  // namespace

ProcessGroup::~ProcessGroup() {
  if (leader_ == 0 || state_of(leader_) == ChildState::kReaped) {
    return;
  }
  kill(-leader_, SIGKILL);
  // It may not have made its group yet.
  kill(leader_, SIGKILL);
  TEMP_FAILURE_RETRY(waitpid(leader_, nullptr, 0));
}

bool ProcessGroup::has_ended() const { return state_of(leader_) != ChildState::kRunning; }

void ProcessGroup::await_exit(Clock::time_point deadline) const {
  while (state_of(leader_) == ChildState::kRunning && Clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

}  // namespace snipgate
