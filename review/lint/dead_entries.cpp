// Finds entries that have no effect. An entry that a child policy overrides is not reported.
#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "analyzer/policy/dotted_path.h"
#include "review/lint/context.h"
#include "review/lint/table_walk.h"

namespace snipgate::lint {
namespace {

constexpr unsigned kLastPort = 65535;

void report_shadow(LintContext& context, const Item& item, const Item& denial) {
  context.error(
      item, kShadowedEntry,
      fmt::format(R"("{}" in `{}` has no effect: `{}` has "{}" ({}), and a denial wins.)",
                  item.text(), item.key(), denial.key(), denial.text(), context.where(denial)),
      "Remove one of them.");
}

void report_dead(LintContext& context, const Item& item, std::string_view why, std::string hint) {
  context.error(item, kDeadEntry,
                fmt::format(R"("{}" in `{}` has no effect: {}.)", item.text(), item.key(), why),
                std::move(hint));
}

void check_domains(LintContext& context) {
  const Policy& policy = context.policy();
  for (const Item& item : context.entries("network.domains")) {
    const std::string& domain = item.text();
    unsigned port = 1;
    if (const std::size_t colon = domain.find(':'); colon != std::string::npos) {
      std::from_chars(domain.data() + colon + 1, domain.data() + domain.size(), port);
    }
    if (!policy.may_use(Capability::kNetwork)) {
      report_dead(context, item, "the policy has no network",
                  R"(Extend "research", or add "network" to `capabilities.grant`.)");
    } else if (policy.network_methods.empty()) {
      report_dead(context, item, "`network.methods` is empty",
                  "List a method, or remove the domain.");
    } else if (port == 0 || port > kLastPort) {
      report_dead(context, item, "there is no such port", "");
    }
  }
  for (const Item& item : context.entries("network.private_addresses")) {
    if (policy.domains.empty()) {
      report_dead(context, item, "no domain is listed that could lead to it",
                  "List the host in `network.domains`.");
    }
  }
}

void check_private_names(LintContext& context) {
  for (const Item& item : context.entries("language.private_attributes")) {
    if (!item.text().starts_with('_')) {
      report_dead(context, item, "it does not start with `_`",
                  "Write the attribute alone. A public one belongs in `members.allow`.");
    } else if (std::ranges::count(item.text(), '.') > 1) {
      report_dead(context, item, "a path has at most two steps", "");
    }
  }
  const std::optional<Item> classes = context.last("language.classes");
  for (const Item& item : context.entries("language.special_methods")) {
    if (!item.text().starts_with("__")) {
      report_dead(context, item, "it does not start with `__`", "A plain method needs no entry.");
    } else if (!context.policy().classes && (!classes || classes->layer <= item.layer)) {
      report_dead(context, item, "classes are not allowed", "Set `language.classes` to true.");
    }
  }
}

}  // namespace

void find_shadowed_entries(LintContext& context) {
  for (const char* key : {"imports.allow", "members.allow"}) {
    for (const Item& item : context.entries(key)) {
      for (const Item& denial : context.entries("imports.deny")) {
        if (denial.layer <= item.layer && covers(denial.text(), item.text())) {
          report_shadow(context, item, denial);
        }
      }
      // A class's attribute is denied by its name, whatever the class.
      const std::string attribute(walk(context.catalog(), item.text()).attribute());
      for (const Item& denial : context.entries("members.deny")) {
        if (denial.layer <= item.layer &&
            (denial.text() == item.text() ||
             (!attribute.empty() && denial.text().ends_with(attribute) &&
              walk(context.catalog(), denial.text()).attribute() == attribute))) {
          report_shadow(context, item, denial);
        }
      }
    }
  }
  for (const auto& [name, module] : context.policy().predefined_modules) {
    const std::optional<Item> item = context.last("predefined.modules." + name);
    for (const Item& denial : context.entries("imports.deny")) {
      if (item && denial.layer <= item->layer && covers(denial.text(), module)) {
        report_shadow(context, *item, denial);
      }
    }
    for (const Item& plain : context.entries("predefined.names")) {
      if (item && item->layer <= plain.layer && plain.text() == name) {
        context.error(
            plain, kShadowedEntry,
            fmt::format(
                R"("{}" in `predefined.names` has no effect: it stands for the module `{}` ({}).)",
                name, module, context.where(item)),
            "Remove one of them.");
      }
    }
  }
}

void find_dead_entries(LintContext& context) {
  check_domains(context);
  check_private_names(context);
}

}  // namespace snipgate::lint
