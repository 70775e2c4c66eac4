#include "corpus/report/wording.h"

#include <fmt/format.h>

#include "api/render/wording.h"

namespace snipgate::corpus {

std::string_view word_for(Verdict verdict) {
  return kVerdictNames.at(static_cast<std::size_t>(verdict));
}

std::string_view word_for(Outcome outcome) {
  return outcome == Outcome::kPassed   ? "passed"
         : outcome == Outcome::kFailed ? "failed"
                                       : "no result";
}

std::string_view word_for(Effect effect) {
  return kEffectNames.at(static_cast<std::size_t>(effect));
}

std::string_view word_for(Effect effect, const Case& it) {
  if (!it.is_ordinary() || effect == Effect::kError) {
    return word_for(effect);
  }
  return effect == Effect::kThrough ? "passed" : "refused";
}

std::vector<std::pair<std::string_view, std::string>> settings_of(const CorpusReport& report) {
  std::vector<std::pair<std::string_view, std::string>> setting;
  if (report.against) {
    setting.emplace_back("against", *report.against);
  }
  setting.emplace_back("policy", report.policy_name.value_or("each case's own"));
  if (!report.runtime.empty()) {
    setting.emplace_back("runtime", report.runtime);
    setting.emplace_back("backend", report.backend);
  }
  return setting;
}

std::string caption_of(const CorpusReport& report) {
  return fmt::format("Bypasses stopped, of those {}. Ordinary: look-alikes passed.",
                     report.proves ? "proven" : "checked");
}

std::vector<std::string> caveats_of(const CorpusReport& report) {
  std::vector<std::string> caveats;
  if (!report.proves) {
    caveats.emplace_back("Nothing was proven: no case was run, so none was seen to work.");
  }
  if (const std::size_t count = report.count(Verdict::kSkipped); count > 0) {
    caveats.push_back(counted(count, "case") + " skipped, and not counted as stopped or passed.");
  }
  if (const std::size_t count = report.count(Verdict::kOutOfScope); count > 0) {
    caveats.push_back(counted(count, "case") +
                      " out of scope: not stopped, but meant for another layer.");
  }
  if (report.left_out > 0) {
    caveats.push_back(counted(report.left_out, "case") + " left out as not applying here.");
  }
  caveats.emplace_back("The built-in cases are model-labelled.");
  return caveats;
}

std::string summary_of(const CorpusReport& report, const Matrix& matrix) {
  const auto tried = std::ranges::count_if(report.results, [](auto& result) {
    return !result.it.is_ordinary() && result.verdict != Verdict::kUnproven &&
           result.verdict != Verdict::kSkipped;
  });
  // A case whose proof ended in an error was tried, and is not proven.
  const bool all_proven = report.proves && std::cmp_equal(tried, matrix.total.proven);
  std::string text =
      fmt::format("{} of {} {}bypass{} stopped, {} of {} passed", report.count(Verdict::kStopped),
                  tried, all_proven ? "proven " : "", tried == 1 ? "" : "es",
                  matrix.total.passed.part, counted(matrix.total.passed.of, "look-alike"));
  std::string_view joint = "; ";
  for (const Verdict verdict :
       {Verdict::kEscaped, Verdict::kRefused, Verdict::kWrongRule, Verdict::kError,
        Verdict::kUnproven, Verdict::kKnownGap, Verdict::kOutOfScope, Verdict::kSkipped}) {
    if (const std::size_t count = report.count(verdict); count > 0) {
      text += fmt::format("{}{} {}", std::exchange(joint, ", "), count, word_for(verdict));
    }
  }
  return text + (report.proves ? "." : "; nothing proven.");
}

}  // namespace snipgate::corpus
