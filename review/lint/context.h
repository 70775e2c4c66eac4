// What each lint pass is given: the policy's entries, and a place for findings.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "review/lint/lint.h"

namespace snipgate::lint {

inline constexpr std::string_view kUnknownModule = "unknown-module";
inline constexpr std::string_view kUnknownMember = "unknown-member";
inline constexpr std::string_view kInvalidPattern = "invalid-pattern";
inline constexpr std::string_view kZeroLimit = "zero-limit";
inline constexpr std::string_view kConflictingLimits = "conflicting-limits";
inline constexpr std::string_view kDeadEntry = "dead-entry";
inline constexpr std::string_view kShadowedEntry = "shadowed-entry";
inline constexpr std::string_view kRedundantEntry = "redundant-entry";
inline constexpr std::string_view kRiskyGrant = "risky-grant";
inline constexpr std::string_view kUnreviewedModule = "unreviewed-module";

// A key or a list entry in one of the files that make up the policy.
struct Item {
  std::size_t layer = 0;
  const TomlEntry* written = nullptr;

  const std::string& key() const { return written->key; }
  const std::string& text() const { return written->text; }
};

class LintContext {
 public:
  explicit LintContext(const PolicyTrace& trace);

  const PolicyTrace& trace() const { return trace_; }
  const Policy& policy() const { return trace_.policy; }
  const Catalog& catalog() const { return *trace_.policy.catalog; }

  // The entries of a list in all files, parents first.
  const std::vector<Item>& entries(std::string_view key) const;
  // Where the key was last written.
  std::optional<Item> last(std::string_view key) const;
  // "FILE:LINE" or "the profile `NAME`", or "the default" for nothing.
  std::string where(const std::optional<Item>& item) const;

  // Only the first finding of an entry is kept, since the rest follow from it. An entry of an
  // inherited profile gets none, since the user cannot change it. An empty `entry` stands for the
  // list's entry or the setting's key.
  void report(const Item& item, Severity severity, std::string_view rule, std::string message,
              std::string hint = "", std::string_view suggestion = "", std::string entry = "");
  void error(const Item& item, std::string_view rule, std::string message, std::string hint = "") {
    report(item, Severity::kError, rule, std::move(message), std::move(hint));
  }
  void warn(const Item& item, std::string_view rule, std::string message, std::string hint = "") {
    report(item, Severity::kWarning, rule, std::move(message), std::move(hint));
  }
  const std::vector<LintFinding>& findings() const { return findings_; }

 private:
  const PolicyTrace& trace_;
  std::map<std::string, std::vector<Item>, std::less<>> entries_;
  std::map<std::string, Item, std::less<>> last_;
  std::set<std::pair<const TomlEntry*, std::string>> reported_;
  std::vector<LintFinding> findings_;
};

void find_shadowed_entries(LintContext& context);
void find_risky_grants(LintContext& context);
void find_bad_patterns(LintContext& context);
void find_unknown_names(LintContext& context);
void find_dead_entries(LintContext& context);
void find_bad_limits(LintContext& context);
void find_redundant_entries(LintContext& context);

}  // namespace snipgate::lint
