#include "review/audit/member_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "review/audit/claims.h"
#include "review/audit/toml_text.h"

namespace snipgate::review {
namespace {

using NameSet = std::set<std::string>;
using NameMap = std::map<std::string, std::string>;

constexpr std::array<std::string_view, 3> kKinds = {"values", "functions", "classes"};
constexpr std::string_view kHeading =
    "# Written by `snipgate policy tables`. Change the file in ../libraries/ instead.\nformat = "
    "1\n";

// Names come from the sandbox, and go into a file.
void add_names(NameSet& into, const Names& names) {
  std::copy_if(names.begin(), names.end(), std::inserter(into, into.end()), is_dotted_name);
}

void add_names(NameSet& into, const std::map<std::string, Names>& lists, const std::string& key) {
  if (const auto found = lists.find(key); found != lists.end()) {
    add_names(into, found->second);
  }
}

// `index` is a list's method and a frame's property: it may be assigned, and may hold text.
NameSet certain_methods(const LibraryTable& table, const LibraryTables& beside,
                        const std::vector<Crawl>& crawls) {
  NameSet methods;
  NameSet assignable;
  for (const Crawl& found : crawls) {
    add_names(methods, found.survey.methods, table.name);
    for (const LibraryTable& other : beside) {
      add_names(assignable, found.survey.assignable, other.name);
    }
  }
  std::erase_if(methods, [&](const std::string& name) { return assignable.contains(name); });
  return methods;
}

// For each member that lacks an entry of an identical one, the member to inherit from.
tl::expected<NameMap, Failure> find_aliases(const LibraryTables& tables,
                                            const std::vector<Crawl>& crawls) {
  using EntrySet = std::set<const WrittenEntry*>;
  std::map<std::string, EntrySet> entries;
  for (const LibraryTable& table : tables) {
    for (const WrittenEntry& entry : table.entries) {
      for (const std::string& path : entry.members) {
        entries[path].insert(&entry);
      }
    }
  }
  std::map<std::string, NameSet> twins;
  for (const Crawl& found : crawls) {
    for (const Names& paths : found.survey.identical) {
      NameSet named;
      std::copy_if(paths.begin(), paths.end(), std::inserter(named, named.end()),
                   [&](const std::string& path) { return entries.contains(path); });
      for (const std::string& path : paths) {
        twins[path].insert(named.begin(), named.end());
      }
    }
  }
  NameMap aliases;
  for (const auto& [path, named] : twins) {
    EntrySet due;
    for (const std::string& twin : named) {
      due.insert(entries[twin].begin(), entries[twin].end());
    }
    if (due.empty() || entries[path] == due) {
      continue;
    }
    const auto complete = std::find_if(
        named.begin(), named.end(), [&](const std::string& twin) { return entries[twin] == due; });
    if (complete == named.end()) {
      return bad_input(fmt::format("{} are one object; give one of them all the entries",
                                   fmt::join(named, " and ")));
    }
    aliases[path] = *complete;
  }
  return aliases;
}

// What the interpreters say of each of the module's members, by its name.
std::map<std::string, NameSet> said_of(const std::string& module, NameMap Survey::*part,
                                       const std::vector<Crawl>& crawls) {
  std::map<std::string, NameSet> said;
  const std::string prefix = module + ".";
  for (const Crawl& found : crawls) {
    const NameMap& all = found.survey.*part;
    for (auto it = all.lower_bound(prefix); it != all.end() && it->first.starts_with(prefix);
         ++it) {
      if (it->first.rfind('.') == module.size() && is_dotted_name(it->first) &&
          is_dotted_name(it->second)) {
        said[it->first.substr(prefix.size())].insert(it->second);
      }
    }
  }
  return said;
}

tl::expected<std::string, Failure> module_text(const std::string& module, const NameMap& aliases,
                                               const NameSet& offered,
                                               const std::vector<Crawl>& crawls) {
  std::map<std::string, NameSet> targets = said_of(module, &Survey::targets, crawls);
  NameMap modules;
  NameMap same;
  std::array<NameSet, kKinds.size()> members;
  for (const auto& [name, kinds] : said_of(module, &Survey::kinds, crawls)) {
    const std::string path = fmt::format("{}.{}", module, name);
    if (!kinds.contains("modules")) {
      std::size_t least = kKinds.size() - 1;
      for (const std::string& kind : kinds) {
        least = std::min(least, promise_of(kind));
      }
      members.at(least).insert(name);
    } else if (kinds.size() > 1) {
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
  for (std::size_t kind = kKinds.size(); kind-- > 0;) {
    text += toml_words(kKinds.at(kind), members.at(kind));
  }
  return text + toml_mapping("same", same);
}

}  // namespace

std::size_t promise_of(std::string_view kind) {
  return (std::find(kKinds.begin(), kKinds.end(), kind) - kKinds.begin()) % kKinds.size();
}

tl::expected<std::string, Failure> members_text(const LibraryTable& table,
                                                const LibraryTables& beside,
                                                const std::vector<Crawl>& crawls) {
  const auto aliases = find_aliases(beside, crawls);
  if (!aliases) {
    return tl::unexpected(aliases.error());
  }
  const NameSet modules(table.modules.begin(), table.modules.end());
  // The crawl may have had more on offer than is in play with this table.
  NameSet offered;
  for (const LibraryTable& other : beside) {
    offered.insert(other.modules.begin(), other.modules.end());
  }
  NameSet standard;
  for (const Crawl& found : crawls) {
    add_names(standard, modules.contains("builtins") ? found.survey.module_names : Names());
  }
  std::string text = std::string(kHeading) +
                     toml_words("methods", certain_methods(table, beside, crawls)) +
                     toml_words("module_names", standard);
  for (const std::string& module : modules) {
    if (std::none_of(crawls.begin(), crawls.end(),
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
  for (const Claim& claim : claims_of(table)) {
    // One spelling is enough, and keeps the file short.
    const auto met =
        std::find_if(claim.spellings.begin(), claim.spellings.end(), [&](const std::string& it) {
          return it.find_first_of("\"\\ \n") == std::string::npos &&
                 std::any_of(crawls.begin(), crawls.end(),
                             [&](const Crawl& found) { return found.matched.contains(it); });
        });
    if (met != claim.spellings.end()) {
      matched.insert(*met);
    }
  }
  return std::string(kHeading) + toml_words("matched", matched);
}

}  // namespace snipgate::review
