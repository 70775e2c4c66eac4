#include "review/diff/table_facts.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <iomanip>
#include <sstream>

#include "analyzer/policy/catalog.h"
#include "analyzer/policy/policy_file.h"
#include "analyzer/policy/toml_section.h"
#include "base/contains.h"

namespace snipgate::diff {
namespace {

constexpr std::size_t kLargestTableMib = 16;

// These keys change no verdict, or only choose built-in tables, which are compared separately. Any
// other key counts.
constexpr auto kIgnoredKeys = std::to_array<std::string_view>(
    {"format", "modules", "only", "audit", "usual_names", "instead", "known_modules",
     "module_names", "optional", "brings", "comes_with"});
constexpr auto kEntryKindKeys =
    std::to_array<std::string_view>({"members", "attributes", "keywords"});
constexpr auto kLimitKeys = std::to_array<std::string_view>({"needs", "arguments", "frame"});
// These keys limit where the rest of an entry applies.
constexpr auto kConditionKeys = std::to_array<std::string_view>(
    {"not_on", "harmless_when", "only_as_keyword", "class_use", "class_method"});
// For these keys, the first entry that has one wins.
constexpr auto kRankedKeys = std::to_array<std::string_view>({"returns", "gives", "settings"});

// One spelling for a value, whatever its layout and the order of its lists.
std::string canonical(const toml::node& node) {
  std::set<std::string> parts;
  if (const toml::table* table = node.as_table()) {
    for (const auto& [key, value] : *table) {
      parts.insert(fmt::format("{} = {}", key.str(), canonical(value)));
    }
    return fmt::format("{{ {} }}", fmt::join(parts, ", "));
  }
  if (const toml::array* array = node.as_array()) {
    for (const toml::node& element : *array) {
      parts.insert(canonical(element));
    }
    return fmt::format("[{}]", fmt::join(parts, ", "));
  }
  if (const auto* text = node.as_string()) {
    return double_quoted(text->get());
  }
  if (const auto* flag = node.as_boolean()) {
    return flag->get() ? "true" : "false";
  }
  return std::to_string(node.value_or<std::int64_t>(0));
}

// The elements of a list, or the words of a text.
std::vector<std::string> names_under(const toml::node* node) {
  std::vector<std::string> names;
  if (node != nullptr && node->is_array()) {
    for (const toml::node& element : *node->as_array()) {
      names.push_back(element.is_string() ? element.as_string()->get() : canonical(element));
    }
  } else if (node != nullptr && node->is_string()) {
    std::istringstream words(node->as_string()->get());
    names.assign(std::istream_iterator<std::string>(words), {});
  } else if (node != nullptr) {
    names.push_back(canonical(*node));
  }
  return names;
}

void add_clauses(const toml::table& entry, Clauses& clauses) {
  std::string condition;
  for (const std::string_view key : kConditionKeys) {
    if (const toml::node* value = entry.get(key)) {
      condition += fmt::format(" with {} = {}", key, canonical(*value));
    }
  }
  for (const auto& [name, value] : entry) {
    const std::string_view key = name.str();
    if (key == "hint" || contains(kEntryKindKeys, key) || canonical(value) == "false" ||
        (contains(kConditionKeys, key) && key != "class_use")) {
      continue;
    }
    if (!contains(kLimitKeys, key)) {
      const auto rank = std::ranges::count_if(
          clauses.assumptions, [key](const std::string& it) { return it.starts_with(key); });
      const bool is_later = rank > 0 && contains(kRankedKeys, key);
      clauses.assumptions.insert(fmt::format("{} = {}{}{}", key, canonical(value), condition,
                                             is_later ? fmt::format(" after {} more", rank) : ""));
    } else if (const toml::array* list = value.as_array()) {
      for (const toml::node& element : *list) {
        clauses.limits.insert(fmt::format("{} {}{}", key, canonical(element), condition));
      }
    } else {
      clauses.limits.insert(std::string(key) + condition);
    }
  }
}

void add_entry(const toml::table& entry, TableFacts& facts) {
  for (std::size_t kind = 0; kind < kEntryKindKeys.size(); ++kind) {
    for (const std::string& name : names_under(entry.get(kEntryKindKeys.at(kind)))) {
      add_clauses(entry, facts.entries[{static_cast<EntryKind>(kind), name}]);
    }
  }
}

void add_module(const toml::table& module, std::map<std::string, std::string>& members) {
  for (const auto& [key, value] : module) {
    if (const toml::table* pairs = value.as_table()) {
      for (const auto& [name, target] : *pairs) {
        members[std::string(name.str())] += fmt::format("{} {};", key.str(), canonical(target));
      }
    } else {
      for (const std::string& name : names_under(&value)) {
        members[name] += fmt::format("{};", key.str());
      }
    }
  }
}

// The loader has found the file to be a valid table.
void add_file(const toml::table& file, TableFacts& facts) {
  for (const auto& [key, value] : file) {
    if (key == "entry" && value.is_array_of_tables()) {
      for (const toml::node& entry : *value.as_array()) {
        add_entry(*entry.as_table(), facts);
      }
    } else if (key == "modules" && value.is_table()) {
      for (const auto& [name, module] : *value.as_table()) {
        if (const toml::table* members = module.as_table()) {
          add_module(*members, facts.modules[std::string(name.str())]);
        }
      }
    } else if (!contains(kIgnoredKeys, key.str())) {
      for (std::string& name : names_under(&value)) {
        facts.lists[std::string(key.str())].insert(std::move(name));
      }
    }
  }
}

}  // namespace

std::string double_quoted(std::string_view text) {
  return (std::ostringstream() << std::quoted(text)).str();
}

tl::expected<TableFacts, std::string> facts_in_folders(const std::vector<std::string>& folders) {
  // In the loader's order.
  std::set<std::string> paths;
  for (const std::filesystem::path folder : folders) {
    for (const char* part : {"libraries", "members"}) {
      std::error_code error;
      for (const auto& file : std::filesystem::directory_iterator(folder / part, error)) {
        if (file.path().extension() == ".toml") {
          paths.insert(file.path().string());
        }
      }
      if (error) {
        return tl::make_unexpected(fmt::format("cannot read the tables in {}: {}",
                                               (folder / part).string(), error.message()));
      }
    }
  }
  TableFacts facts;
  for (const std::string& path : paths) {
    const auto text = read_toml(path, "table", kLargestTableMib);
    if (!text) {
      return tl::make_unexpected(text.error());
    }
    const TomlFile file(path, *text);
    if (const std::optional<std::string>& error = file.error()) {
      return tl::make_unexpected(*error);
    }
    add_file(file.root(), facts);
  }
  return facts;
}

const TableFacts& built_in_facts(std::string_view table) {
  thread_local std::map<std::string, TableFacts> tables;
  const auto [slot, is_new] = tables.try_emplace(std::string(table));
  for (const auto& [path, content] : is_new ? policy_files() : std::span<const DataFile>()) {
    if (path == fmt::format("libraries/{}.toml", table)) {
      add_file(TomlFile(path, content).root(), slot->second);
    } else if (path == fmt::format("members/{}.toml", table)) {
      for (std::string& name : names_under(TomlFile(path, content).root().get("methods"))) {
        slot->second.lists["methods"].insert(std::move(name));
      }
    }
  }
  return slot->second;
}

std::string TableFacts::spelling() const {
  std::string text;
  for (const auto& [name, clauses] : entries) {
    text += fmt::format("{} {}: {}; {}\n", static_cast<int>(name.first), name.second,
                        fmt::join(clauses.limits, ", "), fmt::join(clauses.assumptions, ", "));
  }
  for (const auto& [module, members] : modules) {
    for (const auto& [name, description] : members) {
      text += fmt::format("{}.{}: {}\n", module, name, description);
    }
  }
  for (const auto& [key, names] : lists) {
    text += fmt::format("{}: {}\n", key, fmt::join(names, " "));
  }
  return text;
}

}  // namespace snipgate::diff
