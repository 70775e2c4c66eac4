#include "worker/jobs/job_response.h"

#include "api/render/json.h"
#include "base/base64.h"
#include "base/verbatim_json.h"
#include "snipgate/render.h"
#include "snipgate/tool.h"

namespace snipgate::worker {

Json with_cell(Json fields, const std::string& session, std::int64_t cell) {
  fields["session"] = text_or_null(session);
  fields["cell"] = cell > 0 ? Json(cell) : Json();
  return fields;
}

// Making a CSV is costly, so the outcome hashes the one that is in the response already.
RenderedResult render_result(const JobResult& result, const OpenRecord& record) {
  const RunResult& run = result.run;
  const auto outcome_with = [&](const Json& csv) {
    return outcome_json(result, csv.get_ref<const std::string&>());
  };
  if (record.route == kTableRoute) {
    const Json body = table_response(result);
    return {serialise(body), run.table ? outcome_with(body["csv_text"]) : outcome_json(result, "")};
  }
  Json body = with_cell(run_fields(run), record.session, record.cell);
  Json outcome = run.table ? outcome_with(body["table"]["csv"]) : outcome_json(result, "");
  body["artifacts"] = outcome["artifacts"];
  for (std::size_t at = 0; at < run.artifacts.size(); ++at) {
    body["artifacts"][at]["data"] = to_base64(run.artifacts[at].content);
  }
  if (run.table) {
    body["table"]["details"] = details_json(*run.table);
    Json& dtypes = body["table"]["dtypes"] = Json::array();
    for (const TableColumn& column : run.table->columns) {
      dtypes.push_back(column.dtype);
    }
  }
  body["timings"]["check_ms"] = result.check_ms;
  body["timings"]["wait_ms"] = result.wait_ms;
  body["job_id"] = record.job_id;
  if (result.stored_findings) {
    body["findings"] = *result.stored_findings;
  }
  const std::string feedback = render_run({}, run, {Format::kAgent});
  body["feedback"] = feedback;
  body["preview"] = run.table ? tool_answer(run).substr(feedback.size()) : "";
  body["has_result"] = run.result.has_value();
  body["result"] = run.result ? verbatim_json(*run.result) : Json();
  return {dump_with_verbatim(body) + "\n", std::move(outcome)};
}

}  // namespace snipgate::worker
