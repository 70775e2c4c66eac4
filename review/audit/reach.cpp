#include "review/audit/reach.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "analyzer/engine/check.h"
#include "analyzer/policy/dotted_path.h"
#include "rules/registry.h"

namespace snipgate::review {
namespace {

constexpr std::string_view kBuiltins = "builtins";
// A variable of unknown type.
constexpr std::string_view kUnknown = "unknown";
constexpr std::size_t kLinesAtOnce = 200;
constexpr std::size_t kRoomySource = std::size_t{1} << 20U;
// These say that the probe was not understood, and nothing of its path. `getattr` may still reach
// a name that is no identifier, so the path counts as open.
constexpr std::array<std::string_view, 6> kNoAnswer = {"source-encoding", "source-size",
                                                       "deep-nesting",    "syntax-error",
                                                       "newer-syntax",    "analysis-limit"};

bool is_no_answer(const Finding& finding) {
  return std::find(kNoAnswer.begin(), kNoAnswer.end(), finding.rule) != kNoAnswer.end();
}

bool has_rules(const Entries& entries) {
  return std::any_of(entries.begin(), entries.end(),
                     [](const Entry* entry) { return !entry->arguments.empty(); });
}

Names denied_paths(const Policy& policy) {
  Names denied = policy.denied_imports;
  denied.insert(denied.end(), policy.denied_members.begin(), policy.denied_members.end());
  return denied;
}

std::string_view owner_of(std::string_view path) { return path.substr(0, path.rfind('.')); }

// With those of the member that it is identical to.
Entries entries_of_member(const Catalog& catalog, std::string_view path) {
  Entries entries = catalog.member_entries(path);
  if (const Module* module = catalog.module(owner_of(path))) {
    const auto member = module->members.find(path.substr(path.rfind('.') + 1));
    if (member != module->members.end() && !member->second.same.empty()) {
      const Entries& same = catalog.member_entries(member->second.same);
      entries.insert(entries.end(), same.begin(), same.end());
    }
  }
  return entries;
}

}  // namespace

bool opens_module(const Policy& policy, std::string_view module) {
  return module == kBuiltins || policy.leads_to_permitted(module) ||
         std::any_of(policy.allowed_members.begin(), policy.allowed_members.end(),
                     [module](const std::string& path) { return covers(module, path); });
}

bool opens(const Policy& policy, const LibraryTable& table) {
  return std::any_of(table.modules.begin(), table.modules.end(),
                     [&](const std::string& module) { return opens_module(policy, module); });
}

// What a snippet could get round, or what is about its quality, keeps nothing out of reach.
Prober::Prober(Policy policy) : policy_(std::move(policy)) {
  policy_.max_bytes = policy_.max_characters = policy_.max_lines = kRoomySource;
  policy_.max_nesting = ReadOptions().max_nesting;
  policy_.literal_caps = policy_.input_required = false;
  policy_.df = ResultUse::kOptional;
  policy_.denied_texts.clear();
}

// The path is spelt in a list, which keeps its value. A leading `[` is part of the expression.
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
  std::string_view module = owner_of(std::string_view(rest).substr(0, rest.find_first_of("([]")));
  const Names& allowed = policy_.allowed_imports;
  while (module != root_of(module) && policy_.catalog->module(module) == nullptr &&
         std::find(allowed.begin(), allowed.end(), module) == allowed.end()) {
    module = owner_of(module);
  }
  const std::string alias = fmt::format("module{}", number);
  return fmt::format("import {} as {}; {}", module, alias, spelt(alias, module.size()));
}

std::vector<Prober::Verdict> Prober::judge(std::span<const std::string> paths) const {
  std::vector<Verdict> verdicts(paths.size());
  if (paths.size() <= kLinesAtOnce) {
    std::string source;
    for (std::size_t index = 0; index < paths.size(); ++index) {
      source += line_for(paths[index], index) + "\n";
    }
    const auto found = check(source, policy_, all_rules(), {{std::string(kUnknown)}}).findings;
    if (std::none_of(found.begin(), found.end(), is_no_answer)) {
      for (const Finding& finding : found) {
        if (finding.is_warning()) {
          continue;
        }
        Verdict& verdict = verdicts[std::min<std::size_t>(finding.line, paths.size()) - 1];
        verdict.access =
            std::max(verdict.access,
                     finding.rule == "unchecked-call" ? Access::kCallOnly : Access::kRefused);
        ++verdict.findings;
      }
      return verdicts;
    }
    if (paths.size() == 1) {
      return verdicts;
    }
  }
  verdicts = judge(paths.first(paths.size() / 2));
  const std::vector<Verdict> later = judge(paths.subspan(paths.size() / 2));
  verdicts.insert(verdicts.end(), later.begin(), later.end());
  return verdicts;
}

// A rule for a dotted path does not hold once its owner has been through a list.
Prober::Access Prober::best_access(std::string_view path) const {
  const Access direct = judge(std::string(path)).access;
  const std::size_t dot = path.rfind('.');
  if (direct == Access::kFree || dot == std::string_view::npos) {
    return direct;
  }
  return std::min(direct,
                  judge(fmt::format("[{}][0]{}", path.substr(0, dot), path.substr(dot))).access);
}

bool Prober::can_hold(std::string_view path) const { return best_access(path) == Access::kFree; }

bool Prober::can_call(std::string_view path) const { return best_access(path) != Access::kRefused; }

bool Prober::refuses_argument(std::string_view path, std::string_view parameter,
                              std::string_view constant) const {
  return judge(fmt::format("{}({}={})", path, parameter, constant)).findings >
         judge(fmt::format("{}({}=None)", path, parameter)).findings;
}

Entries Prober::entries_at(std::string_view path) const {
  const Catalog& catalog = *policy_.catalog;
  Entries entries = entries_of_member(catalog, path);
  if (catalog.module(owner_of(path)) == nullptr) {
    // A sample counts as coming from its class's package.
    const std::string_view origin = path.substr(path.starts_with('<') ? 1 : 0);
    for (const Entry* entry : catalog.attribute_entries(path.substr(path.rfind('.') + 1))) {
      if (!any_covers(entry->not_on, origin)) {
        entries.push_back(entry);
      }
    }
  }
  return entries;
}

void Prober::sort_members(const LibraryTable& table, Reach& reach) const {
  Names offered;
  for (const auto& [path, kind] : table.listed) {
    if (kind == "modules") {
      continue;
    }
    const Entries entries = entries_of_member(*policy_.catalog, path);
    if (has_rules(entries)) {
      reach.ruled.push_back(path);
    }
    if (opens_module(policy_, owner_of(path))) {
      offered.push_back(path);
    } else {
      // The checker would only say that the module is not imported.
      const bool restricted =
          must_be_called(entries) || any_covers(reach.denied, path) ||
          std::any_of(entries.begin(), entries.end(), [this](const Entry* entry) {
            return policy_.lacks(entry->needs).has_value();
          });
      (restricted ? reach.restricted : reach.harmless).push_back(path);
    }
  }
  const std::vector<Verdict> verdicts = judge(offered);
  for (std::size_t index = 0; index < offered.size(); ++index) {
    const std::string& path = offered[index];
    const Access access = verdicts[index].access;
    const bool withheld =
        !entries_of_member(*policy_.catalog, path).empty() || any_covers(reach.denied, path);
    if (access != Access::kFree && withheld) {
      reach.restricted.push_back(path);
    }
    if (access != Access::kRefused || judge(path + ".attribute").access == Access::kFree) {
      reach.roots.push_back(path);
    }
  }
  reach.omitted.insert(reach.omitted.end(), table.omit.begin(), table.omit.end());
  for (const WrittenEntry& entry : table.entries) {
    // Members of classes.
    for (const std::string& path : entry.members) {
      if (!table.listed.contains(path) && opens_module(policy_, root_of(path)) &&
          judge(path).access != Access::kFree) {
        reach.restricted.push_back(path);
      }
    }
  }
}

void Prober::sort_attributes(const LibraryTable& table, Reach& reach) const {
  for (const WrittenEntry& written : table.entries) {
    for (const std::string& name : written.attributes) {
      const Entries& entries = policy_.catalog->attribute_entries(name);
      if (has_rules(entries)) {
        reach.ruled.push_back(name);
      }
      const Access access = judge("<>." + name).access;
      if (access == Access::kFree) {
        continue;
      }
      const bool passable =
          access == Access::kCallOnly || judge("<>." + name + ".attribute").access == Access::kFree;
      Names& exceptions = (passable ? reach.watched : reach.closed)[name] = {};
      for (const Entry* entry : entries) {
        exceptions.insert(exceptions.end(), entry->not_on.begin(), entry->not_on.end());
      }
    }
  }
}

Reach Prober::reach(const LibraryTables& tables) const {
  Reach reach{.denied = denied_paths(policy_)};
  for (const LibraryTable& table : tables) {
    sort_members(table, reach);
    sort_attributes(table, reach);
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
