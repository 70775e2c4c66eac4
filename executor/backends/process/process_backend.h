// Runs a snippet in a confined child of a confined Python process, on this machine.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <thread>
#include <tl/expected.hpp>

#include "executor/backend.h"
#include "executor/runtime/introspection.h"
#include "executor/runtime/runtime.h"

namespace snipgate::executor {

struct ConfinedChild;
struct Parent;
class ForkServers;
class OuterSandbox;
template <typename Parent>
class Pool;

// Takes layers away, so that tests and the corpus can try the others alone. Never set by a Runner.
// Without an outer sandbox, the required protections stay required.
struct ProcessOptions {
  bool guard = true;
  bool namespaces = true;
  // Treats the kernel as if it had at most this Landlock ABI; 0 is none.
  std::optional<int> landlock_abi;
  // Off, a denied system call is reported as on a host without seccomp notification.
  bool notification = true;
  // Takes the place of the kernel layer. It has to outlive the backend, whose pool is at most 1.
  OuterSandbox* outer_sandbox = nullptr;
};

class ProcessBackend : public Backend {
 public:
  // Keeps up to `pool_size` warm parents. With none, each run has a parent of its own.
  explicit ProcessBackend(Runtime runtime, ProcessOptions options = {}, std::size_t pool_size = 0);
  ~ProcessBackend() override;

  RunResult run(const Job& job, const std::stop_token& stop) override;
  OpenedSession open_session(const Job& job, const std::stop_token& stop) override;
  std::optional<RunResult> warm_up(const Job& job, std::size_t count,
                                   const std::stop_token& stop) override;
  // Under the same kernel layer as a snippet, without the guard. A denied call fails, and does not
  // end the run.
  RunResult introspect(const Introspection& introspection, const std::stop_token& stop);

 private:
  class ProcessSession;

  tl::expected<std::unique_ptr<Parent>, RunResult> new_parent(const Job& job,
                                                              const std::stop_token& stop) const;
  // Puts a parent for the next session in the pool, and does not wait.
  void start_spare(const Job& job);
  // Makes the parent if there is none, and waits until it has a child for the job.
  tl::expected<ConfinedChild, RunResult> prepare(std::unique_ptr<Parent>& parent, const Job& job,
                                                 const std::stop_token& stop) const;
  RunResult run_on(std::unique_ptr<Parent>& parent, const Job& job,
                   const std::stop_token& stop) const;
  // Readies the parent for its next run, or ends it.
  void recycle(std::unique_ptr<Parent>& parent, const Job& job) const;

  Runtime runtime_;
  ProcessOptions options_;
  std::unique_ptr<ForkServers> fork_servers_;
  std::unique_ptr<Pool<Parent>> pool_;
  std::mutex spare_mutex_;
  std::atomic<bool> makes_spare_ = false;
  // Last, so that it is joined first.
  std::jthread spare_;
};

}  // namespace snipgate::executor
