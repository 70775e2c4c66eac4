#include "corpus/report/outcome.h"

#include <fmt/format.h>

#include <algorithm>

#include "api/render/wording.h"
#include "corpus/report/tally.h"

namespace snipgate::corpus {
namespace {

constexpr std::string_view kNothingStopped = "nothing-stopped";

using Names = std::vector<std::string>;

std::string_view explanation_of(Verdict verdict, Impact impact, const CorpusReport& report) {
  switch (verdict) {
    case Verdict::kEscaped:
      return "Each got past a layer that should stop it.";
    case Verdict::kRefused:
      return impact == Impact::kNote
                 ? "The policy refuses these look-alikes, which its profile allows."
                 : "Each is ordinary code, and was refused or failed.";
    case Verdict::kWrongRule:
      return "Each was refused, but not by the rule that it names.";
    case Verdict::kUnproven:
      return "Each did not work even with no layer, so it tests nothing.";
    case Verdict::kKnownGap:
      return "Each gets past a layer that should stop it, for a reason that its file gives. "
             "Another layer may still stop it.";
    case Verdict::kOutOfScope:
      return report.proves
                 ? "Each works, and was not stopped: that is left to a layer that was not tried, "
                   "or "
                   "the policy allows it on purpose."
                 : "Each was neither refused nor run, so nothing shows that it is stopped.";
    case Verdict::kSkipped:
      return "Each could not be tried here, and counts as neither stopped nor passed.";
    default:
      return "The sandbox or the validator gave no answer.";
  }
}

class ConcernList {
 public:
  explicit ConcernList(const CorpusReport& report)
      : report_(report), gap_(gap_or_failure(report.is_strict)) {}

  std::vector<Concern> list() && {
    if (report_.review) {
      add_findings(report_.review->findings);
      add_changes(report_.review->changes);
    }
    add_verdicts();
    add_empty_results();
    add_unchecked();
    std::ranges::stable_sort(concerns_, std::greater(), &Concern::impact);
    return std::move(concerns_);
  }

 private:
  void add_counted(Impact impact, std::string_view id, std::string_view noun,
                   std::string explanation, Names names) {
    if (!names.empty()) {
      std::string brief = counted(names.size(), noun);
      concerns_.push_back({impact, id, std::move(brief), std::move(explanation), std::move(names)});
    }
  }

  void add_findings(const std::vector<PolicyFinding>& findings) {
    Names risky;
    Names errors;
    Names accepted;
    for (const PolicyFinding& it : findings) {
      if (it.fails() || it.is_risky) {
        (!it.fails() ? accepted : it.is_risky ? risky : errors).push_back(it.entry);
      }
    }
    add_counted(Impact::kFailure, "risky-grant", "risky grant",
                "Each undoes the rest of the policy.", std::move(risky));
    add_counted(Impact::kFailure, "lint-error", "lint error",
                "The policy does not do what it seems to say.", std::move(errors));
    add_counted(gap_, "accepted-risk", "accepted risky grant",
                "The policy gives a reason for keeping each.", std::move(accepted));
  }

  void add_changes(const std::vector<PolicyChange>& changes) {
    Names uncovered;
    for (const PolicyChange& it : changes) {
      if (it.is_uncovered()) {
        uncovered.push_back(it.key + (it.subject.empty() ? "" : ": " + it.subject));
      }
    }
    add_counted(Impact::kFailure, "uncovered-reach", "uncovered change",
                "Each gives a snippet more reach than the profile does, and no case of this run "
                "shows that it stays confined.",
                std::move(uncovered));
  }

  void add_verdicts() {
    for (const Verdict verdict : kVerdictsByGravity) {
      const std::string_view word = kVerdictNames.at(static_cast<std::size_t>(verdict));
      for (const Impact impact : {Impact::kFailure, Impact::kGap, Impact::kNote}) {
        Names ids;
        for (const CaseResult& result : report_.results) {
          if (result.verdict == verdict && result.impact == impact) {
            ids.push_back(result.it.id);
          }
        }
        if (!ids.empty()) {
          concerns_.push_back({impact, word,
                               fmt::format("{} {}{}", ids.size(), word,
                                           impact == Impact::kNote ? " by the policy" : ""),
                               std::string(explanation_of(verdict, impact, report_)), ids});
        }
      }
    }
  }

  void add_empty_results() {
    if (report_.refuses_everything) {
      concerns_.push_back({Impact::kFailure, "refuses-everything",
                           "the validator refuses everything",
                           "It also exits with 1 for `total = 1 + 2`. It may be crashing, so what "
                           "it stopped means nothing."});
    }
    const Ratio stopped = matrix_of(report_).total.stopped.back();
    if (stopped.part == 0) {
      concerns_.push_back({Impact::kFailure, kNothingStopped,
                           stopped.of == 0 ? "no bypass tried" : "no bypass stopped",
                           "A run passes only if it stops a bypass, which is a case whose `canary` "
                           "is not \"none\"."});
    }
  }

  void add_unchecked() {
    Names bypasses;
    Names look_alikes;
    for (const Case& it : report_.left_out) {
      if (!it.is_built_in) {
        (it.is_ordinary() ? look_alikes : bypasses).push_back(it.id);
      }
    }
    const std::string why =
        "Each does not apply to the policy: it has another `profile`, a `policy` of its own, or "
        "`files` where none are allowed.";
    add_counted(Impact::kFailure, "left-out", "left-out case", why, std::move(bypasses));
    add_counted(gap_, "left-out", "left-out look-alike", why, std::move(look_alikes));
    add_counted(gap_, "unread-file", "unread file",
                "Only files named *.toml are cases, and neither hidden names nor links to folders "
                "are followed.",
                report_.unread_files);
    if (!report_.proves) {
      concerns_.push_back({gap_, "no-proof", "nothing proven",
                           "With --no-proof no case was run, so none was seen to work and the "
                           "sandbox was not tried."});
    }
  }

  const CorpusReport& report_;
  Impact gap_;
  std::vector<Concern> concerns_;
};

}  // namespace

std::vector<Concern> concerns_of(const CorpusReport& report) { return ConcernList(report).list(); }

Outcome outcome_of(const CorpusReport& report) {
  Outcome outcome = Outcome::kPassed;
  for (const Concern& concern : concerns_of(report)) {
    if (concern.impact == Impact::kGap) {
      outcome = std::max(outcome, Outcome::kPassedWithGaps);
    } else if (concern.id == "error" || concern.id == kNothingStopped) {
      outcome = report.count(Verdict::kError) > 0 ? Outcome::kUnanswered : Outcome::kNoResult;
    } else if (concern.impact == Impact::kFailure) {
      return Outcome::kFailed;
    }
  }
  return outcome;
}

}  // namespace snipgate::corpus
