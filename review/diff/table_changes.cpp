// Compares API tables: which built-in ones are loaded, and what the user's own say.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

#include "analyzer/policy/dotted_path.h"
#include "base/contains.h"
#include "review/diff/key_comparison.h"
#include "review/diff/probes.h"

namespace snipgate::diff {
namespace {

constexpr std::size_t kMostProbedNames = 40;

template <typename Map>
const typename Map::mapped_type& value_in(const Map& map, const typename Map::key_type& key) {
  static const typename Map::mapped_type kNone;
  const auto found = map.find(key);
  return found == map.end() ? kNone : found->second;
}

void mix_if(bool goes_both_ways, Change& change) {
  change.direction = goes_both_ways ? Direction::kMixed : change.direction;
}

// Whether `more` has an import or a capability that `less` lacks, which explains an extra table.
bool opens_more(const Policy& more, const Policy& less) {
  return !only_in(more.capabilities, less.capabilities).empty() ||
         std::ranges::any_of(more.allowed_imports, [&](const std::string& it) {
           return more.permits(it) && !less.permits(it);
         });
}

// A table's entries on attributes apply to every value, so losing the table loosens the policy. A
// table also tells the analysis what is harmless, so losing it alone may tighten the policy too.
void compare_built_in_tables(const KeyValues& it) {
  const std::vector<std::string_view> kept = it.wide.catalog->built_in_names();
  for (const std::string_view table : it.narrow.catalog->built_in_names()) {
    if (contains(kept, table)) {
      continue;
    }
    Probes probes;
    for (const auto& [name, clauses] : built_in_facts(table).entries) {
      if (name.first != EntryKind::kMember && !clauses.limits.empty()) {
        append(probes, using_entry(it.narrow, name.first, name.second));
      }
    }
    const std::string methods = "methods";
    for (const std::string& method : value_in(built_in_facts(table).lists, methods)) {
      if (probes.size() < kMostProbedNames && !it.wide.catalog->is_method(method)) {
        append(probes, using_attribute(it.narrow, method));
      }
    }
    Change& change = it.add(
        std::string(table),
        fmt::format("the built-in table `{}` no longer applies, nor its rules on attributes; a "
                    "library that is denied, not dropped, keeps them",
                    table),
        fmt::format("the built-in table `{}` now applies, with its rules on attributes", table),
        Affects::kCheck, {}, std::move(probes));
    mix_if(!opens_more(it.narrow, it.wide), change);
  }
}

Change& add_names(const KeyValues& it, const std::string& subject, std::string_view gained,
                  std::string_view lost, const std::vector<std::string>& names) {
  const std::string list = fmt::to_string(fmt::join(names, ", "));
  return it.add(subject, fmt::format("`{}` {}: {}", subject, gained, list),
                fmt::format("`{}` {}: {}", subject, lost, list), Affects::kCheck);
}

// Whether the member is allowed without the table. Listing it may then refuse more, such as what
// lies below it.
bool is_open_anyway(const KeyValues& it, const std::string& path) {
  const auto opens = [&path](const Policy& policy) {
    return !policy.unreviewed_root(path).empty() ||
           std::ranges::any_of(policy.allowed_imports, [&path](const std::string& allowed) {
             return covers(path, allowed);
           });
  };
  return root_of(path) == "builtins" || opens(it.wide) || opens(it.narrow);
}

void compare_module(const KeyValues& it, const std::string& module,
                    const std::map<std::string, std::string>& members) {
  const auto& others = value_in(it.narrow_tables.modules, module);
  const bool is_new = it.narrow.catalog->module(module) == nullptr;
  std::vector<std::string> listed;
  std::vector<std::string> altered;
  for (const auto& [name, description] : members) {
    if (const auto other = others.find(name); other == others.end()) {
      listed.push_back(name);
    } else if (other->second != description) {
      altered.push_back(name);
    }
  }
  const auto add_probes = [&](Change& change, const std::vector<std::string>& names) {
    for (std::size_t at = 0; at < names.size(); ++at) {
      const std::string path = path_to(module, names[at]);
      mix_if(is_open_anyway(it, path), change);
      append(change.probes, at < kMostProbedNames ? using_member(it.wide, path) : Probes());
    }
    append(change.probes, using_member(it.wide, path_to(module, "not_in_the_table")));
  };
  if (is_new) {
    Change& change = it.add(module, fmt::format("`{}` now has a table", module),
                            fmt::format("`{}` no longer has a table", module), Affects::kCheck);
    mix_if(it.narrow.leads_to_permitted(module), change);
    add_probes(change, listed);
  } else if (!listed.empty()) {
    add_probes(add_names(it, module, "now lists", "no longer lists", listed), listed);
  }
  if (!altered.empty()) {
    Change& change = add_names(it, module, "describes anew", "describes anew", altered);
    change.direction = Direction::kMixed;
    add_probes(change, altered);
  }
}

bool is_within_reach(const KeyValues& it, std::string_view module) {
  return root_of(module) == "builtins" || it.wide.leads_to_permitted(module) ||
         it.narrow.leads_to_permitted(module);
}

// A required capability can also allow more: it gives a run a workspace if `members.allow` names
// the member, and makes a call count as reading an input.
bool limits_can_allow(const Policy& policy, EntryKind kind, const std::string& name) {
  return policy.input_required ||
         (kind == EntryKind::kMember ? policy.waives_member(name) : policy.waives_attribute(name));
}

void compare_entry(const KeyValues& it, EntryKind kind, const std::string& name,
                   const Clauses& narrow) {
  const std::pair key(kind, name);
  const Clauses& wide = value_in(it.wide_tables.entries, key);
  const std::string subject = kind == EntryKind::kMember      ? name
                              : kind == EntryKind::kAttribute ? "." + name
                                                              : name + "=";
  const auto add = [&](const std::vector<std::string>& clauses, bool goes_both_ways) {
    if (!clauses.empty()) {
      Change& change = add_names(it, subject, "loses", "gains", clauses);
      change.probes = using_entry(it.narrow, kind, name);
      mix_if(goes_both_ways, change);
    }
  };
  std::vector<std::string> limits = only_in(narrow.limits, wide.limits);
  // The bare fact that a name has an entry makes a keyword of that name count as an attribute.
  if (narrow.limits.empty() && narrow.assumptions.empty() &&
      !it.wide_tables.entries.contains({kind, name})) {
    limits.emplace_back("an entry");
  }
  add(limits, limits_can_allow(it.wide, kind, name) || limits_can_allow(it.narrow, kind, name));
  add(only_in(narrow.assumptions, wide.assumptions), true);
}

void compare_list(const KeyValues& it, const std::string& key,
                  const std::set<std::string>& narrow) {
  const std::set<std::string>& wide = value_in(it.wide_tables.lists, key);
  std::vector<std::string> names;
  std::set_difference(narrow.begin(), narrow.end(), wide.begin(), wide.end(),
                      std::back_inserter(names));
  if (names.empty()) {
    return;
  }
  Change& change = add_names(it, key, "loses", "gains", names);
  mix_if(key != "omit" && key != "system_modules", change);
  names.resize(std::min(names.size(), kMostProbedNames));
  for (const std::string& name : names) {
    if (key == "methods") {
      append(change.probes, using_attribute(it.wide, name));
    }
    for (const std::string& root : it.wide.allowed_imports) {
      if (key == "system_modules" && it.wide.unreviewed_root(root) == root) {
        append(change.probes, using_member(it.wide, path_to(root, name)));
      }
    }
  }
}

}  // namespace

void compare_tables(const KeyValues& it) {
  compare_built_in_tables(it);
  for (const auto& [module, members] : it.wide_tables.modules) {
    if (is_within_reach(it, module)) {
      compare_module(it, module, members);
    }
  }
  for (const auto& [name, clauses] : it.narrow_tables.entries) {
    compare_entry(it, name.first, name.second, clauses);
  }
  for (const auto& [key, names] : it.narrow_tables.lists) {
    compare_list(it, key, names);
  }
}

}  // namespace snipgate::diff
