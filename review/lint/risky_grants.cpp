// Grants that undo the rest of a policy.
#include <fmt/format.h>

#include <algorithm>

#include "analyzer/policy/dotted_path.h"
#include "analyzer/policy/setting_list.h"
#include "base/ip_address.h"
#include "review/lint/lint_data.h"
#include "review/lint/subject.h"
#include "review/lint/table_walk.h"

namespace snipgate::lint {
namespace {

Remark risky(const std::string& entry, std::string message) {
  return {
      kRiskyGrant, std::move(message),
      fmt::format(R"(To keep it, add a [[lint.accept]] with id = "{}", entry = "{}" and a reason.)",
                  kRiskyGrant, entry),
      "", entry};
}

void report_risk(Subject& subject, const Said& said, std::string_view reason) {
  if (!reason.empty()) {
    subject.error(said, risky(said.text(),
                              fmt::format(R"("{}" in `{}` {}.)", said.text(), said.key(), reason)));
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
  return !any_covers(policy.denied_imports, path) &&
         std::find(policy.denied_members.begin(), policy.denied_members.end(), path) ==
             policy.denied_members.end();
}

// What a table describes is held to that table, however dangerous the rest of its module is.
std::string risk_of_untabled(const Subject& subject, const std::string& path) {
  const Policy& policy = subject.policy();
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
  const Walked walked = walk(subject.catalog(), path);
  if (walked.is_unlisted() &&
      subject.catalog().is_omitted(path_to(walked.module->name, walked.name))) {
    return "was left out of its library's table on purpose, since it reaches past the check";
  }
  return walked.module == nullptr && subject.catalog().is_system_module(root_of(path))
             ? "is a system module without a table, so nothing limits what it does with files, "
               "programs or the interpreter"
             : "";
}

void check_paths(Subject& subject) {
  for (const char* key : {"imports.allow", "members.allow"}) {
    for (const Said& said : subject.entries(key)) {
      if (!is_open(subject.policy(), said.text()) ||
          any_covers(lint_data().harmless, said.text())) {
        continue;
      }
      report_risk(subject, said, risk_of_untabled(subject, said.text()));
      if (said.key() == "members.allow") {
        report_risk(
            subject, said,
            risk_of_needs(entries_at(subject.catalog(), walk(subject.catalog(), said.text()))));
      }
    }
  }
}

void check_language(Subject& subject) {
  const Catalog& catalog = subject.catalog();
  for (const Said& said : subject.entries("language.private_attributes")) {
    const std::string name = said.text().substr(said.text().rfind('.') + 1);
    report_risk(subject, said, reason_under(lint_data().attributes, name));
    // One that may be read may also be defined.
    if (subject.policy().classes) {
      report_risk(subject, said, reason_under(lint_data().special_methods, said.text()));
    }
  }
  for (const Said& said : subject.entries("language.special_methods")) {
    report_risk(subject, said, reason_under(lint_data().special_methods, said.text()));
  }
  for (const Said& said : subject.entries("predefined.names")) {
    const std::string& name = said.text();
    const Entries& builtin = catalog.member_entries(path_to("builtins", name));
    if (must_be_called(builtin) || !risk_of_needs(builtin).empty() || name.starts_with("__")) {
      report_risk(
          subject, said,
          "is also the interpreter's own name, which the check would then take for a plain value");
    } else if (catalog.is_system_module(name) && lint_data().paths.contains(name)) {
      subject.warn(
          said,
          risky(
              name,
              fmt::format(
                  R"(If "{}" in `predefined.names` is the module, the check takes it for a plain value, and it {}.)",
                  name, lint_data().risk_of(name))));
    }
  }
  if (const auto said = subject.last("rules.undefined-name.severity");
      said && said->text() == "warning") {
    subject.warn(*said, risky("undefined-name",
                              "With `undefined-name` as a warning, a snippet may use whatever your "
                              "own executor leaves in its namespace."));
  }
}

void check_network(Subject& subject) {
  const auto is_private = [](const std::string& host) {
    const std::optional<AddressBytes> address = parse_address(host);
    return address && !is_public_address(*address);
  };
  constexpr std::string_view kNotPublic =
      "is not a public address, so a snippet can reach what only this machine or its network "
      "should";
  for (const Said& said : subject.entries("network.domains")) {
    const std::string host = said.text().substr(0, said.text().find(':'));
    if (host.starts_with("*.")) {
      report_risk(
          subject, said,
          "is a wildcard, so a snippet can send its data to anybody who can get a name below it");
    } else if (is_private(host) || host == "localhost" || host.ends_with(".localhost")) {
      report_risk(subject, said, kNotPublic);
    }
  }
  for (const Said& said : subject.entries("network.private_addresses")) {
    report_risk(subject, said, is_private(said.text()) ? kNotPublic : "");
  }
}

void check_guard(Subject& subject) {
  const std::vector<std::string>& trips = subject.policy().guard_trips;
  const std::optional<Said> said = subject.last("guard.trips");
  for (const std::string_view trip : kTripNames) {
    if (said && std::find(trips.begin(), trips.end(), trip) == trips.end()) {
      subject.error(
          *said,
          risky(
              path_to("guard.trips", trip),
              fmt::format(
                  R"(`guard.trips` replaces its parent's list and leaves out "{}", so that event no longer ends a run.)",
                  trip)));
    }
  }
}

}  // namespace

void find_risky_grants(Subject& subject) {
  check_paths(subject);
  for (const Said& said : subject.entries("capabilities.grant")) {
    report_risk(subject, said, reason_under(lint_data().capabilities, said.text()));
  }
  check_language(subject);
  check_network(subject);
  check_guard(subject);
}

}  // namespace snipgate::lint
