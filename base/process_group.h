// Ownership of a child process and of the group that it leads.
#pragma once

#include <sys/types.h>

#include <utility>

#include "base/descriptor.h"

namespace snipgate {

class ProcessGroup {
 public:
  explicit ProcessGroup(pid_t leader) : leader_(leader) {}
  ProcessGroup(ProcessGroup&& other) noexcept : leader_(std::exchange(other.leader_, 0)) {}
  ProcessGroup& operator=(ProcessGroup&&) = delete;
  // Kills the group and reaps the leader.
  ~ProcessGroup();

  bool has_ended() const;
  // Gives the leader until the deadline to end by itself.
  void await_exit(Clock::time_point deadline) const;

 private:
  pid_t leader_;
};

}  // namespace snipgate
