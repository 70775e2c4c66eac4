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

struct CaseResult {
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
  std::size_t left_out = 0;
};

}  // namespace snipgate::corpus
