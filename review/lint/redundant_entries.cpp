// Finds entries that could be removed without changing the policy.
#include <fmt/format.h>

#include <algorithm>

#include "analyzer/policy/dotted_path.h"
#include "base/contains.h"
#include "review/lint/context.h"
#include "review/lint/effective_settings.h"
#include "review/lint/table_walk.h"
#include "review/members.h"

namespace snipgate::lint {
namespace {

void report_redundant(LintContext& context, const Item& item, std::string_view why) {
  const std::string what = item.written->is_element
                               ? fmt::format(R"("{}" in `{}`)", item.text(), item.key())
                               : fmt::format("`{}`", item.key());
  context.warn(item, kRedundantEntry, fmt::format("{} changes nothing: {}.", what, why));
}

bool includes(const LintContext& context, const Item& wide, const Item& narrow) {
  const std::string& key = wide.key();
  if (key == "network.domains") {
    return wide.text().starts_with("*.") &&
           narrow.text().ends_with(std::string_view(wide.text()).substr(1));
  }
  // Below a tabled module, an entry can open what the table leaves out.
  return (key == "imports.deny" || key == "imports.allow") && covers(wide.text(), narrow.text()) &&
         (key == "imports.deny" ||
          context.policy().unreviewed_root(narrow.text()) != narrow.text());
}

void check_repeats(LintContext& context, const Setting& list) {
  const std::vector<Item>& entries = context.entries(list.full_key());
  for (const Item& item : entries) {
    for (const Item& other : entries) {
      const bool counts = list.replaces ? other.layer == item.layer : other.layer <= item.layer;
      if (counts &&
          (other.text() == item.text() ? &other < &item : includes(context, other, item))) {
        report_redundant(
            context, item,
            fmt::format(R"(the list has "{}" already ({}))", other.text(), context.where(other)));
        break;
      }
    }
  }
}

bool is_denied_later(const LintContext& context, const Item& item) {
  const std::vector<Item>& denials = context.entries("imports.deny");
  return std::ranges::any_of(denials, [&item](const Item& denial) {
    return denial.layer > item.layer && covers(denial.text(), item.text());
  });
}

void check_against_imports(LintContext& context) {
  const Policy& policy = context.policy();
  const auto is_offered = [&](const std::string& path) {
    return (root_of(path) == "builtins" || std::ranges::any_of(policy.allowed_imports,
                                                               [&path](const std::string& allowed) {
                                                                 return covers(allowed, path) ||
                                                                        covers(path, allowed);
                                                               })) &&
           (!walk(context.catalog(), path).is_unlisted() || !policy.unreviewed_root(path).empty());
  };
  for (const char* key : {"imports.deny", "members.deny"}) {
    for (const Item& item : context.entries(key)) {
      const bool by_name = contains(policy.denied_attributes, last_name(item.text()));
      if (!by_name && !is_offered(item.text())) {
        report_redundant(context, item, "the policy does not allow it anyway");
      }
    }
  }
  for (const Item& item : context.entries("imports.preload")) {
    if (!policy.permits(item.text()) && !is_denied_later(context, item)) {
      report_redundant(context, item, "only a module that is allowed is preloaded");
    }
  }
  for (const Item& item : context.entries("members.allow")) {
    const WalkResult walked = walk(context.catalog(), item.text());
    const bool is_imported =
        root_of(item.text()) == "builtins" ||
        any_covers(context.trace().layers[item.layer].settings.allowed_imports, item.text());
    const Entries entries = entries_at(context.catalog(), walked);
    const bool is_free =
        !must_be_called(entries) &&
        std::ranges::all_of(entries, [](const Entry* entry) { return entry->needs.empty(); });
    if (is_imported && walked.member != nullptr && is_free) {
      report_redundant(context, item, "its module is allowed, and nothing restricts it");
    }
  }
}

// Why a setting is never consulted, or "".
std::string_view why_unused(const Policy& policy, const Setting& setting) {
  const std::string key = setting.full_key();
  const bool writes = policy.may_use(Capability::kWriteFile);
  if (setting.section == "network" && !policy.may_use(Capability::kNetwork) &&
      key != "network.domains" && key != "network.private_addresses") {
    return "the policy has no network";
  }
  if (setting.section == "workspace" && !writes && !policy.may_use(Capability::kReadFile)) {
    return "the policy allows no files";
  }
  if (setting.section == "artifacts" && !writes && !policy.grants(Capability::kPlot)) {
    return "the policy allows neither writing nor figures";
  }
  if (policy.df == ResultUse::kIgnored &&
      (setting.section == "table" || key == "result.max_rows" || key == "result.max_columns" ||
       key == "result.max_mib")) {
    return R"(`result.df` is "ignored", so no table comes back)";
  }
  if (key == "result.max_value_kib" && policy.result_value == ResultUse::kIgnored) {
    return R"(`result.value` is "ignored")";
  }
  const bool rule_is_off =
      (key.starts_with("rules.literal-data.") && !policy.literal_caps) ||
      (key.starts_with("rules.missing-df.") && policy.df != ResultUse::kRequired) ||
      (key.starts_with("rules.ignored-input.") && !policy.input_required) ||
      (key.starts_with("rules.text-pattern.") && policy.denied_texts.empty());
  return rule_is_off ? "no snippet can break that rule under this policy" : "";
}

}  // namespace

void find_redundant_entries(LintContext& context) {
  check_against_imports(context);
  for (const EffectiveSetting& setting : effective_settings(context.trace())) {
    check_repeats(context, setting);
    // A parent's setting may be for its other children.
    const std::optional<Item> item = context.last(setting.full_key());
    const std::string_view why = why_unused(context.policy(), setting);
    if (item && item->layer + 1 == context.trace().layers.size() && !setting.is_default &&
        !why.empty()) {
      report_redundant(context, *item, why);
    }
  }
}

}  // namespace snipgate::lint
