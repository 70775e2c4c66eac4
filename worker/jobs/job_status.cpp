#include "worker/jobs/job_status.h"

#include <array>

#include "api/render/json.h"
#include "base/verbatim_json.h"
#include "worker/jobs/job_response.h"
#include "worker/store/stored_json.h"

namespace snipgate::worker {
namespace {

Json held_job_json(const Job& job, const OpenRecord& record) {
  const JobRequest& request = job.request;
  Json inputs = request.input_list;
  for (std::size_t at = 0; at < request.run.inputs.size(); ++at) {
    if (const SuppliedFile& source = request.run.inputs[at].source; source.name.empty()) {
      inputs[at]["value"] = verbatim_json(source.content);
    }
  }
  for (const Json& file : record.files_to_approve.value_or(Json::array())) {
    inputs.push_back(file);
  }
  Json fields = {{"approval_id", record.approval_id},
                 {"caller", request.caller->name},
                 {"job_id", request.job_id},
                 {"profile", request.profile->name},
                 {"policy_digest", request.profile->validator.policy_digest()},
                 {"workspace", text_or_null(request.workspace)},
                 // The text that will run, with its line ends as Python reads them.
                 {"source", job.report.source},
                 {"findings", findings_json(job.report.findings)},
                 {"received", moment_json(time_from_ms(record.received_ms))},
                 {"expires", moment_json(time_from_ms(record.expires_ms))},
                 {"inputs", std::move(inputs)}};
  return with_cell(std::move(fields), request.session,
                   job.session ? job.session->state().cells + 1 : 0);
}

Response status_response(const OpenRecord& record, JobState state, Json findings, int status) {
  constexpr std::array kNames = {"held", "queued", "running"};
  const bool is_held = state == JobState::kHeld;
  const Json fields = {{"job_id", record.job_id},
                       {"state", kNames.at(static_cast<std::size_t>(state))},
                       {"findings", std::move(findings)},
                       {"approval_id", is_held ? Json(record.approval_id) : Json()},
                       {"expires", is_held ? moment_json(time_from_ms(record.expires_ms)) : Json()},
                       {"answer", nullptr}};
  return with_job_id(record.job_id, json_response(fields, status));
}

}  // namespace

Response open_job_status(const Job& job, int status) {
  return status_response(job.record, job.state, findings_json(job.report.findings), status);
}

Response open_job_status(const UnfinishedJob& job, int status) {
  const JobState state = job.is_held()           ? JobState::kHeld
                         : job.record.time_limit ? JobState::kRunning
                                                 : JobState::kQueued;
  return status_response(job.record, state, stored_json(job.findings), status);
}

Response ended_job_status(const std::string& job_id, const std::string* response) {
  Json fields = {{"job_id", job_id}, {"state", "done"}, {"answer", nullptr}};
  if (response != nullptr) {
    // Without its final line feed.
    fields["answer"] =
        verbatim_json(std::string_view(*response).substr(0, response->rfind('}') + 1));
  }
  return with_job_id(job_id, json_response(fields));
}

RunToHold run_to_hold(const Job& job) {
  return {
      pack_request(job.request), job.session && job.session->state().cells > 0,
      [&job](const OpenRecord& record) { return dump_with_verbatim(held_job_json(job, record)); }};
}

Response held_jobs_list(const std::vector<std::string>& shown) {
  Json jobs = Json::array();
  for (const std::string& text : shown) {
    jobs.push_back(verbatim_json(text));
  }
  return json_response({{"approvals", std::move(jobs)}});
}

}  // namespace snipgate::worker
