// Owns a process that is not our child, by its pidfd. Otherwise like a ProcessGroup.
#pragma once

#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <utility>

#include "base/descriptor.h"
#include "executor/backends/process/recent_linux.h"

namespace snipgate::executor {

class ForkedProcess {
 public:
  explicit ForkedProcess(Descriptor pidfd) : pidfd_(std::move(pidfd)) {}
  ForkedProcess(ForkedProcess&&) = default;
  ForkedProcess& operator=(ForkedProcess&&) = delete;
  ~ForkedProcess() {
    if (pidfd_ && syscall(SYS_pidfd_send_signal, pidfd_.get(), SIGKILL, nullptr, 0) == 0) {
      await_exit(deadline_in(std::chrono::minutes(1)));
    }
  }

  bool has_ended() const {
    pollfd event{pidfd_.get(), POLLIN, 0};
    return poll(&event, 1, 0) > 0;
  }
  // False if the deadline came first.
  bool await_exit(Clock::time_point deadline) const {
    std::array<pollfd, 1> events = {{{pidfd_.get(), POLLIN, 0}}};
    return await(events, deadline);
  }

 private:
  Descriptor pidfd_;
};

}  // namespace snipgate::executor
