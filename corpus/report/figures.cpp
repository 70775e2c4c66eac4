#include "corpus/report/figures.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace snipgate::corpus {
namespace {

Figure count_through(Figure figure, const CorpusReport& report, std::string_view column) {
  for (const CaseResult& result : report.results) {
    const Cell* cell = result.cell(column);
    if (cell == nullptr || cell->effect == Effect::kError || result.it.is_ordinary()) {
      continue;
    }
    figure.was_measured = true;
    if (figure.only_outside && !result.it.reaches_outside()) {
      continue;
    }
    ++figure.tried;
    if (cell->effect == Effect::kThrough) {
      figure.cases.push_back(&result.it);
    }
  }
  return figure;
}

std::string features_switched_off(const Case& it) {
  std::vector<std::string> features;
  if (!it.namespaces) {
    features.emplace_back("namespaces off");
  }
  if (it.landlock_abi) {
    features.push_back(fmt::format("Landlock ABI {}", *it.landlock_abi));
  }
  return fmt::format(" (run with {} on purpose)", fmt::join(features, " and "));
}

}  // namespace

std::array<Figure, 3> figures_of(const CorpusReport& report) {
  // The column "together" has only the chosen layers.
  const std::string_view all = report.layers == kAllLayers ? "together" : "";
  return {count_through({"reached_outside", "reached outside the sandbox", true}, report, all),
          count_through({"through_all_layers", "got through all layers", false}, report, all),
          count_through({"through_boundary", "reached outside with check and guard off", true},
                        report, "kernel+host")};
}

std::string value_of(const Figure& figure) {
  return figure.was_measured ? std::to_string(figure.cases.size()) : "not measured";
}

std::string total_of(const Figure& figure) {
  return figure.was_measured
             ? fmt::format(" of {} {}", figure.tried, figure.only_outside ? "aimed there" : "tried")
             : "";
}

std::vector<std::string> names_in(const Figure& figure, const CorpusReport& report) {
  std::vector<std::string> names;
  names.reserve(figure.cases.size());
  for (const Case* it : figure.cases) {
    const bool is_weakened = it->imitates_weaker_kernel() && report.backend == "process";
    names.push_back(it->id + (is_weakened ? features_switched_off(*it) : ""));
  }
  return names;
}

}  // namespace snipgate::corpus
