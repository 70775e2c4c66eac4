#include "apps/cli/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <random>
#include <system_error>

namespace snipgate::cli {
namespace {

namespace fs = std::filesystem;

struct FileCloser {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, FileCloser>;

Error file_error(std::string_view action, const fs::path& path, int code) {
  return {std::string(action) + " " + path.string() + ": " + std::generic_category().message(code)};
}

}  // namespace

Result<Validator> load_validator(const Arguments& arguments) {
  if (!arguments.policy) {
    return Validator::from_profile(arguments.profile);
  }
  const std::string& path = *arguments.policy;
  Result<Validator> loaded = Validator::from_file(path);
  Error* error = std::get_if<Error>(&loaded);
  if (error != nullptr && std::holds_alternative<Validator>(Validator::from_profile(path))) {
    error->message += "; for the built-in profile, write --profile " + path;
  }
  return loaded;
}

Result<Validator> load_session_validator(const Arguments& arguments) {
  return arguments.policy || arguments.names_profile ? load_validator(arguments)
                                                     : Validator::from_profile("notebook");
}

Result<std::string> read_source(const std::string& path, std::size_t limit) {
  const File opened(path == "-" ? nullptr : std::fopen(path.c_str(), "rbe"));
  std::FILE* file = path == "-" ? stdin : opened.get();
  if (file == nullptr) {
    return file_error("cannot read", path, errno);
  }
  std::string text;
  std::array<char, 16384> block{};
  while (text.size() < limit && std::feof(file) == 0) {
    text.append(block.data(), std::fread(block.data(), 1, block.size(), file));
    if (std::ferror(file) != 0) {
      return file_error("cannot read", path, errno);
    }
  }
  return text;
}

std::uint64_t known_size(const std::string& path) {
  struct stat status = {};
  const int failed = path == "-" ? fstat(STDIN_FILENO, &status) : stat(path.c_str(), &status);
  return failed == 0 && S_ISREG(status.st_mode) ? status.st_size : 0;
}

LineReader::LineReader(const std::string& path, std::size_t longest)
    : path_(path),
      longest_(longest),
      descriptor_(path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                              : open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (!descriptor_) {
    error_ = file_error("cannot read", path, errno);
    ended_ = true;
  }
}

bool LineReader::refill() {
  block_.resize(std::size_t{1} << 16);
  while (!ended_ && unread_.empty()) {
    const ssize_t count = read(descriptor_.get(), block_.data(), block_.size());
    if (count < 0 && errno != EINTR) {
      error_ = file_error("cannot read", path_, errno);
    }
    ended_ = count == 0 || error_.has_value();
    unread_ = {block_.data(), static_cast<std::size_t>(std::max<ssize_t>(count, 0))};
  }
  return !unread_.empty();
}

std::optional<std::string> LineReader::next() {
  if (!refill()) {
    return std::nullopt;
  }
  std::string line;
  for (bool whole = false; !whole && refill();) {
    const std::string_view piece = unread_.substr(0, unread_.find('\n'));
    line.append(piece.substr(0, longest_ + 1 - line.size()));
    whole = piece.size() < unread_.size();
    unread_.remove_prefix(piece.size() + (whole ? 1 : 0));
  }
  return line;
}

std::optional<Error> prepare_folder(const fs::path& folder) {
  std::error_code code;
  fs::create_directories(folder, code);
  if (code || access(folder.c_str(), W_OK | X_OK) != 0) {
    return file_error("cannot write to the folder", folder, code ? code.value() : errno);
  }
  return std::nullopt;
}

std::optional<Error> replace_file(const fs::path& path, std::string_view content) {
  // Not named after the file, whose name may be as long as a name can be.
  const fs::path temporary =
      path.parent_path() / (std::to_string(std::random_device()()) + ".part");
  const File file(std::fopen(temporary.c_str(), "wbxe"));
  if (!file) {
    return file_error("cannot write", path, errno);
  }
  if (std::fwrite(content.data(), 1, content.size(), file.get()) != content.size() ||
      std::fflush(file.get()) != 0 || std::rename(temporary.c_str(), path.c_str()) != 0) {
    Error error = file_error("cannot write", path, errno);
    std::remove(temporary.c_str());
    return error;
  }
  return std::nullopt;
}

}  // namespace snipgate::cli
