#include "executor/backends/process/fork_server.h"

#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "executor/backends/process/fd_passing.h"
#include "executor/backends/process/landlock.h"
#include "executor/backends/process/recent_linux.h"
#include "executor/backends/process/seccomp_filter.h"
#include "executor/errors.h"

namespace snipgate::executor {
namespace {

constexpr std::chrono::seconds kForkTime{30};
// On a machine where no fork has worked yet. Each try costs an import.
constexpr std::chrono::minutes kTimeBetweenTries{10};

bool has_pidfds() {
  return Descriptor(static_cast<int>(syscall(SYS_pidfd_open, getpid(), 0))) || errno != ENOSYS;
}

// The server has no capability to mount with, so a throwaway copy of the host does that in the
// server's namespaces. The next fork takes a copy of those, and with it the workspace.
bool prepare_workspace(Workspace& workspace, const Sandbox& server, int ruleset) {
  const bool mounts = server.namespaces != NamespaceMode::kNone;
  const pid_t leader = std::get<ProcessGroup>(server.process).leader();
  const Descriptor process(static_cast<int>(syscall(SYS_pidfd_open, leader, 0)));
  const auto enter = [&] {
    return (!mounts ||
            (setns(process.get(), CLONE_NEWUSER | CLONE_NEWNS) == 0 && workspace.unmount_last())) &&
           workspace.enter(ruleset);
  };
  // Once the server has been reaped, its id may be another process's.
  return process && !has_ended(server) && workspace.plan(server.namespaces) &&
         try_in_child(NamespaceMode::kNone, enter) && workspace.adopt();
}

// Nothing unless the fork has taken every step of harness/fork_server.py.
std::optional<Sandbox> fork_sandbox(Sandbox& server, const Runtime& runtime,
                                    const WorkspaceRules& files, const std::stop_token& stop) {
  const int abi = server.landlock_abi;
  const auto ruleset = abi > 0 ? make_ruleset(abi, visible_paths(runtime)) : Descriptor();
  const auto filter = compile_filter(FilterKind::kParent, server.filter_options);
  // Without namespaces, Landlock can only narrow the server's folder to one inside it.
  auto workspace = std::make_unique<Workspace>(files, abi, server.workspace->path());
  std::optional<Pipe> input = open_socket_pipe();
  std::optional<Pipe> output = open_pipe();
  std::optional<Pipe> answer = open_socket_pipe();
  if (!ruleset || !filter || !input || !output || !answer ||
      !prepare_workspace(*workspace, server, ruleset->get())) {
    return std::nullopt;
  }

  std::vector<int> descriptors = {input->reader.get(), output->writer.get(), answer->writer.get()};
  if (abi > 0) {
    descriptors.push_back(ruleset->get());
  }
  const std::string request = encode_fields(
      {std::to_string(descriptors.size()), std::to_string(clone_flags(server.namespaces)),
       workspace->path(), std::to_string(SYS_seccomp), *filter});
  const Clock::time_point deadline = deadline_in(kForkTime);
  const auto send = [&](int number) { return send_descriptor(server.channel.socket(), number); };
  if (!server.channel.send(FrameKind::kFork, request, deadline, {}) ||
      !std::ranges::all_of(descriptors, send)) {
    return std::nullopt;
  }
  answer->writer.close();
  // A fork that comes too late finds its streams closed, and exits.
  Descriptor process = server.channel.wait_for({answer->reader.get(), POLLIN, 0}, deadline, stop)
                           ? receive_descriptor(answer->reader)
                           : Descriptor();
  if (!process) {
    return std::nullopt;
  }
  return Sandbox{nullptr,
                 std::move(workspace),
                 ForkedProcess(std::move(process)),
                 Channel(std::move(input->writer), std::move(output->reader), Route::kDirect),
                 Descriptor(),
                 server.namespaces,
                 abi,
                 server.filter_options};
}

}  // namespace

// The sole use of one server. It has one mount point, so each fork must be done before the next.
class ForkServers::Turn {
 public:
  // Call it with the mutex held.
  Turn(ForkServers& owner, Key key)
      : server(owner.servers_[key].lock()), owner_(owner), key_(std::move(key)) {
    owner_.busy_.insert(key_);
  }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn() {
    const std::lock_guard lock(owner_.mutex_);
    owner_.servers_[key_] = server;
    std::erase_if(owner_.servers_, [](const auto& entry) { return entry.second.expired(); });
    owner_.busy_.erase(key_);
    owner_.turn_ended_.notify_all();
  }

  std::shared_ptr<Parent> server;

 private:
  ForkServers& owner_;
  Key key_;
};

NewParent ForkServers::fork(const Job& job, const std::stop_token& stop) {
  const Key key(parent_key(job), job.tenant);
  std::unique_lock lock(mutex_);
  if (!turn_ended_.wait(lock, stop, [&] { return !busy_.contains(key); })) {
    return tl::unexpected(failure(ErrorCode::kCancelled));
  }
  // An outer sandbox has one set of canaries, in its own namespaces.
  if (Clock::now() < next_try_.load() || options_.outer_sandbox != nullptr || !has_pidfds()) {
    return nullptr;
  }
  Turn turn(*this, key);
  lock.unlock();
  return fork_from(turn.server, job, stop);
}

NewParent ForkServers::fork_from(std::shared_ptr<Parent>& server, const Job& job,
                                 const std::stop_token& stop) {
  const WorkspaceRules files = workspace_rules(job);
  const bool is_new = !server;
  if (is_new) {
    NewParent launched = launch_parent(runtime_, options_, job, ParentRole::kForkServer);
    if (!launched) {
      return launched;
    }
    Parent& fresh = **launched;
    // Its forks would need real privileges to make their namespaces.
    if (fresh.sandbox.namespaces == NamespaceMode::kPrivileged ||
        fresh.sandbox.namespaces == NamespaceMode::kChroot) {
      return give_up();
    }
    if (const auto warm = fresh.monitor.warm(runtime_, parent_setup_for(job, true), stop); !warm) {
      return tl::unexpected(with_error_output(warm.error(), fresh.sandbox));
    }
    server = *std::move(launched);
  }
  if (auto sandbox = fork_sandbox(server->sandbox, runtime_, files, stop)) {
    has_forked_ = true;
    auto parent = std::make_unique<Parent>(*std::move(sandbox));
    parent->fork_server = server;
    parent->monitor.skip_set_up();
    return parent;
  }
  if (stop.stop_requested()) {
    return tl::unexpected(failure(ErrorCode::kCancelled));
  }
  server.reset();
  return is_new ? give_up() : fork_from(server, job, stop);
}

NewParent ForkServers::give_up() {
  if (!has_forked_) {
    next_try_ = deadline_in(kTimeBetweenTries);
  }
  return nullptr;
}

}  // namespace snipgate::executor
