#include "executor/judge.h"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <tl/expected.hpp>

#include "executor/process_group.h"
#include "executor/protocol/captured_text.h"

namespace snipgate::executor {
namespace {

constexpr std::uint64_t kMostJudgeCharacters = 1000;

// A file and not a pipe, so that a judge may read as little as it likes, and whenever.
Descriptor file_in_memory(std::string_view content) {
  Descriptor file(memfd_create("table", MFD_CLOEXEC));
  for (std::size_t done = 0; file && done < content.size();) {
    const ssize_t size =
        pwrite(file.get(), &content[done], content.size() - done, static_cast<off_t>(done));
    if (size <= 0) {
      return {};
    }
    done += size;
  }
  return file;
}

tl::expected<pid_t, int> start_judge(std::vector<std::string>& command, const Descriptor& input,
                                     const Descriptor& output) {
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (std::string& word : command) {
    words.push_back(word.data());
  }
  words.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input.get(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output.get(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output.get(), STDERR_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
  pid_t pid = 0;
  const int error = posix_spawnp(&pid, words.front(), &actions, &attributes, words.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error == 0 ? tl::expected<pid_t, int>(pid) : tl::unexpected(error);
}

// Keeps the start of what is waiting.
void listen_to_judge(Descriptor& output, std::string& words, std::chrono::milliseconds patience) {
  std::array<pollfd, 1> events = {{{output.get(), POLLIN, 0}}};
  if (!await(events, deadline_in(patience))) {
    return;
  }
  if (!read_some(output, words)) {
    output.close();
  }
  words.resize(std::min<std::size_t>(words.size(), most_text_bytes(kMostJudgeCharacters)));
}

}  // namespace

Judgement ask_judge(std::vector<std::string> command, std::string_view csv,
                    std::chrono::milliseconds time, const std::stop_token& stop) {
  constexpr std::chrono::milliseconds kGlance{2};
  const Descriptor input = file_in_memory(csv);
  std::optional<Pipe> output = open_pipe();
  const auto pid =
      input && output ? start_judge(command, input, output->writer) : tl::unexpected(errno);
  if (!pid) {
    return {false, fmt::format("could not be started ({})", error_text(pid.error()))};
  }
  const ProcessGroup judge(*pid);
  output->writer.close();
  const Clock::time_point deadline = deadline_in(time);
  std::string words;
  siginfo_t end{};
  while (end.si_pid == 0) {
    if (stop.stop_requested() || Clock::now() > deadline) {
      return {false, "did not answer in time"};
    }
    if (waitid(P_PID, *pid, &end, WEXITED | WNOHANG | WNOWAIT) != 0) {
      return {false, "ended, and the host program took its exit status away"};
    }
    listen_to_judge(output->reader, words, kGlance);
  }
  const bool exited = end.si_code == CLD_EXITED;
  return {exited && end.si_status == 0,
          fmt::format("{} {}", exited ? "exited with" : "was ended by signal", end.si_status),
          clean_text(words, kMostJudgeCharacters).text};
}

}  // namespace snipgate::executor
