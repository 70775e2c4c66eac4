#include "executor/backends/remote/request_body.h"

#include <nlohmann/json.hpp>

#include "base/base64.h"
#include "base/file_names.h"
#include "base/json_text.h"
#include "base/read_options.h"
#include "executor/errors.h"

namespace snipgate::executor {
namespace {

std::string spelt_json(const nlohmann::json& value) {
  return value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

nlohmann::json file_json(const SuppliedFile& file) {
  return {{"name", file.name}, {"data", to_base64(file.content)}};
}

}  // namespace

tl::expected<std::string, RunResult> order_text(const Job& job, const std::string& job_id) {
  if (const auto fault = job.keeps_files ? "a worker keeps files only in workspaces of its own"
                                         : fault_in_files(job)) {
    return tl::unexpected(failure(ErrorCode::kSuppliedFiles, *fault));
  }
  nlohmann::json order = {{"job_id", job_id},
                          {"source", job.source},
                          {"policy_digest", job.policy_digest},
                          {"timeout_s", std::chrono::duration<double>(job.limits.wall).count()},
                          {"cpu_s", job.limits.cpu.count()},
                          {"memory_bytes", job.limits.memory_bytes},
                          {"files", nlohmann::json::array()}};
  if (job.seed) {
    order["seed"] = *job.seed;
  }
  for (const SuppliedFile& file : job.files) {
    order["files"].push_back(file_json(file));
  }
  // A value goes in as the text that it is: parsed, a long whole number would lose digits.
  std::string inputs;
  for (const auto& [variable, source, options] : job.inputs) {
    std::string_view value = source.content;
    if (const auto fault = source.name.empty() ? fault_in_json(value) : std::nullopt) {
      return tl::unexpected(failure(ErrorCode::kSuppliedFiles, *fault));
    }
    value.remove_prefix(value.starts_with("\xEF\xBB\xBF") ? 3 : 0);
    inputs.append(inputs.empty() ? "" : ",").append(spelt_json(variable)).append(":");
    inputs += source.name.empty() ? R"({"value":)" + std::string(value) + "}"
                                  : spelt_json(file_json(source));
    if (const std::string text = read_options_text(options); !text.empty()) {
      inputs.insert(inputs.size() - 1, R"(,"options":)" + text);
    }
  }
  std::string text = spelt_json(order);
  return text.insert(text.size() - 1, R"(,"inputs":{)" + inputs + "}");
}

}  // namespace snipgate::executor
