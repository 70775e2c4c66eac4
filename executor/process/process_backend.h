// Runs a snippet in a confined child of a confined Python process, on this machine.
#pragma once

#include <optional>
#include <stop_token>

#include "executor/backend.h"
#include "executor/inquiry.h"
#include "executor/runtime.h"

namespace snipgate::executor {

// Takes layers away, so that tests can try the others alone. Never set from a flag, a policy or the
// environment. The required protections stay required.
struct ProcessOptions {
  bool guard = true;
  bool namespaces = true;
  // Treats the kernel as if it had at most this Landlock ABI; 0 is none.
  std::optional<int> landlock_abi;
  // Off, a denied system call is reported as on a host without seccomp notification.
  bool notification = true;
};

class ProcessBackend : public Backend {
 public:
  explicit ProcessBackend(Runtime runtime, ProcessOptions options = {});

  Outcome run(const Job& job, const std::stop_token& stop) override;
  // Under the same kernel layer as a snippet, without the guard. A denied call fails, and does not
  // end the run.
  Outcome inquire(const Inquiry& inquiry, const std::stop_token& stop);

 private:
  Runtime runtime_;
  ProcessOptions options_;
};

}  // namespace snipgate::executor
