// `policy lint`: finds every mistake in a policy in one pass. See
// docs/reference/policy-tools.md#lint.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "analyzer/policy/policy_trace.h"
#include "snipgate/finding.h"

namespace snipgate::lint {

// A finding in a policy's file.
struct LintFinding : Finding {
  LintFinding(std::string file, TomlPlace place, Severity level, std::string_view id,
              std::string what, std::string advice = "")
      : Finding{std::string(id),  level,           place.line,       place.column, place.end_line,
                place.end_column, std::move(what), std::move(advice)},
        path(std::move(file)) {}

  // Also replaces the hint with "Did you mean ...?". An empty name changes nothing.
  void suggest(std::string_view spelling);

  std::string path;
  // The name by which `[[lint.accept]]` refers to it. Empty if it keeps the policy from loading.
  std::string entry;
  // What was probably meant, if anything is close.
  std::string suggestion;
  // Why it was accepted, if it was.
  std::string reason;
};

struct LintReport {
  // As it was named or found. Empty for a profile.
  std::string path;
  // The policy in words.
  std::string description;
  // Why it could not be read. Nothing below is then set.
  std::string error;
  std::string name;
  // Empty if the policy does not load.
  std::string digest;
  // Parents first, and then in the order of the file.
  std::vector<LintFinding> findings;
  std::vector<LintFinding> accepted;

  bool loads() const { return !digest.empty(); }
  std::size_t count_errors() const;
  bool passed() const { return error.empty() && count_errors() == 0; }
};

// Leaves `path` and `description` to the caller.
LintReport lint_policy(const PolicyTrace& trace);

// Only the findings that keep the policy from loading.
std::vector<LintFinding> load_errors(const PolicyTrace& trace);

// "FILE:LINE:COLUMN: MESSAGE HINT"
std::string one_line(const LintFinding& finding);

}  // namespace snipgate::lint
