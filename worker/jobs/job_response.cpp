#include "worker/jobs/job_response.h"

#include "api/render/json.h"
#include "base/base64.h"
#include "base/verbatim_json.h"

namespace snipgate::worker {

// Making a CSV is costly, so the outcome hashes the one that is in the response already.
RenderedResult render_result(const JobResult& result, std::string_view route,
                             const std::string& job_id) {
  const RunResult& run = result.run;
  const auto outcome_with = [&](const Json& csv) {
    return outcome_json(result, csv.get_ref<const std::string&>());
  };
  if (route == kTableRoute) {
    const Json body = table_response(result);
    return {serialise(body), run.table ? outcome_with(body["csv_text"]) : outcome_json(result, "")};
  }
  Json body = run_fields(run);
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
  body["job_id"] = job_id;
  body["has_result"] = run.result.has_value();
  body["result"] = run.result ? verbatim_json(*run.result) : Json();
  return {dump_with_verbatim(body) + "\n", std::move(outcome)};
}

}  // namespace snipgate::worker
