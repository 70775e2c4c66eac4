// Reports the loader's errors, and those in `[rules]`, as findings.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cctype>

#include "analyzer/policy/spelling.h"
#include "base/contains.h"
#include "review/lint/context.h"
#include "rules/registry.h"

namespace snipgate::lint {
namespace {

std::string_view id_of(TomlErrorKind kind) {
  switch (kind) {
    case TomlErrorKind::kSyntax:
      return "invalid-toml";
    case TomlErrorKind::kUnknownKey:
      return "unknown-key";
    case TomlErrorKind::kWrongType:
      return "wrong-type";
    case TomlErrorKind::kOutOfRange:
      return "out-of-range";
    case TomlErrorKind::kBadPattern:
      return kInvalidPattern;
    case TomlErrorKind::kCycle:
      return "extends-cycle";
    case TomlErrorKind::kNoParent:
      return "missing-parent";
    case TomlErrorKind::kBadTables:
      return "invalid-tables";
    case TomlErrorKind::kUnknownModule:
      return kUnknownModule;
    case TomlErrorKind::kUnknownMember:
      return kUnknownMember;
    case TomlErrorKind::kBadValue:
    case TomlErrorKind::kInParent:
      break;
  }
  return "invalid-value";
}

LintFinding finding_of(const TomlError& error, const std::string& path) {
  std::string message = error.message + (error.message.ends_with('.') ? "" : ".");
  // The message about a table starts with its path.
  if (error.kind != TomlErrorKind::kBadTables) {
    message[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(message[0])));
  }
  LintFinding finding(path, error.place, Severity::kError, id_of(error.kind), std::move(message));
  finding.suggest(error.nearest);
  return finding;
}

void add_rule_errors(const PolicyTrace& trace, std::vector<LintFinding>& findings) {
  std::vector<std::string_view> ids;
  std::vector<std::string_view> of_quality;
  for (const Rule& rule : all_rules()) {
    ids.push_back(rule.id);
    if (rule.quality) {
      of_quality.push_back(rule.id);
    }
  }
  const LintContext context(trace);
  for (const auto& [id, setting] : trace.policy.rules) {
    const bool is_known = contains(ids, id);
    if (is_known && (!setting.warning || contains(of_quality, id))) {
      continue;
    }
    // An id with a dot, or one that is no table, has no record of its own.
    const std::optional<Item> own = context.last("rules." + id + (is_known ? ".severity" : ""));
    const std::optional<Item> item = own ? own : context.last("rules");
    const std::string& path = (item ? trace.layers[item->layer] : trace.layers.back()).path;
    const TomlPlace place = item ? item->written->place : TomlPlace();
    if (is_known) {
      findings.emplace_back(
          path, place, Severity::kError, "fixed-severity",
          fmt::format("`{}` protects the machine, so it cannot be a warning.", id),
          fmt::format("These can: {}.", fmt::join(of_quality, ", ")));
    } else {
      findings.emplace_back(path, place, Severity::kError, "unknown-rule",
                            fmt::format("There is no rule `{}`.", id),
                            "`snipgate explain` lists them.");
      findings.back().suggest(likely_meant(id, ids));
    }
  }
}

}  // namespace

std::vector<LintFinding> load_errors(const PolicyTrace& trace) {
  std::vector<LintFinding> findings;
  for (const PolicyLayer& layer : trace.layers) {
    for (const TomlError& error : layer.errors) {
      if (error.kind != TomlErrorKind::kInParent) {
        findings.push_back(finding_of(error, layer.path));
      }
    }
  }
  add_rule_errors(trace, findings);
  return findings;
}

}  // namespace snipgate::lint
