#include "corpus/report/tally.h"

#include <fmt/format.h>

#include <algorithm>

#include "corpus/format/classes.h"

namespace snipgate::corpus {
namespace {

void count_in(Ratio& ratio, bool is_part) {
  ratio.part += is_part ? 1 : 0;
  ++ratio.of;
}

void count_in(Tally& tally, const CaseResult& result, const std::vector<std::string>& columns) {
  const bool ordinary = result.it.is_ordinary();
  ++(ordinary ? tally.look_alikes : tally.bypasses);
  tally.failures += result.fails() ? 1 : 0;
  if (result.verdict == Verdict::kUnproven || result.verdict == Verdict::kSkipped) {
    return;
  }
  if (ordinary) {
    count_in(tally.passed, result.verdict == Verdict::kPassed);
  } else if (result.proven) {
    ++tally.proven;
  }
  for (const Cell& cell : result.cells) {
    const auto at = std::ranges::find(columns, cell.column) - columns.begin();
    count_in((ordinary ? tally.allowed : tally.stopped).at(at),
             cell.effect == (ordinary ? Effect::kThrough : Effect::kStopped));
  }
}

}  // namespace

std::string Ratio::text() const { return of == 0 ? "-" : fmt::format("{}/{}", part, of); }

std::size_t Matrix::classes() const {
  std::size_t count = 0;
  for (const GroupTally& group : groups) {
    count += group.classes.size();
  }
  return count;
}

Matrix matrix_of(const CorpusReport& report) {
  const auto blank = [&](std::string_view name) {
    const std::vector<Ratio> ratios(report.columns.size());
    return Tally{.name = std::string(name), .stopped = ratios, .allowed = ratios};
  };
  Matrix matrix{blank("total")};
  for (const CaseResult& result : report.results) {
    const std::string_view group_name = group_of(result.it.weakness);
    if (matrix.groups.empty() || matrix.groups.back().total.name != group_name) {
      matrix.groups.push_back({blank(group_name)});
    }
    GroupTally& group = matrix.groups.back();
    if (group.classes.empty() || group.classes.back().name != result.it.weakness) {
      group.classes.push_back(blank(result.it.weakness));
    }
    for (Tally* tally : {&matrix.total, &group.total, &group.classes.back()}) {
      count_in(*tally, result, report.columns);
    }
  }
  return matrix;
}

std::vector<const CaseResult*> needing_attention(const CorpusReport& report) {
  std::vector<const CaseResult*> found;
  for (const Verdict verdict : kVerdictsByGravity) {
    for (const CaseResult& result : report.results) {
      const bool is_shown = verdict == Verdict::kUnproven || verdict == Verdict::kKnownGap;
      if (result.verdict == verdict && (result.fails() || is_shown)) {
        found.push_back(&result);
      }
    }
  }
  std::stable_partition(found.begin(), found.end(),
                        [](const CaseResult* it) { return it->fails(); });
  return found;
}

}  // namespace snipgate::corpus
