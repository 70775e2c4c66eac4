// Walks the list of a policy's keys, and hands each to its comparison.
#include <arpa/inet.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <utility>

#include "analyzer/engine/check.h"
#include "analyzer/policy/policy_loader.h"
#include "review/diff/key_comparison.h"
#include "rules/registry.h"

namespace snipgate::diff {
namespace {

using KeyComparison = void (*)(const KeyValues&);

std::string canonical_address(const std::string& text) {
  in6_addr address{};
  std::array<char, INET6_ADDRSTRLEN> canonical{};
  const bool is_ipv6 = inet_pton(AF_INET6, text.c_str(), &address) == 1 &&
                       inet_ntop(AF_INET6, &address, canonical.data(), canonical.size()) != nullptr;
  return is_ipv6 ? canonical.data() : text;
}

// Gives the same keys, in the same order, for every policy.
struct ComparableSettings : SettingLister {
  // Tables are compared by their content, not by their folders.
  void folders(std::string_view key, const Texts& /*values*/) override { add_list(key); }
  void addresses(std::string_view key, const Texts& values) override {
    std::ranges::transform(values, std::back_inserter(add_list(key)), canonical_address);
  }
  void modules(std::string_view key, const std::map<std::string, std::string>& values) {
    Texts& entries = add_list(key);
    for (const auto& [name, module] : values) {
      entries.push_back(fmt::format("{} = {}", name, module));
    }
  }
  void rules(const std::map<std::string, RuleSetting, std::less<>>& values) {
    for (const Rule& rule : all_rules()) {
      const auto found = values.find(rule.id);
      const RuleSetting setting = found == values.end() ? RuleSetting() : found->second;
      const std::size_t severity = setting.warning ? 1 : 0;
      if (rule.quality) {
        add(fmt::format("{}.severity", rule.id), kText, severity, kSeverityNames.at(severity));
      }
      add(fmt::format("{}.hint", rule.id), kText, 0,
          setting.hint.empty() ? "unset" : fmt::format(R"("{}")", setting.hint.text()));
    }
  }
};

void compare_nothing(const KeyValues& /*it*/) {}

// A key without a comparison of its own counts as both looser and stricter.
void compare_unknown(const KeyValues& it) {
  const auto spelling = [](const Setting& setting) {
    return fmt::format("{}{}", setting.text, fmt::join(setting.entries, ", "));
  };
  const std::string wide = spelling(it.in_wide);
  const std::string narrow = spelling(it.in_narrow);
  if (wide != narrow) {
    it.add("", fmt::format("`{}` becomes `{}`", narrow, wide),
           fmt::format("`{}` becomes `{}`", wide, narrow), Affects::kCheck)
        .direction = Direction::kMixed;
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
      {"network.max_requests", compare_run_limit},
      {"network.connect_seconds", compare_run_limit},
      {"network.read_seconds", compare_run_limit},
      {"network.max_response_kib", compare_run_limit},
      {"language.classes", compare_classes},
      {"language.async", compare_async},
      {"language.dynamic", compare_dynamic},
      {"language.private_attributes", compare_private_attributes},
      {"language.special_methods", compare_special_methods},
      {"capabilities.grant", compare_capabilities},
      {"literals.enabled", compare_literal_caps},
      {"literals.per_container", compare_container_cap},
      {"literals.per_file", compare_file_cap},
      {"result.df", compare_df},
      {"result.value", compare_result_value},
      {"result.max_value_kib", compare_run_limit},
      {"result.depends_on_input", compare_input_dependence},
      {"result.max_rows", compare_run_limit},
      {"result.max_columns", compare_run_limit},
      {"result.max_mib", compare_run_limit},
      {"table.needs_number_or_date", compare_run_requirement},
      {"table.deny_headers", compare_run_denials},
      {"table.deny_cells", compare_run_denials},
      {"output.max_characters", compare_run_limit},
      {"output.error_messages", compare_run_limit},
      {"workspace.max_mib", compare_run_limit},
      {"workspace.max_files", compare_run_limit},
      {"functions.max_calls", compare_run_limit},
      {"functions.max_mib", compare_run_limit},
      {"artifacts.types", compare_run_grants},
      {"artifacts.max_count", compare_run_limit},
      {"artifacts.max_mib", compare_run_limit},
      {"artifacts.max_total_mib", compare_run_limit},
      {"limits.wall_seconds", compare_run_limit},
      {"limits.cpu_seconds", compare_run_limit},
      {"limits.memory_mib", compare_run_limit},
      {"limits.cores", compare_run_limit},
      {"limits.threads", compare_threads},
      {"guard.trips", compare_run_denials},
      {"approval.required", compare_run_requirement},
  });
  if (key.starts_with("rules.")) {
    return key.ends_with(".hint") ? compare_nothing : compare_severity;
  }
  const auto* found =
      std::ranges::find_if(kComparisons, [key](const auto& row) { return row.first == key; });
  return found == kComparisons.end() ? compare_unknown : found->second;
}

bool has_change(const std::vector<Change>& changes, std::string_view key,
                std::string_view subject) {
  return std::ranges::any_of(
      changes, [&](const Change& it) { return it.key == key && it.subject == subject; });
}

void add_changes(const Side& wide, const Side& narrow, Direction direction,
                 std::vector<Change>& changes) {
  const std::vector<Setting> in_wide = list_settings<ComparableSettings>(*wide.policy);
  const std::vector<Setting> in_narrow = list_settings<ComparableSettings>(*narrow.policy);
  std::vector<Change> found;
  for (std::size_t at = 0; at < in_wide.size(); ++at) {
    comparison_for(in_wide[at].full_key())({*wide.policy, *narrow.policy, wide.tables,
                                            narrow.tables, in_wide[at], in_narrow[at], direction,
                                            found});
  }
  for (Change& change : found) {
    // A mixed change may be found in both directions.
    if (std::ranges::none_of(changes, [&](const Change& held) {
          return held.key == change.key && held.message == change.message &&
                 held.direction == change.direction;
        })) {
      changes.push_back(std::move(change));
    }
  }
}

// Lists the differences that change nothing too, so that a reviewer sees them.
void add_neutral(const Policy& before, const Policy& after, std::vector<Change>& changes) {
  const std::vector<Setting> in_old = list_settings<ComparableSettings>(before);
  const std::vector<Setting> in_new = list_settings<ComparableSettings>(after);
  for (std::size_t at = 0; at < in_old.size(); ++at) {
    const Setting& was = in_old[at];
    const Setting& is = in_new[at];
    const std::string key = is.full_key();
    const auto is_reported = [&](const std::string& entry) {
      return has_change(changes, key, entry) ||
             (key.starts_with("imports.") && has_change(changes, "members.allow", entry));
    };
    for (const auto& [entries, verb] : {std::pair(only_in(is.entries, was.entries), "added"),
                                        std::pair(only_in(was.entries, is.entries), "removed")}) {
      for (const std::string& entry : entries) {
        if (!is_reported(entry)) {
          changes.push_back({key, entry, fmt::format("`{}` is {}", entry, verb), Direction::kEqual,
                             key == "imports.preload" ? Affects::kRun : Affects::kNothing});
        }
      }
    }
    if (was.text != is.text &&
        std::ranges::none_of(changes, [&](const Change& it) { return it.key == key; })) {
      changes.push_back({key, "", fmt::format("{} becomes {}", was.text, is.text)});
    }
  }
}

}  // namespace

tl::expected<Side, std::string> side_of(tl::expected<Policy, std::string> loaded,
                                        std::string label) {
  if (const auto error = loaded ? error_in_rule_settings(*loaded, all_rules()) : loaded.error()) {
    return tl::make_unexpected(*error);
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
  add_changes(after, before, Direction::kLooser, changes);
  add_changes(before, after, Direction::kStricter, changes);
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
