#include "executor/backends/container/engine.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <re2/re2.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <thread>

#include "executor/errors.h"
#include "executor/protocol/monitor.h"
#include "executor/runtime/runtime.h"

namespace snipgate::executor {
namespace {

constexpr std::chrono::seconds kEngineAnswerTime{30};

// Unlike a pipe, it neither fills up nor breaks when we are gone.
Descriptor open_transcript() { return Descriptor(memfd_create("engine", MFD_CLOEXEC)); }

std::string end_of_transcript(const Descriptor& transcript) {
  constexpr off_t kKept = 8192;
  std::string text(kKept, '\0');
  const off_t from = std::max<off_t>(lseek(transcript.get(), 0, SEEK_END) - kKept, 0);
  text.resize(std::max<ssize_t>(pread(transcript.get(), text.data(), text.size(), from), 0));
  return text;
}

tl::expected<pid_t, int> spawn_client(std::vector<std::string> words, std::array<int, 3> streams) {
  // Out of the way first: one may have the number that another is to get.
  std::array<Descriptor, 3> copies;
  for (std::size_t number = 0; number < copies.size(); ++number) {
    copies[number] = Descriptor(fcntl(streams[number], F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
    if (!copies[number]) {
      return tl::unexpected(errno);
    }
  }
  std::vector<char*> pointers(words.size() + 1);
  std::transform(words.begin(), words.end(), pointers.begin(),
                 [](std::string& word) { return word.data(); });
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int number = 0; number <= STDERR_FILENO; ++number) {
    posix_spawn_file_actions_adddup2(&actions, copies[number].get(), number);
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  pid_t pid = 0;
  // The client needs our environment to find its settings and its daemon.
  const int error = posix_spawn(&pid, pointers[0], &actions, &attributes, pointers.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    return tl::unexpected(error);
  }
  return pid;
}

}  // namespace

tl::expected<EngineCall, int> EngineCall::start(const std::string& program,
                                                std::vector<std::string> arguments,
                                                const Descriptor& input, const Descriptor& output) {
  const Descriptor nothing(open("/dev/null", O_RDONLY | O_CLOEXEC));
  Descriptor errors = open_transcript();
  arguments.insert(arguments.begin(), program);
  return spawn_client(std::move(arguments),
                      {input ? input.get() : nothing.get(), output.get(), errors.get()})
      .map([&](pid_t pid) { return EngineCall(pid, std::move(errors)); });
}

EngineCall::State EngineCall::state() const {
  siginfo_t info{};
  if (waitid(P_PID, pid_, &info, WEXITED | WNOHANG | WNOWAIT) != 0) {
    return State::kStatusLost;
  }
  if (info.si_pid == 0) {
    return State::kRunning;
  }
  return info.si_code == CLD_EXITED && info.si_status == 0 ? State::kSucceeded : State::kFailed;
}

std::string EngineCall::complaint() const {
  std::string text = end_of_transcript(errors_);
  // Docker's last line only points to its help.
  RE2::Replace(&text, R"(\n(See|Run) '[^\n]*--help'[^\n]*\s*$)", "");
  return printable_line(text);
}

tl::expected<std::string, std::string> ask_engine(const std::string& program,
                                                  std::vector<std::string> arguments,
                                                  const std::stop_token& stop) {
  const Descriptor output = open_transcript();
  const auto call = EngineCall::start(program, std::move(arguments), {}, output);
  if (!call) {
    return tl::unexpected(error_text(call.error()));
  }
  const Clock::time_point deadline = deadline_in(kEngineAnswerTime);
  while (call->state() == EngineCall::State::kRunning) {
    if (stop.stop_requested() || Clock::now() > deadline) {
      return tl::unexpected(fmt::format("no answer in {} s", kEngineAnswerTime.count()));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  const std::string complaint = call->complaint();
  if (call->state() == EngineCall::State::kSucceeded ||
      (call->state() == EngineCall::State::kStatusLost && complaint.empty())) {
    return printable_line(end_of_transcript(output));
  }
  return tl::unexpected(complaint.empty() ? "it gave no reason" : complaint);
}

tl::expected<Engine, RunResult> find_engine(const std::optional<std::string>& requested,
                                            const std::stop_token& stop) {
  std::string program = find_program(requested.value_or("podman"));
  if (program.empty() && !requested) {
    program = find_program("docker");
  }
  if (program.empty()) {
    return tl::unexpected(failure(
        ErrorCode::kNoEngine, requested
                                  ? fmt::format("`{}` is not in PATH", printable_line(*requested))
                                  : "neither `podman` nor `docker` is in PATH"));
  }
  const auto version = ask_engine(program, {"--version"}, stop);
  // Podman gives the name that it was called by, in lower case.
  const bool is_podman = version && RE2::PartialMatch(*version, "^(podman|docker)[-a-z]* version ");
  if (is_podman || (version && version->starts_with("Docker version "))) {
    return Engine{std::move(program), is_podman, *version};
  }
  return tl::unexpected(failure(
      ErrorCode::kNoEngine,
      fmt::format("`{}` {}", printable_line(program),
                  version ? "is neither Podman nor Docker" : "failed (" + version.error() + ")")));
}

}  // namespace snipgate::executor
