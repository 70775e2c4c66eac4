// Walks the list of a policy's keys, and hands each to its comparison.
#include <arpa/inet.h>
#include <fmt/format.h>

#include <map>
#include <span>
#include <utility>

#include "analyzer/engine/check.h"
#include "analyzer/policy/policy_loader.h"
#include "analyzer/policy/setting_list.h"
#include "review/diff/contrast.h"
#include "rules/registry.h"

namespace snipgate::diff {
namespace {

using Texts = std::vector<std::string>;
using KeyComparison = void (*)(const Contrast&);

std::string canonical_address(const std::string& text) {
  in6_addr address{};
  std::array<char, INET6_ADDRSTRLEN> spelt{};
  const bool is_ipv6 = inet_pton(AF_INET6, text.c_str(), &address) == 1 &&
                       inet_ntop(AF_INET6, &address, spelt.data(), spelt.size()) != nullptr;
  return is_ipv6 ? spelt.data() : text;
}

// Gives the same keys, in the same order, for every policy.
class SettingLister {
 public:
  using Options = std::span<const std::string_view>;

  void enter(std::string_view name) { prefix_ = std::string(name) + "."; }
  void python(const std::optional<int>& value) {
    put("python", value.value_or(kNewestPython), value ? fmt::format("3.{}", *value) : "unset");
  }
  void use(std::string_view key, ResultUse value) {
    const auto index = static_cast<std::size_t>(value);
    put(key, index, kResultUseNames.at(index));
  }
  void flag(std::string_view key, bool value) { put(key, value ? 1 : 0, value ? "true" : "false"); }
  void number(std::string_view key, std::size_t value, std::int64_t /*least*/,
              std::int64_t /*most*/) {
    put(key, value, std::to_string(value));
  }
  void paths(std::string_view key, const Texts& values) { put(key, 0, "").entries = values; }
  void names(std::string_view key, const Texts& values) { paths(key, values); }
  void domains(std::string_view key, const Texts& values) { paths(key, values); }
  void choices(std::string_view key, const Texts& values, Options /*all*/) { paths(key, values); }
  void selection(std::string_view key, const Texts& values, Options /*all*/) { paths(key, values); }
  // The tables count by their content, wherever they lie.
  void folders(std::string_view key, const Texts& /*values*/) { paths(key, {}); }
  void addresses(std::string_view key, const Texts& values) {
    Texts& entries = put(key, 0, "").entries;
    for (const std::string& value : values) {
      entries.push_back(canonical_address(value));
    }
  }
  void modules(std::string_view key, const std::map<std::string, std::string>& values) {
    Texts& entries = put(key, 0, "").entries;
    for (const auto& [name, module] : values) {
      entries.push_back(fmt::format("{} = {}", name, module));
    }
  }
  void patterns(std::string_view key, const std::vector<Pattern>& values) {
    Texts& entries = put(key, 0, "").entries;
    for (const Pattern& pattern : values) {
      entries.push_back(pattern.text());
    }
  }
  void rules(const std::map<std::string, RuleSetting, std::less<>>& values) {
    for (const Rule& rule : all_rules()) {
      const auto found = values.find(rule.id);
      const RuleSetting setting = found == values.end() ? RuleSetting() : found->second;
      const std::size_t severity = setting.warning ? 1 : 0;
      if (rule.quality) {
        put(fmt::format("{}.severity", rule.id), severity, kSeverityNames.at(severity));
      }
      put(fmt::format("{}.hint", rule.id), 0,
          setting.hint.empty() ? "unset" : fmt::format(R"("{}")", setting.hint.text()));
    }
  }

  std::vector<Setting> settings;

 private:
  Setting& put(std::string_view key, std::size_t value, std::string_view text) {
    return settings.emplace_back(Setting{prefix_ + std::string(key), value, std::string(text)});
  }

  std::string prefix_;
};

std::vector<Setting> settings_of(const Policy& policy) {
  SettingLister lister;
  visit_settings(policy, lister);
  return std::move(lister.settings);
}

void compare_nothing(const Contrast& /*it*/) {}

// A key that nobody has thought about may do anything.
void compare_unknown(const Contrast& it) {
  const auto spelling = [](const Setting& setting) {
    return fmt::format("{}{}", setting.text, fmt::join(setting.entries, ", "));
  };
  const std::string wide = spelling(it.in_wide);
  const std::string narrow = spelling(it.in_narrow);
  if (wide != narrow) {
    it.found.push_back({.gained = fmt::format("`{}` becomes `{}`", narrow, wide),
                        .lost = fmt::format("`{}` becomes `{}`", wide, narrow),
                        .affects = Affects::kCheck,
                        .cuts_both_ways = true});
  }
}

KeyComparison comparison_for(std::string_view key) {
  static constexpr auto kComparisons = std::to_array<std::pair<std::string_view, KeyComparison>>({
      {"python", compare_python},
      {"source.max_bytes", compare_bytes},
      {"source.max_characters", compare_characters},
      {"source.max_lines", compare_lines},
      {"source.max_nesting", compare_nesting},
      // The two lists have a meaning only together.
      {"imports.allow", compare_imports},
      {"imports.deny", compare_nothing},
      // Only what is allowed anyway is loaded.
      {"imports.preload", compare_nothing},
      {"members.allow", compare_allowed_members},
      {"members.deny", compare_denied_members},
      {"libraries.tables", compare_tables},
      {"predefined.modules", compare_predefined_modules},
      {"predefined.names", compare_predefined_names},
      {"text.deny", compare_denied_texts},
      {"network.domains", compare_domains},
      {"network.methods", compare_run_grants},
      {"network.private_addresses", compare_run_grants},
      {"network.max_requests", compare_run_allowance},
      {"network.connect_seconds", compare_run_allowance},
      {"network.read_seconds", compare_run_allowance},
      {"network.max_response_kib", compare_run_allowance},
      {"language.classes", compare_classes},
      {"language.async", compare_async},
      {"language.private_attributes", compare_private_attributes},
      {"language.special_methods", compare_special_methods},
      {"capabilities.grant", compare_capabilities},
      {"literals.enabled", compare_literal_caps},
      {"literals.per_container", compare_container_cap},
      {"literals.per_file", compare_file_cap},
      {"result.df", compare_df},
      {"result.value", compare_result_value},
      {"result.max_value_kib", compare_run_allowance},
      {"result.depends_on_input", compare_input_dependence},
      {"result.max_rows", compare_run_allowance},
      {"result.max_columns", compare_run_allowance},
      {"result.max_mib", compare_run_allowance},
      {"table.needs_number_or_date", compare_run_demand},
      {"table.deny_headers", compare_run_denials},
      {"table.deny_cells", compare_run_denials},
      {"output.max_characters", compare_run_allowance},
      {"output.error_messages", compare_run_allowance},
      {"workspace.max_mib", compare_run_allowance},
      {"workspace.max_files", compare_run_allowance},
      {"artifacts.types", compare_run_grants},
      {"artifacts.max_count", compare_run_allowance},
      {"artifacts.max_mib", compare_run_allowance},
      {"artifacts.max_total_mib", compare_run_allowance},
      {"limits.wall_seconds", compare_run_allowance},
      {"limits.cpu_seconds", compare_run_allowance},
      {"limits.memory_mib", compare_run_allowance},
      {"guard.trips", compare_run_denials},
      {"approval.required", compare_run_demand},
  });
  if (key.starts_with("rules.")) {
    return key.ends_with(".hint") ? compare_nothing : compare_severity;
  }
  const auto* found = std::find_if(kComparisons.begin(), kComparisons.end(),
                                   [key](const auto& row) { return row.first == key; });
  return found == kComparisons.end() ? compare_unknown : found->second;
}

bool has_change(const std::vector<Change>& changes, std::string_view key,
                std::string_view subject) {
  return std::any_of(changes.begin(), changes.end(),
                     [&](const Change& it) { return it.key == key && it.subject == subject; });
}

void add_leeway(const Side& wide, const Side& narrow, Direction direction,
                std::vector<Change>& changes) {
  const std::vector<Setting> in_wide = settings_of(*wide.policy);
  const std::vector<Setting> in_narrow = settings_of(*narrow.policy);
  std::vector<Leeway> found;
  for (std::size_t at = 0; at < in_wide.size(); ++at) {
    const std::string& key = in_wide[at].key;
    comparison_for(key)({*wide.policy, *narrow.policy, wide.tables, narrow.tables, in_wide[at],
                         in_narrow[at], found});
    for (Leeway& leeway : found) {
      leeway.key = leeway.key.empty() ? key : leeway.key;
    }
  }
  for (Leeway& it : found) {
    Change change{std::move(it.key),
                  std::move(it.subject),
                  std::move(direction == Direction::kLooser ? it.gained : it.lost),
                  it.cuts_both_ways ? Direction::kMixed : direction,
                  it.affects,
                  std::move(it.rules),
                  std::move(it.probes),
                  std::move(it.undone)};
    // What cuts both ways may be found from both.
    if (std::none_of(changes.begin(), changes.end(), [&](const Change& held) {
          return held.key == change.key && held.message == change.message &&
                 held.direction == change.direction;
        })) {
      changes.push_back(std::move(change));
    }
  }
}

// What is written differently and was not found to matter is listed too, so that it can be seen.
void add_neutral(const Policy& before, const Policy& after, std::vector<Change>& changes) {
  const std::vector<Setting> in_old = settings_of(before);
  const std::vector<Setting> in_new = settings_of(after);
  for (std::size_t at = 0; at < in_old.size(); ++at) {
    const Setting& was = in_old[at];
    const Setting& is = in_new[at];
    const auto is_reported = [&](const std::string& entry) {
      return has_change(changes, is.key, entry) ||
             (is.key.starts_with("imports.") && has_change(changes, "members.allow", entry));
    };
    for (const auto& [entries, verb] : {std::pair(only_in(is.entries, was.entries), "added"),
                                        std::pair(only_in(was.entries, is.entries), "removed")}) {
      for (const std::string& entry : entries) {
        if (!is_reported(entry)) {
          changes.push_back({is.key, entry, fmt::format("`{}` is {}", entry, verb),
                             Direction::kEqual,
                             is.key == "imports.preload" ? Affects::kRun : Affects::kNothing});
        }
      }
    }
    if (was.text != is.text && std::none_of(changes.begin(), changes.end(),
                                            [&](const Change& it) { return it.key == is.key; })) {
      changes.push_back({is.key, "", fmt::format("{} becomes {}", was.text, is.text)});
    }
  }
}

}  // namespace

tl::expected<Side, std::string> side_of(tl::expected<Policy, std::string> loaded,
                                        std::string label) {
  if (!loaded) {
    return tl::make_unexpected(loaded.error());
  }
  if (const std::optional<std::string> fault = fault_in_rule_settings(*loaded, all_rules())) {
    return tl::make_unexpected(*fault);
  }
  tl::expected<TableFacts, std::string> tables = facts_in_folders(loaded->table_folders);
  if (!tables) {
    return tl::make_unexpected(tables.error());
  }
  return Side{std::make_shared<const Policy>(*std::move(loaded)), std::move(label),
              *std::move(tables)};
}

tl::expected<Side, std::string> side_in_file(const std::string& path) {
  return side_of(load_policy_file(path), path).map([&path](Side side) {
    side.file = path;
    return side;
  });
}

std::vector<Change> compare(const Side& before, const Side& after) {
  std::vector<Change> changes;
  add_leeway(after, before, Direction::kLooser, changes);
  add_leeway(before, after, Direction::kStricter, changes);
  std::stable_partition(changes.begin(), changes.end(),
                        [](const Change& it) { return loosens(it.direction); });
  add_neutral(*before.policy, *after.policy, changes);
  return changes;
}

Direction verdict_of(const std::vector<Change>& changes) {
  Direction verdict = Direction::kEqual;
  for (const Change& change : changes) {
    verdict = verdict | change.direction;
  }
  return verdict;
}

}  // namespace snipgate::diff
