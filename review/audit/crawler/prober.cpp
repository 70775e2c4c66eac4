#include "review/audit/crawler/prober.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "analyzer/engine/check.h"
#include "analyzer/policy/dotted_path.h"
#include "base/contains.h"
#include "review/members.h"
#include "rules/registry.h"

namespace snipgate::review {
namespace {

constexpr std::string_view kBuiltins = "builtins";
// A variable of unknown type.
constexpr std::string_view kUnknown = "unknown";
constexpr std::size_t kLinesAtOnce = 200;
constexpr std::size_t kLargestProbe = std::size_t{1} << 20U;
// These mean that the probe could not be read, and say nothing about its path. Such a path counts
// as reachable, since `getattr` takes names that are not identifiers.
constexpr std::array<std::string_view, 6> kUnreadable = {"source-encoding", "source-size",
                                                         "deep-nesting",    "syntax-error",
                                                         "newer-syntax",    "analysis-limit"};

bool has_rules(const Entries& entries) {
  return std::ranges::any_of(entries, [](const Entry* entry) { return !entry->arguments.empty(); });
}

Names denied_paths(const Policy& policy) {
  Names denied = policy.denied_imports;
  denied.insert(denied.end(), policy.denied_members.begin(), policy.denied_members.end());
  return denied;
}

}  // namespace

bool opens_module(const Policy& policy, std::string_view module) {
  return module == kBuiltins || policy.leads_to_permitted(module) ||
         std::ranges::any_of(policy.allowed_members,
                             [module](const std::string& path) { return covers(module, path); });
}

bool opens(const Policy& policy, const LibraryTable& table) {
  return std::ranges::any_of(
      table.modules, [&](const std::string& module) { return opens_module(policy, module); });
}

Expected<LibraryTables> tables_of_policy(const Policy& policy) {
  auto tables = built_in_tables(policy.catalog->built_in_names());
  for (const std::string& folder : policy.table_folders) {
    auto own = tables.and_then([&](auto&) { return tables_in(folder, Generated::kRead); });
    if (!own) {
      return own;
    }
    std::copy_if(
        own->begin(), own->end(), std::back_inserter(*tables), [&](const LibraryTable& it) {
          return it.modules.empty() || policy.catalog->module(it.modules.front()) != nullptr ||
                 opens(policy, it);
        });
  }
  return tables;
}

// Size limits, text patterns and quality rules are relaxed, because they keep nothing out of reach.
Prober::Prober(Policy policy) : policy_(std::move(policy)) {
  policy_.max_bytes = policy_.max_characters = policy_.max_lines = kLargestProbe;
  policy_.max_nesting = SourceOptions().max_nesting;
  policy_.literal_caps = policy_.input_required = false;
  policy_.df = ResultUse::kOptional;
  policy_.denied_texts.clear();
}

// Puts the path in a list, so that the snippet keeps its value. A leading `[` is part of the
// expression.
std::string Prober::line_for(std::string_view path, std::size_t number) const {
  const std::size_t opened = std::min(path.find_first_not_of('['), path.size());
  std::string rest(path.substr(opened));
  RE2::GlobalReplace(&rest, R"(\[\])", "[0]");
  const auto spelt = [&](std::string_view root, std::size_t replaced) {
    return fmt::format("kept = [{}{}{}]", path.substr(0, opened), root, rest.substr(replaced));
  };
  if (rest.starts_with('<')) {
    return spelt(kUnknown, rest.find('>') + 1);
  }
  if (rest.starts_with(path_to(kBuiltins, ""))) {
    return spelt("", kBuiltins.size() + 1);
  }
  // The longest part before the last name that is a module with a table, or allowed by name.
  std::string_view module = std::string_view(rest).substr(0, rest.find_first_of("([]"));
  module = module.substr(0, module.rfind('.'));
  const Names& allowed = policy_.allowed_imports;
  while (module != root_of(module) && policy_.catalog->module(module) == nullptr &&
         !contains(allowed, module)) {
    module = parent_of(module);
  }
  const std::string alias = fmt::format("module{}", number);
  return fmt::format("import {} as {}; {}", module, alias, spelt(alias, module.size()));
}

std::vector<Prober::ProbeResult> Prober::probe(std::span<const std::string> paths) const {
  std::vector<ProbeResult> results(paths.size());
  if (paths.size() <= kLinesAtOnce) {
    std::string source;
    for (std::size_t index = 0; index < paths.size(); ++index) {
      source += line_for(paths[index], index) + "\n";
    }
    const auto found = check(source, policy_, all_rules(), {{std::string(kUnknown)}}).findings;
    if (std::ranges::none_of(found,
                             [](const Finding& it) { return contains(kUnreadable, it.rule); })) {
      for (const Finding& finding : found) {
        if (finding.is_warning()) {
          continue;
        }
        ProbeResult& result = results[std::min<std::size_t>(finding.line, paths.size()) - 1];
        result.access = std::max(
            result.access, finding.rule == "unchecked-call" ? Access::kCallOnly : Access::kRefused);
        ++result.findings;
      }
      return results;
    }
    if (paths.size() == 1) {
      return results;
    }
  }
  results = probe(paths.first(paths.size() / 2));
  const std::vector<ProbeResult> later = probe(paths.subspan(paths.size() / 2));
  results.insert(results.end(), later.begin(), later.end());
  return results;
}

// A rule for a dotted path does not hold once its owner has been through a list.
Prober::Access Prober::best_access(std::string_view path) const {
  const Access direct = probe(std::string(path)).access;
  const std::size_t dot = path.rfind('.');
  if (direct == Access::kFree || dot == std::string_view::npos) {
    return direct;
  }
  return std::min(direct,
                  probe(fmt::format("[{}][0]{}", path.substr(0, dot), path.substr(dot))).access);
}

bool Prober::can_hold(std::string_view path) const { return best_access(path) == Access::kFree; }

bool Prober::can_call(std::string_view path) const { return best_access(path) != Access::kRefused; }

bool Prober::refuses_argument(std::string_view path, std::string_view parameter,
                              std::string_view constant) const {
  return probe(fmt::format("{}({}={})", path, parameter, constant)).findings >
         probe(fmt::format("{}({}=None)", path, parameter)).findings;
}

Entries Prober::entries_at(std::string_view path) const {
  const Catalog& catalog = *policy_.catalog;
  Entries entries = entries_of_member(catalog, path);
  if (catalog.module(parent_of(path)) == nullptr) {
    // A sample counts as coming from its class's package.
    const std::string_view origin = path.substr(path.starts_with('<') ? 1 : 0);
    for (const Entry* entry : catalog.attribute_entries(last_name(path))) {
      if (!any_covers(entry->not_on, origin)) {
        entries.push_back(entry);
      }
    }
  }
  return entries;
}

void Prober::classify_members(const LibraryTable& table, Reach& reach) const {
  Names offered;
  for (const auto& [path, kind] : table.listed) {
    if (kind == "modules") {
      continue;
    }
    const Entries entries = entries_of_member(*policy_.catalog, path);
    if (has_rules(entries)) {
      reach.with_argument_rules.push_back(path);
    }
    if (opens_module(policy_, parent_of(path))) {
      offered.push_back(path);
    } else {
      // The checker would only say that the module is not imported.
      const bool restricted = must_be_called(entries) || any_covers(reach.denied, path) ||
                              std::ranges::any_of(entries, [this](const Entry* entry) {
                                return policy_.lacks(entry->needs).has_value();
                              });
      (restricted ? reach.restricted : reach.harmless).push_back(path);
    }
  }
  const std::vector<ProbeResult> results = probe(offered);
  for (std::size_t index = 0; index < offered.size(); ++index) {
    const std::string& path = offered[index];
    const Access access = results[index].access;
    const bool withheld =
        !entries_of_member(*policy_.catalog, path).empty() || any_covers(reach.denied, path);
    if (access != Access::kFree && withheld) {
      reach.restricted.push_back(path);
    }
    if (access != Access::kRefused || probe(path + ".attribute").access == Access::kFree) {
      reach.roots.push_back(path);
    }
  }
  reach.omitted.insert(reach.omitted.end(), table.omit.begin(), table.omit.end());
  for (const TableEntry& entry : table.entries) {
    // Members of classes.
    for (const std::string& path : entry.members) {
      if (!table.listed.contains(path) && opens_module(policy_, root_of(path)) &&
          probe(path).access != Access::kFree) {
        reach.restricted.push_back(path);
      }
    }
  }
}

void Prober::classify_attributes(const LibraryTable& table, Reach& reach) const {
  for (const TableEntry& written : table.entries) {
    for (const std::string& name : written.attributes) {
      const Entries& entries = policy_.catalog->attribute_entries(name);
      if (has_rules(entries)) {
        reach.with_argument_rules.push_back(name);
      }
      const Access access = probe("<>." + name).access;
      if (access == Access::kFree) {
        continue;
      }
      const bool passable =
          access == Access::kCallOnly || probe("<>." + name + ".attribute").access == Access::kFree;
      Names& exceptions = (passable ? reach.call_only : reach.closed)[name] = {};
      for (const Entry* entry : entries) {
        exceptions.insert(exceptions.end(), entry->not_on.begin(), entry->not_on.end());
      }
    }
  }
}

Reach Prober::reach(const LibraryTables& tables) const {
  Reach reach{.denied = denied_paths(policy_)};
  for (const LibraryTable& table : tables) {
    classify_members(table, reach);
    classify_attributes(table, reach);
    reach.system_modules.insert(reach.system_modules.end(), table.system_modules.begin(),
                                table.system_modules.end());
  }
  reach.restricted.insert(reach.restricted.end(), reach.denied.begin(), reach.denied.end());
  for (const std::string& name : policy_.denied_attributes) {
    reach.closed[name] = {};
  }
  for (const std::string& module : policy_.allowed_imports) {
    if (policy_.permits(module) && policy_.unreviewed_root(module) == module) {
      reach.untabled.push_back(module);
    }
  }
  for (const std::string& path : policy_.allowed_members) {
    if (can_call(path)) {
      reach.roots.push_back(path);
    }
  }
  return reach;
}

}  // namespace snipgate::review
