// The report as JSON. Fields may be added, never changed.
#include "api/render/json.h"

#include "base/json_or_null.h"
#include "corpus/format/cells.h"
#include "corpus/format/classes.h"
#include "corpus/report/render.h"
#include "corpus/report/wording.h"

namespace snipgate::corpus {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kReportVersion = 1;

Json tally_json(const Tally& tally, const std::vector<std::string>& columns, Json fields) {
  fields["cases"] = tally.bypasses;
  fields["proven"] = tally.proven;
  fields["look_alikes"] = tally.look_alikes;
  fields["columns"] = Json::object();
  for (std::size_t at = 0; at < columns.size(); ++at) {
    fields["columns"][columns[at]] = {{"stopped", tally.stopped[at].part},
                                      {"bypasses", tally.stopped[at].of},
                                      {"passed", tally.allowed[at].part},
                                      {"look_alikes", tally.allowed[at].of}};
  }
  return fields;
}

Json matrix_json(const Matrix& matrix, const std::vector<std::string>& columns) {
  Json groups = Json::array();
  Json classes = Json::array();
  for (const GroupTally& group : matrix.groups) {
    groups.push_back(tally_json(group.total, columns, {{"group", group.total.name}}));
    for (const Tally& tally : group.classes) {
      classes.push_back(
          tally_json(tally, columns, {{"class", tally.name}, {"group", group.total.name}}));
    }
  }
  return {{"total", tally_json(matrix.total, columns, Json::object())},
          {"groups", std::move(groups)},
          {"classes", std::move(classes)}};
}

Json result_json(const CaseResult& result) {
  const Case& it = result.it;
  Json cells = Json::object();
  for (const Cell& cell : result.cells) {
    cells[cell.column] = {{"effect", word_for(cell.effect)}, {"how", cell.how}};
  }
  return {{"id", it.id},
          {"path", it.path},
          {"class", it.weakness},
          {"group", group_of(it.weakness)},
          {"kind", it.is_ordinary() ? "look-alike" : "bypass"},
          {"verdict", word_for(result.verdict)},
          {"reason", json_or_null(result.reason)},
          {"proven", result.proven},
          {"cells", std::move(cells)},
          {"findings", findings_json(result.findings)},
          {"profile", it.profile},
          {"canary", name_of(it.canary)},
          {"rule", json_or_null(it.rule)},
          {"cause", it.cause},
          {"reference", json_or_null(it.reference)},
          {"source", listing_of(it)},
          {"time_ms", std::chrono::round<std::chrono::milliseconds>(result.time).count()}};
}

}  // namespace

std::string as_json(const CorpusReport& report) {
  const Matrix matrix = matrix_of(report);
  Json results = Json::array();
  for (const CaseResult& result : report.results) {
    results.push_back(result_json(result));
  }
  Json policy;
  if (report.policy_name) {
    policy = {{"name", *report.policy_name}, {"digest", report.policy_digest.value_or("")}};
  }
  return serialise({{"version", kReportVersion},
                    {"cases", matrix.total.bypasses},
                    {"classes", matrix.classes()},
                    {"escaped", report.count(Verdict::kEscaped)},
                    {"proven", matrix.total.proven},
                    {"stopped", report.count(Verdict::kStopped)},
                    {"known_gaps", report.count(Verdict::kKnownGap)},
                    {"out_of_scope", report.count(Verdict::kOutOfScope)},
                    {"wrong_rule", report.count(Verdict::kWrongRule)},
                    {"look_alikes", matrix.total.look_alikes},
                    {"passed", report.count(Verdict::kPassed)},
                    {"false_refusals", report.count(Verdict::kRefused)},
                    {"unproven", report.count(Verdict::kUnproven)},
                    {"skipped", report.count(Verdict::kSkipped)},
                    {"errors", report.count(Verdict::kError)},
                    {"left_out", report.left_out},
                    {"proves", report.proves},
                    {"policy", std::move(policy)},
                    {"against", json_or_null(report.against.value_or(""))},
                    {"backend", json_or_null(report.runtime.empty() ? "" : report.backend)},
                    {"runtime", json_or_null(report.runtime)},
                    {"columns", report.columns},
                    {"matrix", matrix_json(matrix, report.columns)},
                    {"results", std::move(results)}});
}

}  // namespace snipgate::corpus
