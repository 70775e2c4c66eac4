#include "corpus/report/wording.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "api/render/wording.h"
#include "corpus/report/figures.h"

namespace snipgate::corpus {

std::string_view word_for(Verdict verdict) {
  return kVerdictNames.at(static_cast<std::size_t>(verdict));
}

std::string_view word_for(Outcome outcome) {
  constexpr std::array kWords = {"passed", "passed with gaps", "failed", "failed", "no result"};
  return kWords.at(static_cast<std::size_t>(outcome));
}

std::string_view word_for(Impact impact) {
  constexpr std::array kWords = {"none", "note", "gap", "failure"};
  return kWords.at(static_cast<std::size_t>(impact));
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

std::vector<std::string_view> names_of(const Layers& layers) {
  std::vector<std::string_view> names = {layers.check ? "check" : "", layers.guard ? "guard" : "",
                                         layers.kernel ? "kernel" : "", layers.host ? "host" : ""};
  std::erase(names, "");
  return names;
}

std::vector<std::pair<std::string_view, std::string>> settings_of(const CorpusReport& report) {
  std::vector<std::pair<std::string_view, std::string>> settings = {
      {"snipgate", report.snipgate_version},
      {"date", report.date},
      {"policy", report.policy_name.value_or("each case's own")},
      {"digest", report.policy_digest.value_or("")},
      {"cases", report.selection},
      {"against", report.against.value_or("")},
      {"layers", fmt::to_string(fmt::join(names_of(report.layers), ", "))},
      {"strict", report.is_strict ? "yes: every gap fails" : ""},
      {"runtime", report.runtime},
      {"backend", report.runtime.empty() ? "" : report.backend},
      {"kernel", report.kernel},
      {"protections", report.protections.empty()
                          ? "not tried"
                          : fmt::to_string(fmt::join(report.protections, ", "))}};
  std::erase_if(settings, [](const auto& setting) { return setting.second.empty(); });
  return settings;
}

std::string caption_of(const CorpusReport& report) {
  return fmt::format("Bypasses stopped, of those {}. Ordinary: look-alikes passed.",
                     report.proves ? "proven" : "checked");
}

std::vector<std::string> caveats_of(const CorpusReport& report) {
  std::vector<std::string> caveats;
  const auto weakened = std::ranges::count_if(report.results, [](const CaseResult& result) {
    return result.it.imitates_weaker_kernel() && result.cell("kernel") != nullptr;
  });
  if (weakened > 0 && report.backend == "process") {
    caveats.push_back(counted(weakened, "case") +
                      " ran with namespaces off or an older Landlock on purpose, to imitate a "
                      "weaker machine. They count in every figure.");
  }
  if (const auto count = std::ranges::count_if(report.left_out, &Case::is_built_in); count > 0) {
    caveats.push_back(counted(count, "built-in case") +
                      " left out as not applying to the policy. The JSON names them.");
  }
  caveats.emplace_back("The built-in cases are model-labelled.");
  return caveats;
}

std::string_view limits_caption_of(const CorpusReport& report) {
  return report.limits.empty()
             ? "No limit on time, memory, files or calls was tried."
             : "A case that exceeds a limit runs under a small one, so it shows that the limit is "
               "enforced, and not that the machine can bear the policy's value. The other cases "
               "run under the policy's value, up to a cap.";
}

std::vector<std::vector<std::string>> limit_rows(const CorpusReport& report) {
  std::vector<std::vector<std::string>> rows;
  if (!report.limits.empty()) {
    rows.push_back({"limit", "policy", "tried at", "by cases", "others under"});
  }
  for (const TriedLimit& it : report.limits) {
    rows.push_back({std::string(it.key), it.in_policy ? fmt::to_string(*it.in_policy) : "-",
                    it.cases == 0 ? "not tried" : fmt::to_string(it.tried_at),
                    std::to_string(it.cases), fmt::to_string(it.ran_under)});
  }
  return rows;
}

std::string totals_of(const CorpusReport& report, const Matrix& matrix) {
  const Ratio& stopped = matrix.total.stopped.back();
  const std::string by = report.against ? "the validator"
                         : report.layers == kAllLayers
                             ? "all layers together"
                             : fmt::to_string(fmt::join(names_of(report.layers), "+"));
  return fmt::format("{} of {} {}bypass{} stopped by {}, {} of {} passed", stopped.part, stopped.of,
                     report.proves ? "proven " : "", stopped.of == 1 ? "" : "es", by,
                     matrix.total.passed.part, counted(matrix.total.passed.of, "look-alike"));
}

std::string summary_of(const CorpusReport& report, const Matrix& matrix) {
  std::string text;
  if (const auto [outside, through, boundary] = figures_of(report); outside.was_measured) {
    text = fmt::format("{} {}, {} {}; ", outside.cases.size(), outside.label, through.cases.size(),
                       through.label);
  }
  text += totals_of(report, matrix);
  std::string_view joint = "; ";
  for (const Concern& concern : concerns_of(report)) {
    text += fmt::format("{}{}", std::exchange(joint, ", "), concern.brief);
  }
  return text + ".";
}

}  // namespace snipgate::corpus
