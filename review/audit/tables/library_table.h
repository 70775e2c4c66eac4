// Reads one library's API table files in full. The Catalog keeps only what a check needs.
#pragma once

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <tl/expected.hpp>
#include <vector>

#include "snipgate/review.h"

namespace snipgate::review {

using Names = std::vector<std::string>;

template <typename Value>
using Expected = tl::expected<Value, ReviewError>;

inline tl::unexpected<ReviewError> bad_input(std::string message) {
  return tl::unexpected(ReviewError{std::move(message)});
}

// The kinds of member other than modules. The check assumes more about each than about the last.
inline constexpr std::array<std::string_view, 4> kMemberKinds = {"values", "containers",
                                                                 "functions", "classes"};

// The index in kMemberKinds, or 0.
inline std::size_t rank_of_kind(std::string_view kind) {
  return (std::ranges::find(kMemberKinds, kind) - kMemberKinds.begin()) % kMemberKinds.size();
}

struct TableArgumentRule {
  std::string name;
  std::optional<std::size_t> position;
};

struct TableEntry {
  Names members;
  Names attributes;
  Names keywords;
  std::vector<TableArgumentRule> rules;
};

struct LibraryTable {
  std::string name;
  // The path of libraries/NAME.toml, the file that a person reviews.
  std::string path;
  Names modules;
  Names omit;
  std::map<std::string, Names> only;
  bool optional = false;
  Names brings;
  Names system_modules;
  std::vector<TableEntry> entries;
  // What its `[[audit]]` records declare harmless.
  Names harmless;
  // The source of samples/NAME.py, or "".
  std::string samples;

  // From the generated files: each member's kind by its path, and the references that matched a
  // real member on at least one runtime.
  std::map<std::string, std::string> listed;
  std::set<std::string> matched;
};

using LibraryTables = std::vector<LibraryTable>;

enum class Generated : bool { kSkip, kRead };

Expected<LibraryTables> built_in_tables(const std::vector<std::string_view>& names);
// A folder without libraries/ has none.
Expected<LibraryTables> tables_in(const std::filesystem::path& folder, Generated generated);
Expected<LibraryTable> read_library(const std::filesystem::path& path, std::string_view text);

// "" if there is no such file.
Expected<std::string> read_if_there(const std::filesystem::path& path);

}  // namespace snipgate::review
