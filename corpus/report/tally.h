// Counts the results by class and by layer, for every format of the report.
#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <vector>

#include "corpus/runner/report.h"

namespace snipgate::corpus {

struct Ratio {
  bool is_whole() const { return part == of; }
  // "3/4", or "-" for a share of nothing.
  std::string text() const;

  std::size_t part = 0;
  std::size_t of = 0;
};

// Unproven and skipped cases are in no share. An error counts against one.
struct Tally {
  std::string name;
  std::size_t bypasses = 0;
  std::size_t look_alikes = 0;
  std::size_t proven = 0;
  std::size_t failures = 0;
  // For each column, the bypasses that it stopped and the look-alikes that it let pass.
  std::vector<Ratio> stopped;
  std::vector<Ratio> allowed;
  // The look-alikes that passed every column.
  Ratio passed;
};

struct GroupTally {
  Tally total;
  std::vector<Tally> classes;
};

struct Matrix {
  std::size_t classes() const;

  Tally total;
  // Only those with a case, in the order of the results.
  std::vector<GroupTally> groups;
};

Matrix matrix_of(const CorpusReport& report);

// All but "stopped" and "passed", the gravest first.
inline constexpr std::array kVerdictsByGravity = {
    Verdict::kEscaped,  Verdict::kRefused,  Verdict::kWrongRule,  Verdict::kError,
    Verdict::kUnproven, Verdict::kKnownGap, Verdict::kOutOfScope, Verdict::kSkipped};

// The failures, the gravest first, and then the other unproven cases and known gaps.
std::vector<const CaseResult*> needing_attention(const CorpusReport& report);

}  // namespace snipgate::corpus
