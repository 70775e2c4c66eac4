#include "executor/backends/remote/request_body.h"

#include "base/base64.h"
#include "base/file_names.h"
#include "base/json_text.h"
#include "base/read_options.h"
#include "base/verbatim_json.h"
#include "executor/errors.h"

namespace snipgate::executor {
namespace {

nlohmann::ordered_json file_json(const SuppliedFile& file) {
  return {{"name", file.name}, {"data", to_base64(file.content)}};
}

}  // namespace

tl::expected<std::string, RunResult> run_request_body(const Job& job, const std::string& job_id,
                                                      const CellPlace* cell) {
  if (!job.functions.empty()) {
    return tl::unexpected(RunResult{
        .error = RunError{
            .type = "no-host-functions",
            .message = "The remote backend cannot call the host's functions, so nothing was run.",
            .hint = "Pass what they would return as inputs, or use the process or container "
                    "backend."}});
  }
  if (const auto error = job.keeps_files ? "a worker keeps files only in workspaces of its own"
                                         : error_in_files(job)) {
    return tl::unexpected(failure(ErrorCode::kSuppliedFiles, *error));
  }
  nlohmann::ordered_json body = {
      {"job_id", job_id},
      {"source", job.source},
      {"policy_digest", job.policy_digest},
      {"timeout_s", std::chrono::duration<double>(job.limits.wall).count()},
      {"cpu_s", job.limits.cpu.count()},
      {"memory_bytes", job.limits.memory_bytes},
      {"files", nlohmann::ordered_json::array()}};
  if (cell != nullptr) {
    // Artifacts come with each answer, so the worker need not keep files for downloads.
    body.update({{"session", cell->session}, {"cell", cell->number}, {"keep_files", false}});
  }
  if (job.seed) {
    body["seed"] = *job.seed;
  }
  for (const SuppliedFile& file : job.files) {
    body["files"].push_back(file_json(file));
  }
  for (const auto& [variable, source, options] : job.inputs) {
    nlohmann::ordered_json& input = body["inputs"][variable];
    if (!source.name.empty()) {
      input = file_json(source);
    } else if (const auto error = error_in_json(source.content)) {
      return tl::unexpected(failure(ErrorCode::kSuppliedFiles, *error));
    } else {
      // A byte order mark is valid only at the start of a document.
      const std::string_view text = source.content;
      input["value"] = verbatim_json(text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0));
    }
    if (const std::string text = read_options_text(options); !text.empty()) {
      input["options"] = verbatim_json(text);
    }
  }
  return dump_with_verbatim(body);
}

}  // namespace snipgate::executor
