#include "executor/outputs/judge.h"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <tl/expected.hpp>

#include "base/printed_text.h"
#include "base/process_group.h"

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

// The two ends of what a judge has printed, however much that is.
struct JudgeOutput {
  std::string start;
  std::string end;
};

void listen_to_judge(Descriptor& output, JudgeOutput& heard, std::chrono::milliseconds patience) {
  std::array<pollfd, 1> events = {{{output.get(), POLLIN, 0}}};
  if (!await(events, deadline_in(patience))) {
    return;
  }
  std::string more;
  if (!read_some(output, more)) {
    output.close();
  }
  const std::size_t most = most_text_bytes(kMostJudgeCharacters);
  heard.start.append(more, 0, most - heard.start.size());
  heard.end += more;
  heard.end.erase(0, heard.end.size() - std::min(heard.end.size(), most));
}

std::string last_line_of(const JudgeOutput& heard) {
  std::string text = clean_text(heard.end, heard.end.size()).text;
  text.erase(text.find_last_not_of(" \t\n") + 1);
  return clean_text(text.substr(text.rfind('\n') + 1), kMostJudgeCharacters).text;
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
  JudgeOutput heard;
  siginfo_t end{};
  while (end.si_pid == 0) {
    if (stop.stop_requested() || Clock::now() > deadline) {
      return {.cause = "did not answer in time", .last_line = last_line_of(heard)};
    }
    if (waitid(P_PID, *pid, &end, WEXITED | WNOHANG | WNOWAIT) != 0) {
      return {false, "ended, and the host program took its exit status away"};
    }
    listen_to_judge(output->reader, heard, kGlance);
  }
  const bool exited = end.si_code == CLD_EXITED;
  return {exited && end.si_status == 0,
          fmt::format("{} {}", exited ? "exited with" : "was ended by signal", end.si_status),
          clean_text(heard.start, kMostJudgeCharacters).text, last_line_of(heard),
          exited ? std::optional(end.si_status) : std::nullopt};
}

}  // namespace snipgate::executor
