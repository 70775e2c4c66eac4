// Reads and writes the files that the command line names.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "apps/cli/commands.h"
#include "base/descriptor.h"
#include "snipgate/result.h"

namespace snipgate::cli {

Result<Validator> load_validator(const Arguments& arguments);
// For a session: the profile is `notebook` unless the arguments name a policy.
Result<Validator> load_session_validator(const Arguments& arguments);

// A file, or standard input for "-", up to `limit` bytes.
Result<std::string> read_source(const std::string& path, std::size_t limit);

// Of a regular file, also on standard input. Zero for anything else.
std::uint64_t known_size(const std::string& path);

// A file, or standard input for "-", a line at a time.
class LineReader {
 public:
  // Of a longer line, it keeps `longest` + 1 bytes.
  LineReader(const std::string& path, std::size_t longest);

  // Without its line feed. Nothing at the end, or after an error.
  std::optional<std::string> next();
  const std::optional<Error>& error() const { return error_; }

 private:
  bool refill();

  std::string path_;
  std::size_t longest_;
  Descriptor descriptor_;
  std::string block_;
  std::string_view unread_;
  bool ended_ = false;
  std::optional<Error> error_;
};

// Makes the folder if need be, and fails if nothing can be written there.
std::optional<Error> prepare_folder(const std::filesystem::path& folder);

// Replaces the file in one step, and never writes through a link.
std::optional<Error> replace_file(const std::filesystem::path& path, std::string_view content);

}  // namespace snipgate::cli
