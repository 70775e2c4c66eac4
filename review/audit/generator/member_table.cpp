#include "review/audit/generator/member_table.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "review/audit/generator/toml_text.h"
#include "review/audit/tables/references.h"
#include "review/dotted_name.h"

namespace snipgate::review {
namespace {

using NameSet = std::set<std::string>;
using NameMap = std::map<std::string, std::string>;

constexpr std::string_view kHeading =
    "# Written by `snipgate policy tables`. Change the file in ../libraries/ instead.\nformat = "
    "1\n";

// These names are untrusted and go into a file, so anything but a dotted name is dropped.
void add_names(NameSet& into, const Names& names) {
  std::ranges::copy_if(names, std::inserter(into, into.end()), is_dotted_name);
}

void add_names(NameSet& into, const std::map<std::string, Names>& lists, const std::string& key) {
  if (const auto found = lists.find(key); found != lists.end()) {
    add_names(into, found->second);
  }
}

// Names that are only ever methods. `index` is not one: it is a list's method, but a DataFrame's
// property, which may be assigned any text.
NameSet certain_methods(const LibraryTable& table, const LibraryTables& loaded,
                        const std::vector<Crawl>& crawls) {
  NameSet methods;
  NameSet assignable;
  for (const Crawl& found : crawls) {
    add_names(methods, found.inventory.methods, table.name);
    for (const LibraryTable& other : loaded) {
      add_names(assignable, found.inventory.assignable, other.name);
    }
  }
  std::erase_if(methods, [&](const std::string& name) { return assignable.contains(name); });
  return methods;
}

// For each alias that lacks an entry of the same object, the member to inherit entries from.
Expected<NameMap> find_aliases(const LibraryTables& tables, const std::vector<Crawl>& crawls) {
  using EntrySet = std::set<const TableEntry*>;
  std::map<std::string, EntrySet> entries;
  for (const LibraryTable& table : tables) {
    for (const TableEntry& entry : table.entries) {
      for (const std::string& path : entry.members) {
        entries[path].insert(&entry);
      }
    }
  }
  std::map<std::string, NameSet> same_object;
  for (const Crawl& found : crawls) {
    for (const Names& paths : found.inventory.identical) {
      NameSet named;
      std::ranges::copy_if(paths, std::inserter(named, named.end()),
                           [&](const std::string& path) { return entries.contains(path); });
      for (const std::string& path : paths) {
        same_object[path].insert(named.begin(), named.end());
      }
    }
  }
  NameMap aliases;
  for (const auto& [path, named] : same_object) {
    EntrySet needed;
    for (const std::string& other : named) {
      needed.insert(entries[other].begin(), entries[other].end());
    }
    if (needed.empty() || entries[path] == needed) {
      continue;
    }
    const auto complete = std::ranges::find_if(
        named, [&](const std::string& other) { return entries[other] == needed; });
    if (complete == named.end()) {
      return bad_input(fmt::format("{} are one object; give one of them all the entries",
                                   fmt::join(named, " and ")));
    }
    aliases[path] = *complete;
  }
  return aliases;
}

// What the interpreters say of each of the module's members, by its name.
std::map<std::string, NameSet> values_by_member(const std::string& module, NameMap Inventory::*part,
                                                const std::vector<Crawl>& crawls) {
  std::map<std::string, NameSet> values;
  const std::string prefix = module + ".";
  for (const Crawl& found : crawls) {
    const NameMap& all = found.inventory.*part;
    for (auto it = all.lower_bound(prefix); it != all.end() && it->first.starts_with(prefix);
         ++it) {
      if (it->first.rfind('.') == module.size() && is_dotted_name(it->first) &&
          is_dotted_name(it->second)) {
        values[it->first.substr(prefix.size())].insert(it->second);
      }
    }
  }
  return values;
}

// A release may export a submodule's function under the submodule's name. Imports still reach the
// submodule, and a function has none of its members, so the name can stay a module's.
bool is_hidden_by_its_function(const std::string& path, const NameSet& kinds,
                               const NameSet& targets) {
  return kinds == NameSet{"functions", "modules"} && targets == NameSet{path};
}

Expected<std::string> module_text(const std::string& module, const NameMap& aliases,
                                  const NameSet& offered, const std::vector<Crawl>& crawls) {
  std::map<std::string, NameSet> targets = values_by_member(module, &Inventory::targets, crawls);
  NameMap modules;
  NameMap same;
  std::array<NameSet, kMemberKinds.size()> members;
  for (const auto& [name, kinds] : values_by_member(module, &Inventory::kinds, crawls)) {
    const std::string path = fmt::format("{}.{}", module, name);
    if (!kinds.contains("modules")) {
      std::size_t least = kMemberKinds.size() - 1;
      for (const std::string& kind : kinds) {
        least = std::min(least, rank_of_kind(kind));
      }
      members.at(least).insert(name);
    } else if (kinds.size() > 1 && !is_hidden_by_its_function(path, kinds, targets[name])) {
      return bad_input(path + " is a module in only some interpreters; add it to `omit`");
    } else if (targets[name].size() != 1) {
      return bad_input(fmt::format("{} is one of {}; add it to `omit`", path,
                                   fmt::join(targets[name], " and ")));
    } else if (offered.contains(*targets[name].begin())) {
      modules[name] = *targets[name].begin();
    }
    if (const auto alias = aliases.find(path); alias != aliases.end()) {
      same[name] = alias->second;
    }
  }
  std::string text =
      fmt::format("\n[modules.\"{}\"]\n{}", module, toml_mapping("modules", modules));
  for (std::size_t kind = kMemberKinds.size(); kind-- > 0;) {
    text += toml_words(kMemberKinds.at(kind), members.at(kind));
  }
  return text + toml_mapping("same", same);
}

}  // namespace

Expected<std::string> members_text(const LibraryTable& table, const LibraryTables& loaded,
                                   const std::vector<Crawl>& crawls) {
  const auto aliases = find_aliases(loaded, crawls);
  if (!aliases) {
    return tl::unexpected(aliases.error());
  }
  const NameSet modules(table.modules.begin(), table.modules.end());
  // The crawl may have covered more modules than are loaded with this table.
  NameSet offered;
  for (const LibraryTable& other : loaded) {
    offered.insert(other.modules.begin(), other.modules.end());
  }
  NameSet standard;
  for (const Crawl& found : crawls) {
    add_names(standard, modules.contains("builtins") ? found.inventory.module_names : Names());
  }
  std::string text = std::string(kHeading) +
                     toml_words("methods", certain_methods(table, loaded, crawls)) +
                     toml_words("module_names", standard);
  for (const std::string& module : modules) {
    if (std::ranges::none_of(crawls,
                             [&](const Crawl& found) { return found.modules.contains(module); })) {
      return bad_input(fmt::format("{}: no interpreter has {}", table.path, module));
    }
    auto section = module_text(module, *aliases, offered, crawls);
    if (!section) {
      return section;
    }
    text += *section;
  }
  return text;
}

std::string matched_text(const LibraryTable& table, const std::vector<Crawl>& crawls) {
  NameSet matched;
  for (const Reference& reference : references_in(table)) {
    // One spelling is enough, and keeps the file short.
    const auto match = std::ranges::find_if(reference.spellings, [&](const std::string& it) {
      return it.find_first_of("\"\\ \n") == std::string::npos &&
             std::ranges::any_of(crawls,
                                 [&](const Crawl& found) { return found.matched.contains(it); });
    });
    if (match != reference.spellings.end()) {
      matched.insert(*match);
    }
  }
  return std::string(kHeading) + toml_words("matched", matched);
}

}  // namespace snipgate::review
