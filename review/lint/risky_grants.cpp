// Finds grants that undo the rest of a policy.
#include <fmt/format.h>

#include "analyzer/policy/dotted_path.h"
#include "analyzer/policy/setting_list.h"
#include "base/contains.h"
#include "base/ip_address.h"
#include "review/lint/context.h"
#include "review/lint/lint_data.h"
#include "review/lint/table_walk.h"
#include "review/members.h"

namespace snipgate::lint {
namespace {

void report_grant(LintContext& context, const Item& item, Severity severity,
                  const std::string& entry, std::string message) {
  context.report(
      item, severity, kRiskyGrant, std::move(message),
      fmt::format(R"(To keep it, add a [[lint.accept]] with id = "{}", entry = "{}" and a reason.)",
                  kRiskyGrant, entry),
      "", entry);
}

void report_risk(LintContext& context, const Item& item, std::string_view reason) {
  if (!reason.empty()) {
    report_grant(context, item, Severity::kError, item.text(),
                 fmt::format(R"("{}" in `{}` {}.)", item.text(), item.key(), reason));
  }
}

std::string reason_under(const Reasons& reasons, std::string_view name) {
  const auto found = reasons.find(name);
  return found == reasons.end() ? "" : found->second;
}

std::string risk_of_needs(const Entries& entries) {
  for (const Entry* entry : entries) {
    for (const Capability need : entry->needs) {
      const std::string_view name = kCapabilityNames[static_cast<std::size_t>(need)];
      if (const std::string reason = reason_under(lint_data().capabilities, name);
          !reason.empty()) {
        return fmt::format("needs `{}`, which {}", name, reason);
      }
    }
  }
  return "";
}

bool is_open(const Policy& policy, std::string_view path) {
  return !any_covers(policy.denied_imports, path) && !contains(policy.denied_members, path);
}

// A member with a table is limited by that table, however dangerous the rest of its module is.
std::string risk_of_untabled(const LintContext& context, const std::string& path) {
  const Policy& policy = context.policy();
  if (policy.unreviewed_root(path).empty()) {
    return "";
  }
  if (const std::string_view reason = lint_data().risk_of(path); !reason.empty()) {
    return std::string(reason);
  }
  for (const auto& [below, reason] : lint_data().paths) {
    if (covers(path, below) && is_open(policy, below)) {
      return fmt::format("opens `{}`, which {}", below, reason);
    }
  }
  const WalkResult walked = walk(context.catalog(), path);
  if (walked.is_unlisted() &&
      context.catalog().is_omitted(path_to(walked.module->name, walked.name))) {
    return "was left out of its library's table on purpose, since it reaches past the check";
  }
  return walked.module == nullptr && context.catalog().is_system_module(root_of(path))
             ? "is a system module without a table, so nothing limits what it does with files, "
               "programs or the interpreter"
             : "";
}

void check_paths(LintContext& context) {
  for (const char* key : {"imports.allow", "members.allow"}) {
    for (const Item& item : context.entries(key)) {
      if (!is_open(context.policy(), item.text()) ||
          any_covers(lint_data().harmless, item.text())) {
        continue;
      }
      report_risk(context, item, risk_of_untabled(context, item.text()));
      if (item.key() == "members.allow") {
        report_risk(
            context, item,
            risk_of_needs(entries_at(context.catalog(), walk(context.catalog(), item.text()))));
      }
    }
  }
}

void check_language(LintContext& context) {
  const Catalog& catalog = context.catalog();
  if (const auto item = context.last("language.dynamic"); item && context.policy().dynamic) {
    report_grant(context, *item, Severity::kError, "language.dynamic",
                 "`language.dynamic` lets code through that cannot be checked, so only the "
                 "sandbox confines it.");
  }
  for (const Item& item : context.entries("language.private_attributes")) {
    report_risk(context, item, reason_under(lint_data().attributes, last_name(item.text())));
    // One that may be read may also be defined.
    if (context.policy().classes) {
      report_risk(context, item, reason_under(lint_data().special_methods, item.text()));
    }
  }
  for (const Item& item : context.entries("language.special_methods")) {
    report_risk(context, item, reason_under(lint_data().special_methods, item.text()));
  }
  for (const Item& item : context.entries("predefined.names")) {
    const std::string& name = item.text();
    const Entries& builtin = catalog.member_entries(path_to("builtins", name));
    if (must_be_called(builtin) || !risk_of_needs(builtin).empty() || name.starts_with("__")) {
      report_risk(
          context, item,
          "is also the interpreter's own name, which the check would then take for a plain value");
    } else if (catalog.is_system_module(name) && lint_data().paths.contains(name)) {
      report_grant(
          context, item, Severity::kWarning, name,
          fmt::format(
              R"(If "{}" in `predefined.names` is the module, the check takes it for a plain value, and it {}.)",
              name, lint_data().risk_of(name)));
    }
  }
  if (const auto item = context.last("rules.undefined-name.severity");
      item && item->text() == "warning") {
    report_grant(context, *item, Severity::kWarning, "undefined-name",
                 "With `undefined-name` as a warning, a snippet may use whatever your "
                 "own executor leaves in its namespace.");
  }
}

void check_network(LintContext& context) {
  const auto is_private = [](const std::string& host) {
    const std::optional<AddressBytes> address = parse_address(host);
    return address && !is_public_address(*address);
  };
  constexpr std::string_view kNotPublic =
      "is not a public address, so a snippet can reach what only this machine or its network "
      "should";
  for (const Item& item : context.entries("network.domains")) {
    const std::string host = item.text().substr(0, item.text().find(':'));
    if (host.starts_with("*.")) {
      report_risk(
          context, item,
          "is a wildcard, so a snippet can send its data to anybody who can get a name below it");
    } else if (is_private(host) || host == "localhost" || host.ends_with(".localhost")) {
      report_risk(context, item, kNotPublic);
    }
  }
  for (const Item& item : context.entries("network.private_addresses")) {
    report_risk(context, item, is_private(item.text()) ? kNotPublic : "");
  }
}

void check_guard(LintContext& context) {
  const std::vector<std::string>& trips = context.policy().guard_trips;
  const std::optional<Item> item = context.last("guard.trips");
  for (const std::string_view trip : kTripNames) {
    if (item && !contains(trips, trip)) {
      report_grant(
          context, *item, Severity::kError, path_to("guard.trips", trip),
          fmt::format(
              R"(`guard.trips` replaces its parent's list and leaves out "{}", so that event no longer ends a run.)",
              trip));
    }
  }
}

}  // namespace

void find_risky_grants(LintContext& context) {
  check_paths(context);
  for (const Item& item : context.entries("capabilities.grant")) {
    report_risk(context, item, reason_under(lint_data().capabilities, item.text()));
  }
  check_language(context);
  check_network(context);
  check_guard(context);
}

}  // namespace snipgate::lint
