// What API tables say, in a form that can be compared. See policies/README.md for their format.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <tl/expected.hpp>
#include <utility>
#include <vector>

namespace snipgate::diff {

// What an entry is about.
enum class EntryKind : std::uint8_t { kMember, kAttribute, kKeyword };

// All the entries on one name, without their hints.
struct Clauses {
  // What can only refuse: needs, argument rules, `frame`.
  std::set<std::string> limits;
  // The other keys, on which the analysis may also rely to allow a snippet.
  std::set<std::string> assumptions;
};

struct TableFacts {
  std::map<std::pair<EntryKind, std::string>, Clauses> entries;
  // For each module, what is said of each of its members.
  std::map<std::string, std::map<std::string, std::string>> modules;
  // The names under each other key that can change a verdict.
  std::map<std::string, std::set<std::string>> lists;

  // Equal for tables with the same meaning.
  std::string spelling() const;
};

// In double quotes, with `"` and `\` escaped.
std::string double_quoted(std::string_view text);

// The tables in a policy's `libraries.tables`.
tl::expected<TableFacts, std::string> facts_in_folders(const std::vector<std::string>& folders);

// The entries and lists of a built-in table, without its modules.
const TableFacts& built_in_facts(std::string_view table);

}  // namespace snipgate::diff
