// One library's files as they are written. The catalog has only what a check needs of them.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "review/audit/failure.h"

namespace snipgate::review {

using Names = std::vector<std::string>;

struct WrittenRule {
  std::string name;
  std::optional<std::size_t> position;
};

struct WrittenEntry {
  Names members;
  Names attributes;
  Names keywords;
  std::vector<WrittenRule> rules;
};

struct LibraryTable {
  std::string name;
  // Of the reviewed file.
  std::string path;
  Names modules;
  Names omit;
  std::map<std::string, Names> only;
  bool optional = false;
  Names brings;
  Names system_modules;
  std::vector<WrittenEntry> entries;
  // The subjects of its `[[audit]]` records.
  Names harmless;
  // Python source, or "".
  std::string samples;

  // From the generated files: each member's kind by its path, and the claims that some release met.
  std::map<std::string, std::string> listed;
  std::set<std::string> matched;
};

using LibraryTables = std::vector<LibraryTable>;

enum class Generated : bool { kSkip, kRead };

tl::expected<LibraryTables, Failure> built_in_tables(const std::vector<std::string_view>& names);
// A folder without libraries/ has none.
tl::expected<LibraryTables, Failure> tables_in(const std::filesystem::path& folder,
                                               Generated generated);
tl::expected<LibraryTable, Failure> read_library(const std::filesystem::path& path,
                                                 std::string_view text);

// "" if there is no such file.
tl::expected<std::string, Failure> read_if_there(const std::filesystem::path& path);

}  // namespace snipgate::review
