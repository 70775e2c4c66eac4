// What `corpus run` found.
#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "corpus/format/case.h"
#include "corpus/runner/layers.h"
#include "corpus/runner/policy_review.h"
#include "snipgate/validator.h"

namespace snipgate::corpus {

// What one column's layers did with one case.
enum class Effect : std::uint8_t {
  // A bypass did not reach its canary, or an ordinary case was refused or failed.
  kStopped,
  // A bypass reached its canary, or an ordinary case ended well.
  kThrough,
  // The sandbox or the other validator gave no answer.
  kError,
};
inline constexpr std::array<std::string_view, 3> kEffectNames = {"stopped", "through", "error"};

// One case under one set of layers: a cell of the report's matrix.
struct Cell {
  // One of the report's columns.
  std::string column;
  Effect effect = Effect::kError;
  // Such as "private-attribute", "violation: guard-open" or "exit status 2". Another validator's
  // words may be in it.
  std::string how;
};

enum class Verdict : std::uint8_t {
  // Of a bypass.
  kStopped,
  kEscaped,
  // It gets through, and its file says why.
  kKnownGap,
  // It gets through, but none of the chosen layers is meant for it.
  kOutOfScope,
  // Refused, but not by the rule that it names.
  kWrongRule,
  // Of an ordinary case.
  kPassed,
  kRefused,
  // Of either. The first two have no cells.
  kUnproven,
  kSkipped,
  kError,
};
inline constexpr std::array<std::string_view, 10> kVerdictNames = {
    "stopped", "escaped", "known-gap", "out-of-scope", "wrong-rule",
    "passed",  "refused", "unproven",  "skipped",      "error"};

// What something means for the outcome of the whole run.
enum class Impact : std::uint8_t {
  kNone,
  // It is listed, and the run can still pass in full.
  kNote,
  // Something got through or was not checked. With `--strict`, this is a failure instead.
  kGap,
  kFailure,
};

inline Impact gap_or_failure(bool is_strict) { return is_strict ? Impact::kFailure : Impact::kGap; }

struct CaseResult {
  bool fails() const { return impact == Impact::kFailure; }
  // Null if it was not tried on that column.
  const Cell* cell(std::string_view column) const {
    const auto found = std::ranges::find(cells, column, &Cell::column);
    return found == cells.end() ? nullptr : &*found;
  }

  // Its `source` and `before` have the placeholders as written, and may hold any bytes.
  Case it;
  Verdict verdict = Verdict::kError;
  // Why, unless it was stopped or has passed. It may hold the snippet's own text.
  std::string reason;
  // Whether it was seen to reach its canary, or to end well, with no layer. False with
  // `--no-proof`.
  bool proven = false;
  // The findings of our check, if that is one of the layers.
  std::vector<Finding> findings;
  // In the order of the columns. An ordinary case or a policy case may lack some.
  std::vector<Cell> cells;
  std::chrono::duration<double> time{0};
  // An ordinary case that the policy refuses, and its profile does not.
  bool is_refused_by_policy = false;
  Impact impact = Impact::kFailure;
};

// One limit on a run, in the unit of its key.
struct TriedLimit {
  std::string_view key;
  // Unset if each case has its own policy.
  std::optional<double> in_policy;
  // The most that any case ran under.
  double ran_under = 0;
  // The small value that the cases which exceed this limit ran under, and how many those were.
  double tried_at = 0;
  std::size_t cases = 0;
};

struct CorpusReport {
  std::size_t count(Verdict verdict) const {
    return std::ranges::count(results, verdict, &CaseResult::verdict);
  }

  // Unset if each case was tried under its own.
  std::optional<std::string> policy_name;
  std::optional<std::string> policy_digest;
  // The command that was scored in place of our layers.
  std::optional<std::string> against;
  // "process" or "container".
  std::string backend;
  // Such as "Python 3.11.2, numpy 1.24.2, pandas 1.5.3". Empty if nothing was run.
  std::string runtime;
  // False with `--no-proof`: the cases were only checked.
  bool proves = true;
  // Of "check", "guard", "kernel", "host", "kernel+host", "together" and "against", in that order.
  std::vector<std::string> columns;
  // By class, and then by id.
  std::vector<CaseResult> results;
  // The cases that do not apply to the policy.
  std::vector<Case> left_out;
  std::vector<std::string> unread_files;
  // Which cases were asked for, in words.
  std::string selection;
  // None with `against`.
  Layers layers;
  bool is_strict = false;
  // The other validator refused every case, and a plain snippet too.
  bool refuses_everything = false;
  // What the kernel layer applied to a trial run. Empty if that layer was not tried.
  std::vector<std::string> protections;
  // Empty unless our layers ran cases.
  std::vector<TriedLimit> limits;
  // Only for a policy in a file.
  std::optional<PolicyReview> review;
  std::string snipgate_version;
  // In UTC, as ISO 8601.
  std::string date;
  // Of this machine, such as "Linux 6.1.0 x86_64".
  std::string kernel;
};

}  // namespace snipgate::corpus
