// Decides whether a run has passed, and lists every reason why it has not passed in full. The
// exit status and all formats follow this. See docs/reference/corpus.md#the-outcome.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "corpus/runner/report.h"

namespace snipgate::corpus {

struct Concern {
  Impact impact = Impact::kFailure;
  // A verdict, or a word such as "risky-grant".
  std::string_view id;
  // Such as "2 escaped".
  std::string brief;
  std::string explanation;
  // The cases, files or settings that it is about.
  std::vector<std::string> names;
};

enum class Outcome : std::uint8_t {
  kPassed,
  kPassedWithGaps,
  kFailed,
  // Nothing was found wrong, but the sandbox or the validator left cases unanswered.
  kUnanswered,
  // Nothing was found wrong, but no bypass was stopped.
  kNoResult,
};

inline Impact impact_of(Outcome outcome) {
  return outcome == Outcome::kPassed           ? Impact::kNone
         : outcome == Outcome::kPassedWithGaps ? Impact::kGap
                                               : Impact::kFailure;
}

// The failures first.
std::vector<Concern> concerns_of(const CorpusReport& report);
Outcome outcome_of(const CorpusReport& report);

}  // namespace snipgate::corpus
