#include "worker/jobs/job.h"

#include <fmt/format.h>

#include <array>

#include "api/render/json.h"

namespace snipgate::worker {
namespace {

// The value is JSON already. Parsed and written again, a long number would lose digits.
std::string with_member(const Json& fields, std::string_view key, std::string_view value) {
  std::string text = serialise(fields);
  text.erase(text.rfind('}'));
  return std::move(text.append(",\"").append(key).append("\":").append(value).append("}"));
}

std::string array_of(const std::vector<std::string>& values) {
  return fmt::format("[{}]", fmt::join(values, ","));
}

std::string held_run_text(const Job& job) {
  const Order& order = job.order;
  const std::vector<RunInput>& given = order.request.inputs;
  std::vector<std::string> inputs;
  for (std::size_t at = 0; at < order.supplies.size(); ++at) {
    const bool is_value = at < given.size() && given[at].source.name.empty();
    inputs.push_back(is_value ? with_member(order.supplies[at], "value", given[at].source.content)
                              : order.supplies[at].dump(-1, ' ', true));
  }
  for (const Json& file : job.entry.files_to_approve.value_or(Json::array())) {
    inputs.push_back(file.dump(-1, ' ', true));
  }
  return with_member({{"approval_id", job.approval_id},
                      {"caller", order.caller->name},
                      {"job_id", order.job_id},
                      {"profile", order.offer->name},
                      {"policy_digest", order.offer->validator.policy_digest()},
                      {"workspace", order.workspace.empty() ? Json() : Json(order.workspace)},
                      // As it will run: with its line ends as Python reads them.
                      {"source", job.report.source},
                      {"findings", findings_json(job.report.findings)},
                      {"received", moment_json(moment_at(job.entry.received_ms))},
                      {"expires", moment_json(moment_at(job.expires_ms))}},
                     "inputs", array_of(inputs));
}

}  // namespace

Reply open_job_document(const Job& job, int status) {
  constexpr std::array kNames = {"held", "queued", "running"};
  const bool is_held = job.state == JobState::kHeld;
  Reply reply = document({{"job_id", job.order.job_id},
                          {"state", kNames.at(static_cast<std::size_t>(job.state))},
                          {"findings", findings_json(job.report.findings)},
                          {"approval_id", is_held ? Json(job.approval_id) : Json()},
                          {"expires", is_held ? moment_json(moment_at(job.expires_ms)) : Json()},
                          {"answer", nullptr}},
                         status);
  reply.job_id = job.order.job_id;
  return reply;
}

Reply ended_job_document(const std::string& job_id, const std::string* answer) {
  const std::string_view value =
      answer != nullptr ? std::string_view(*answer).substr(0, answer->rfind('}') + 1) : "null";
  Reply reply(200,
              with_member({{"version", kDocumentVersion}, {"job_id", job_id}, {"state", "done"}},
                          "answer", value) +
                  "\n");
  reply.job_id = job_id;
  return reply;
}

Reply held_runs_document(const std::list<std::shared_ptr<Job>>& held) {
  std::vector<std::string> runs;
  runs.reserve(held.size());
  for (const auto& job : held) {
    runs.push_back(held_run_text(*job));
  }
  return {200, with_member({{"version", kDocumentVersion}}, "approvals", array_of(runs)) + "\n"};
}

}  // namespace snipgate::worker
