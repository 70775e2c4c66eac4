#include "executor/backends/container/container.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "base/random_name.h"
#include "executor/errors.h"

namespace snipgate::executor {
namespace {

constexpr std::chrono::milliseconds kContainerGrace{1500};
constexpr int kRemovalAttempts = 6;

// Podman's own defaults can be above what its caller may grant, and then nothing starts.
std::string ulimit_option(std::string_view name, int resource, rlim_t wanted) {
  rlimit ours{wanted, wanted};
  getrlimit(resource, &ours);
  return fmt::format("--ulimit={0}={1}:{1}", name, std::min(wanted, ours.rlim_max));
}

std::string workspace_option(const Engine& engine, const ContainerPlan& plan) {
  const std::string options =
      fmt::format("size={},nr_inodes={},mode=700", plan.workspace_bytes, plan.workspace_inodes);
  if (!engine.is_podman) {
    return fmt::format("--tmpfs={0}:rw,noexec,nosuid,nodev,{1},uid={2},gid={2}",
                       kContainerWorkspace, options, kContainerUser);
  }
  // Podman 4's --tmpfs refuses nr_inodes. An unnamed volume takes it, is given to the container's
  // user, and goes with the container.
  return fmt::format(
      "--mount=type=volume,dst={},noexec,nosuid,nodev,volume-opt=type=tmpfs,"
      "volume-opt=device=tmpfs,\"volume-opt=o={}\"",
      kContainerWorkspace, options);
}

}  // namespace

std::vector<std::string> run_arguments(const Engine& engine, const ContainerPlan& plan,
                                       const std::string& name) {
  std::vector<std::string> words = {
      "run",
      "--rm",
      "--interactive",
      "--pull=never",
      "--name=" + name,
      "--label=snipgate=run",
      "--log-driver=none",
      "--no-healthcheck",
      "--init=false",
      "--stop-signal=KILL",
      "--network=none",
      "--ipc=none",
      "--cgroupns=private",
      "--hostname=sandbox",
      "--read-only",
      "--cap-drop=ALL",
      "--security-opt=no-new-privileges",
      fmt::format("--user={0}:{0}", kContainerUser),
      fmt::format("--memory={}", plan.memory_bytes),
      fmt::format("--memory-swap={}", plan.memory_bytes),
      fmt::format("--cpus={}", plan.cores),
      fmt::format("--pids-limit={}", plan.tasks),
      ulimit_option("nofile", RLIMIT_NOFILE, 1024),
      // This one counts the user's processes in all containers together.
      ulimit_option("nproc", RLIMIT_NPROC, 4096),
      "--env=HOME=/nonexistent",
      "--workdir=/",
      "--entrypoint=" + plan.command.front(),
  };
  if (engine.is_podman) {
    // Podman would add writable folders, and the host's proxies, host names and systemd socket. It
    // would also detach at Ctrl-P Ctrl-Q in the stream, even without a terminal.
    words.insert(words.end(),
                 {"--read-only-tmpfs=false", "--image-volume=ignore", "--systemd=false",
                  "--http-proxy=false", "--no-hosts", "--sdnotify=ignore",
                  "--detach-keys=", fmt::format("--timeout={}", plan.lifetime.count())});
  }
  if (plan.workspace_bytes > 0) {
    words.push_back(workspace_option(engine, plan));
  }
  words.insert(words.end(), {"--", plan.image});
  words.insert(words.end(), plan.command.begin() + 1, plan.command.end());
  return words;
}

tl::expected<Pipe, RunResult> Container::start(const ContainerPlan& plan) {
  const auto no_client = [](int error) {
    return tl::unexpected(failure(ErrorCode::kStartUp,
                                  fmt::format("the engine cannot be run ({})", error_text(error))));
  };
  std::optional<Pipe> input = open_socket_pipe();
  std::optional<Pipe> output = open_pipe();
  if (!input || !output) {
    return no_client(errno);
  }
  streams_ = {Descriptor(fcntl(output->reader.get(), F_DUPFD_CLOEXEC, 0)),
              Descriptor(fcntl(input->writer.get(), F_DUPFD_CLOEXEC, 0))};
  if (!streams_.reader || !streams_.writer) {
    return no_client(errno);
  }
  name_ = "snipgate-" + random_name(12);
  auto client = EngineCall::start(engine_.program, run_arguments(engine_, plan, name_),
                                  input->reader, output->writer);
  if (!client) {
    return no_client(client.error());
  }
  client_.emplace(std::move(*client));
  return Pipe{std::move(output->reader), std::move(input->writer)};
}

// Reads on meanwhile: a client that cannot write does not get to its clean-up.
bool Container::await_client(std::chrono::milliseconds patience) {
  const Clock::time_point deadline = deadline_in(patience);
  std::string unwanted;
  while (client_ && !client_->exit_status()) {
    if (Clock::now() > deadline) {
      return false;
    }
    std::array<pollfd, 1> events = {{{streams_.reader.get(), POLLIN, 0}}};
    if (await(events, deadline_in(std::chrono::milliseconds(1))) &&
        !read_some(streams_.reader, unwanted)) {
      streams_.reader.close();
    }
    unwanted.clear();
  }
  return true;
}

tl::expected<void, RunResult> Container::remove() {
  if (!client_) {
    return {};
  }
  // The first process exits at the end of its input, and the client then removes the container.
  // Just the same happens when we are killed.
  shutdown(streams_.writer.get(), SHUT_RDWR);
  bool ended = await_client(kContainerGrace);
  const bool tidied = client_->exit_status().value_or(ExitStatus()).succeeded();
  last_error_ = client_->last_error();
  const auto force = [this] {
    return run_engine(engine_.program, {"rm", "--force", "--volumes", name_}, {});
  };
  // A client that is still at work may not have made the container yet.
  for (int attempt = 0; !ended && attempt < kRemovalAttempts && force(); ++attempt) {
    ended = await_client(kContainerGrace);
  }
  client_.reset();
  if (tidied || force()) {
    return {};
  }
  // Docker refuses to remove what it is removing already, so ask what is left.
  const auto left =
      run_engine(engine_.program, {"ps", "--all", "--quiet", "--filter=name=" + name_}, {});
  if (left && left->empty()) {
    return {};
  }
  return tl::unexpected(failure(ErrorCode::kContainerLeft, name_));
}

}  // namespace snipgate::executor
