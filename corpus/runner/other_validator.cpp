#include "corpus/runner/other_validator.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <fstream>

#include "base/descriptor.h"
#include "base/terminal.h"
#include "executor/backends/process/folder_tree.h"
#include "executor/outputs/judge.h"

namespace snipgate::corpus {
namespace {

// A file in a folder of its own, which also takes whatever a validator leaves beside it.
class SnippetFile {
 public:
  SnippetFile() = default;
  SnippetFile(const SnippetFile&) = delete;
  SnippetFile& operator=(const SnippetFile&) = delete;
  ~SnippetFile() {
    if (folder_ && executor::empty_folder(folder_)) {
      rmdir(place_.c_str());
    }
  }

  // Leaves errno set when it returns false.
  bool write(std::string_view source) {
    const char* setting = secure_getenv("TMPDIR");
    place_ = fmt::format("{}/snipgate-against-XXXXXX",
                         setting != nullptr && *setting == '/' ? setting : "/tmp");
    if (mkdtemp(place_.data()) == nullptr) {
      return false;
    }
    folder_ = Descriptor(open(place_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    std::ofstream file(path(), std::ios::binary);
    file.write(source.data(), std::ssize(source));
    file.close();
    return file.good();
  }

  std::string path() const { return place_ + "/snippet.py"; }

 private:
  std::string place_;
  Descriptor folder_;
};

}  // namespace

Cell ask(const std::string& command, std::string_view source, const Case& it,
         const std::stop_token& stop, std::chrono::milliseconds time) {
  constexpr std::size_t kMostQuoted = 200;
  Cell cell{.column = "against"};
  SnippetFile file;
  if (!file.write(source)) {
    cell.how = "the snippet could not be written to a temporary folder: " + error_text(errno);
    return cell;
  }
  // After a final line feed, the path would be a command of its own.
  const std::string script = command.substr(0, command.find_last_not_of(" \t\n") + 1) + " \"$@\"";
  const executor::Judgement answer =
      executor::ask_judge({"/usr/bin/env", "SNIPGATE_PROFILE=" + it.profile, "/bin/sh", "-c",
                           script, "sh", file.path()},
                          source, time, stop);
  cell.effect = answer.exit_status == 0   ? Effect::kThrough
                : answer.exit_status == 1 ? Effect::kStopped
                                          : Effect::kError;
  cell.how = answer.exit_status ? fmt::format("exit status {}", *answer.exit_status)
                                : "it " + answer.cause;
  if (cell.effect != Effect::kThrough && !answer.last_line.empty()) {
    cell.how += ": " + fitted(answer.last_line, kMostQuoted).text;
  }
  return cell;
}

}  // namespace snipgate::corpus
