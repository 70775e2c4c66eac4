// The report as JSON. Fields may be added, never changed.
#include "api/render/json.h"

#include "base/json_or_null.h"
#include "corpus/format/cells.h"
#include "corpus/format/classes.h"
#include "corpus/report/figures.h"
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
          {"impact", word_for(result.impact)},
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

// An unknown count is null, never 0.
Json figures_json(const CorpusReport& report) {
  Json fields = {{"version", kReportVersion}};
  for (const Figure& figure : figures_of(report)) {
    Json ids = Json::array();
    for (const Case* it : figure.cases) {
      ids.push_back(it->id);
    }
    const std::string name(figure.name);
    fields[name] = figure.was_measured ? Json(ids.size()) : Json();
    fields[name + "_cases"] = figure.was_measured ? ids : Json();
  }
  return fields;
}

Json concerns_json(const CorpusReport& report) {
  Json concerns = Json::array();
  for (const Concern& it : concerns_of(report)) {
    concerns.push_back({{"id", it.id},
                        {"impact", word_for(it.impact)},
                        {"message", it.brief + ". " + it.explanation},
                        {"names", it.names}});
  }
  return concerns;
}

Json limits_json(const std::vector<TriedLimit>& limits) {
  Json rows = Json::array();
  for (const TriedLimit& it : limits) {
    rows.push_back({{"key", it.key},
                    {"policy", it.in_policy ? Json(*it.in_policy) : Json()},
                    {"tried_at", it.cases > 0 ? Json(it.tried_at) : Json()},
                    {"cases", it.cases},
                    {"others_under", it.ran_under}});
  }
  return rows;
}

Json review_json(const PolicyReview& review) {
  Json findings = Json::array();
  for (const PolicyFinding& it : review.findings) {
    Json& finding = findings.emplace_back(findings_json({it}).front());
    finding["path"] = it.path;
    finding["entry"] = it.entry;
    finding["accepted"] = json_or_null(it.accepted);
  }
  Json changes = Json::array();
  for (const PolicyChange& it : review.changes) {
    changes.push_back({{"key", it.key},
                       {"subject", it.subject},
                       {"direction", it.direction},
                       {"message", it.message},
                       {"file", it.file},
                       {"line", it.line == 0 ? Json() : Json(it.line)},
                       {"witness", json_or_null(it.witness)},
                       {"reach", it.gives_reach},
                       {"covered_by", it.covered_by},
                       {"note", json_or_null(it.note)}});
  }
  return {{"profile", review.profile}, {"lint", findings}, {"changes", changes}};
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
  Json left_out = Json::array();
  for (const Case& it : report.left_out) {
    left_out.push_back(it.id);
  }
  Json document = figures_json(report);
  document.update(
      Json{{"outcome", word_for(outcome_of(report))},
           {"concerns", concerns_json(report)},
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
           {"left_out", left_out.size()},
           {"left_out_cases", left_out},
           {"snipgate_version", report.snipgate_version},
           {"date", report.date},
           {"selection", report.selection},
           {"strict", report.is_strict},
           {"proves", report.proves},
           {"policy", std::move(policy)},
           {"against", json_or_null(report.against.value_or(""))},
           {"backend", json_or_null(report.runtime.empty() ? "" : report.backend)},
           {"runtime", json_or_null(report.runtime)},
           {"kernel", report.kernel},
           {"protections", report.protections.empty() ? Json() : Json(report.protections)},
           {"layers", names_of(report.layers)},
           {"limits", limits_json(report.limits)},
           {"review", report.review ? review_json(*report.review) : Json()},
           {"columns", report.columns},
           {"matrix", matrix_json(matrix, report.columns)},
           {"results", std::move(results)}});
  return serialise(document);
}

}  // namespace snipgate::corpus
