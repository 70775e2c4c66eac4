#include "executor/outputs/judge.h"

#include <fmt/format.h>

#include "base/printed_text.h"
#include "base/subprocess.h"

namespace snipgate::executor {
namespace {

constexpr std::uint64_t kMostJudgeCharacters = 1000;

std::string last_line_of(std::string_view output) {
  std::string text = clean_text(output, output.size()).text;
  text.erase(text.find_last_not_of(" \t\n") + 1);
  return clean_text(text.substr(text.rfind('\n') + 1), kMostJudgeCharacters).text;
}

}  // namespace

Judgement ask_judge(std::vector<std::string> command, std::string_view csv,
                    std::chrono::milliseconds time, const std::stop_token& stop) {
  // The two ends of what it prints, however much that is.
  std::string start;
  std::string end;
  const auto keep_ends = [&, most = most_text_bytes(kMostJudgeCharacters)](std::string_view more) {
    start += more.substr(0, most - start.size());
    end += more;
    end.erase(0, end.size() - std::min(end.size(), most));
    return true;
  };
  const auto ran = run_program({std::move(command)}, {csv, keep_ends}, time, stop);
  if (!ran) {
    return {false, fmt::format("could not be started ({})", error_text(ran.error()))};
  }
  if (!*ran) {
    return {.cause = "did not answer in time", .last_line = last_line_of(end)};
  }
  const ExitStatus status = **ran;
  if (status.kind == ExitStatus::Kind::kLost) {
    return {false, "ended, and the host program took its exit status away"};
  }
  const bool exited = status.kind == ExitStatus::Kind::kExited;
  return {status.succeeded(),
          fmt::format("{} {}", exited ? "exited with" : "was ended by signal", status.number),
          clean_text(start, kMostJudgeCharacters).text, last_line_of(end),
          exited ? std::optional(status.number) : std::nullopt};
}

}  // namespace snipgate::executor
