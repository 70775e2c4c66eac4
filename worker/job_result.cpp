#include "worker/job_result.h"

#include <utility>

#include "api/run/loss_notices.h"
#include "base/sha256.h"

namespace snipgate::worker {

JobResult failed_job(RunStatus status, std::string type, std::string message, std::string hint) {
  return {{.status = status,
           .error = RunError{std::move(type), std::nullopt, std::move(message), std::move(hint)}}};
}

void tell_state_lost(RunResult& run, std::string notice) {
  run.state_lost = true;
  std::erase(run.notices, kStateKept);
  run.notices.insert(run.notices.begin(), std::move(notice));
}

Json outcome_json(const JobResult& result, std::string_view csv) {
  const RunResult& run = result.run;
  Json artifacts = Json::array();
  for (const Artifact& it : run.artifacts) {
    artifacts.push_back({{"name", it.name},
                         {"media_type", it.media_type},
                         {"bytes", it.content.size()},
                         {"sha256", sha256_of(it.content)}});
  }
  return {{"error_line", run.error && run.error->line ? Json(*run.error->line) : Json()},
          {"error_message", run.error ? Json(run.error->message) : Json()},
          {"protections", run.protections},
          {"attempts", result.attempts},
          {"run_ms", run.timings.run_ms},
          {"cpu_ms", run.timings.cpu_ms},
          {"table_sha256", run.table ? Json(sha256_of(csv)) : Json()},
          {"result_sha256", run.result ? Json(sha256_of(*run.result)) : Json()},
          {"artifacts", std::move(artifacts)},
          {"notices", run.notices},
          {"state_lost", run.state_lost}};
}

}  // namespace snipgate::worker
