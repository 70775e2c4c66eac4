#include "api/run/reminders.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "api/render/formats.h"
#include "executor/errors.h"
#include "prompts/instruction/sentences.h"

namespace snipgate {
namespace {

// Native readers have exceptions of their own. The detail only chooses whether we say our words.
bool misses_a_file(const RunError& error) {
  static const RE2 kWords(
      "(?i)no such (file|table)|no files found|package not found|non-existent directory|"
      "(file|path|directory).{0,200} does not exist|unable to open database");
  return error.type == "FileNotFoundError" || RE2::PartialMatch(error.detail, kWords);
}

std::string supplied_files(const std::vector<std::string>& files) {
  constexpr std::size_t kRoom = 400;
  instruction::NameList list;
  for (const std::string& name : files) {
    list.names.push_back("`" + printable(name) + "`");
  }
  return files.empty() ? "No file was supplied." : "Supplied: " + list.within(kRoom) + ".";
}

std::string reminder_of_files(const Continuity& continuity) {
  using enum Continuity::Kind;
  if (continuity.keeps_files) {
    return continuity.kind == kSession
               ? "The working folder has the kept files, and those that earlier cells wrote."
               : "The working folder starts with the kept files; what a failed run wrote was not "
                 "kept.";
  }
  const std::string_view rule =
      continuity.kind == kOneOff
          ? "Each run starts with an empty folder, apart from supplied files: the files of earlier "
            "runs are gone, so make a file in the run that reads it."
      : continuity.kind == kSession
          ? "The working folder has only the supplied files, and those that this session's cells "
            "wrote."
          : "The session has started afresh, and the files that cells wrote before that are gone.";
  return fmt::format("{} {}", rule, supplied_files(continuity.files));
}

}  // namespace

void add_reminder(RunResult& result, const Policy& policy, const Continuity& continuity) {
  if (result.status != RunStatus::kError || !executor::raised(result.error->type)) {
    return;
  }
  RunError& error = *result.error;
  std::string reminder;
  if (error.type == "NameError") {
    reminder = reminder_of_names(continuity.kind);
  } else if (misses_a_file(error) && policy.may_use(Capability::kReadFile)) {
    const bool has_folder = RE2::PartialMatch(error.detail, "/|non-existent directory");
    reminder = reminder_of_files(continuity) +
               (has_folder ? " Make a subfolder before you write into it." : "");
  } else if (misses_a_file(error) && policy.may_use(Capability::kWriteFile)) {
    reminder = "Write by a plain name, such as `chart.png`: the working folder has no subfolders.";
  }
  error.hint += (reminder.empty() ? "" : " ") + reminder;
}

bool misses_a_name(const std::vector<Finding>& findings) {
  return std::ranges::any_of(findings,
                             [](const Finding& it) { return it.rule == "undefined-name"; });
}

std::string_view reminder_of_names(Continuity::Kind kind) {
  switch (kind) {
    case Continuity::Kind::kOneOff:
      return "Each run starts afresh: the variables and imports of earlier runs are gone.";
    case Continuity::Kind::kRestartedSession:
      return "The session has started afresh: the variables and imports from before that are gone.";
    case Continuity::Kind::kSession:
      break;
  }
  return "";
}

}  // namespace snipgate
