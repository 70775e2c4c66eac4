#include "base/subprocess.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <thread>

namespace snipgate {
namespace {

// A file and not a pipe, so that a program may read as little of it as it likes.
Descriptor file_in_memory(std::string_view content) {
  Descriptor file(memfd_create("input", MFD_CLOEXEC));
  return write_all(file, content) && lseek(file.get(), 0, SEEK_SET) == 0 ? std::move(file)
                                                                         : Descriptor();
}

std::vector<char*> environment_without(const std::vector<std::string>& names) {
  std::vector<char*> kept;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (std::ranges::count(names, text.substr(0, text.find('='))) == 0) {
      kept.push_back(*entry);
    }
  }
  kept.push_back(nullptr);
  return kept;
}

}  // namespace

void ProcessGroup::end() {
  // Once the leader has been reaped, its id may be another process's.
  const std::optional<ExitStatus> status = leader_ != 0 ? exit_status() : ExitStatus();
  if (status && status->kind == ExitStatus::Kind::kLost) {
    return;
  }
  kill(-leader_, SIGKILL);
  // It may not have a group of its own, or not yet.
  kill(leader_, SIGKILL);
  TEMP_FAILURE_RETRY(waitpid(leader_, nullptr, 0));
  leader_ = 0;
}

std::optional<ExitStatus> ProcessGroup::exit_status() const {
  siginfo_t info{};
  // Does not reap, so the id stays ours.
  if (waitid(P_PID, leader_, &info, WEXITED | WNOHANG | WNOWAIT) != 0) {
    return ExitStatus();
  }
  if (info.si_pid == 0) {
    return std::nullopt;
  }
  return ExitStatus{
      info.si_code == CLD_EXITED ? ExitStatus::Kind::kExited : ExitStatus::Kind::kKilled,
      info.si_status};
}

void ProcessGroup::await_exit(Clock::time_point deadline) const {
  while (!has_ended() && Clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

tl::expected<ProcessGroup, int> spawn(Command command, std::array<int, 3> streams) {
  const Descriptor null(open("/dev/null", O_RDWR | O_CLOEXEC));
  // Moved above 2 first, because one may have the number that another is to get.
  std::array<Descriptor, 3> copies;
  for (std::size_t number = 0; number < copies.size(); ++number) {
    const int stream = streams[number] >= 0 ? streams[number] : null.get();
    copies[number] = Descriptor(fcntl(stream, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
    if (!copies[number]) {
      return tl::unexpected(errno);
    }
  }
  std::vector<char*> words(command.words.size() + 1);
  std::ranges::transform(command.words, words.begin(), [](std::string& it) { return it.data(); });
  std::vector<char*> environment = environment_without(command.unset);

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
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                            (command.own_session ? POSIX_SPAWN_SETSID : 0));
  pid_t pid = 0;
  const int error =
      posix_spawnp(&pid, words.front(), &actions, &attributes, words.data(), environment.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    return tl::unexpected(error);
  }
  return ProcessGroup(pid);
}

tl::expected<std::optional<ExitStatus>, int> run_program(Command command,
                                                         const ProgramStreams& streams,
                                                         std::chrono::milliseconds time,
                                                         const std::stop_token& stop) {
  const Descriptor input = file_in_memory(streams.input);
  std::optional<Pipe> output = open_pipe();
  std::optional<Pipe> errors = open_pipe();
  if (!input || !output || !errors) {
    return tl::unexpected(errno);
  }
  auto process = spawn(std::move(command), {input.get(), output->writer.get(),
                                            (streams.errors ? errors : output)->writer.get()});
  if (!process) {
    return tl::unexpected(process.error());
  }
  output->writer.close();
  errors->writer.close();

  // False if the handler wants no more.
  const auto pass_on = [](const pollfd& event, Descriptor& pipe, const OutputHandler& handler) {
    std::string piece;
    if (event.revents != 0 && !read_some(pipe, piece)) {
      pipe.close();
    }
    return piece.empty() || handler(piece);
  };
  const Clock::time_point deadline = deadline_in(time);
  std::optional<ExitStatus> status;
  while (!stop.stop_requested() && Clock::now() < deadline) {
    if (!status) {
      status = process->exit_status();
    }
    if (status) {
      // Ends what the program has left behind, which may still be writing.
      process->end();
    }
    std::array<pollfd, 2> events = {
        {{output->reader.get(), POLLIN, 0}, {errors->reader.get(), POLLIN, 0}}};
    const auto ready = TEMP_FAILURE_RETRY(poll(events.data(), events.size(), status ? 0 : 1));
    if (!pass_on(events[0], output->reader, streams.output) ||
        !pass_on(events[1], errors->reader, streams.errors)) {
      break;
    }
    if (status && ready == 0) {
      return status;
    }
  }
  return std::nullopt;
}

}  // namespace snipgate
