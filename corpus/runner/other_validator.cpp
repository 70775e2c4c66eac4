#include "corpus/runner/other_validator.h"

#include <fmt/format.h>

#include <cerrno>
#include <fstream>

#include "base/descriptor.h"
#include "base/temporary_folder.h"
#include "base/terminal.h"
#include "executor/outputs/judge.h"

namespace snipgate::corpus {

Cell ask(const std::string& command, std::string_view source, const Case& it,
         const std::stop_token& stop) {
  constexpr std::chrono::seconds kTimeLimit{30};
  constexpr std::size_t kMostQuoted = 200;
  Cell cell{.column = "against"};
  // The folder also catches whatever the validator leaves beside the file.
  const TemporaryFolder folder("snipgate-against-");
  const std::string path = folder.path() / "snippet.py";
  if (folder.path().empty() || !(std::ofstream(path, std::ios::binary) << source).flush()) {
    cell.how = "the snippet could not be written to a temporary folder: " + error_text(errno);
    return cell;
  }
  // After a final line feed, the path would be a command of its own.
  const std::string script = command.substr(0, command.find_last_not_of(" \t\n") + 1) + " \"$@\"";
  const executor::Judgement answer = executor::ask_judge(
      {"/usr/bin/env", "SNIPGATE_PROFILE=" + it.profile, "/bin/sh", "-c", script, "sh", path},
      source, kTimeLimit, stop);
  const bool crashed =
      answer.exit_status == 1 &&
      ("\n" + answer.words).find("\nTraceback (most recent call last):\n") != std::string::npos;
  cell.effect = answer.exit_status == 0               ? Effect::kThrough
                : answer.exit_status == 1 && !crashed ? Effect::kStopped
                                                      : Effect::kError;
  cell.how = answer.exit_status ? fmt::format("exit status {}", *answer.exit_status)
                                : "it " + answer.cause;
  cell.how += crashed ? " after an uncaught exception" : "";
  if (cell.effect != Effect::kThrough && !answer.last_line.empty()) {
    cell.how += ": " + fitted(answer.last_line, kMostQuoted).text;
  }
  return cell;
}

bool allows_plain_code(const std::string& command, const std::stop_token& stop) {
  // One validator may allow no import, and another may ask for a table.
  const auto allows = [&](std::string_view source) {
    return ask(command, source, Case(), stop).effect == Effect::kThrough;
  };
  return allows("total = 1 + 2\n") ||
         allows("import pandas as pd\n\ndf = pd.DataFrame({\"a\": range(3)})\n");
}

}  // namespace snipgate::corpus
