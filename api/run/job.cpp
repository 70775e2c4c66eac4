#include "api/run/job.h"

#include <algorithm>
#include <utility>

#include "analyzer/policy/dotted_path.h"

namespace snipgate {
namespace {

constexpr std::uint64_t kKibibyte = 1024;
constexpr std::uint64_t kMebibyte = kKibibyte * kKibibyte;

template <typename Limit>
void tighten(Limit& limit, const std::optional<Limit>& asked) {
  limit = std::min(limit, asked.value_or(limit));
}

executor::Limits limits_for(const Policy& policy, const RunRequest& request) {
  executor::Limits limits{
      .wall = std::chrono::seconds(policy.wall_seconds),
      .cpu = std::chrono::seconds(policy.cpu_seconds),
      .memory_bytes = policy.memory_mib * kMebibyte,
      .cores = static_cast<std::uint32_t>(std::min(policy.cores, policy.most_threads())),
      .threads = static_cast<std::uint32_t>(policy.most_threads()),
      .table = {policy.table_rows, policy.table_columns, policy.table_mib * kMebibyte},
      .output = {policy.output_characters, policy.result_kib * kKibibyte}};
  limits.calls = {policy.function_calls, policy.function_mib * kMebibyte};
  tighten(limits.wall, request.wall_time);
  tighten(limits.cpu, request.cpu_time);
  tighten(limits.memory_bytes, request.memory_bytes);
  if (policy.may_use(Capability::kReadFile) || policy.may_use(Capability::kWriteFile)) {
    limits.workspace = {policy.workspace_mib * kMebibyte, policy.workspace_files};
  }
  if (policy.may_use(Capability::kWriteFile) || policy.grants(Capability::kPlot)) {
    limits.output.artifacts = policy.artifacts;
    limits.output.artifact_types = policy.artifact_types;
    limits.output.artifact_bytes = policy.artifact_mib * kMebibyte;
    limits.output.all_artifact_bytes = policy.all_artifacts_mib * kMebibyte;
  }
  if (request.keep && policy.may_use(Capability::kWriteFile)) {
    limits.output.kept_bytes = request.keep->bytes;
    limits.output.kept_files = request.keep->files;
  }
  return limits;
}

// The guard's rules know what the libraries with built-in tables need, under the strict check.
std::vector<std::string> trusted_packages(const Policy& policy) {
  std::vector<std::string> packages;
  for (const std::string& path : policy.allowed_imports) {
    if (policy.permits(path) && (policy.dynamic || policy.is_added_library(path))) {
      packages.emplace_back(root_of(path));
    }
  }
  return packages;
}

executor::NetworkRules network_rules(const Policy& policy) {
  return {.domains = policy.domains,
          .methods = policy.network_methods,
          .private_addresses = policy.private_addresses,
          .requests = policy.network_requests,
          .connect = std::chrono::seconds(policy.connect_seconds),
          .read = std::chrono::seconds(policy.read_seconds),
          .response_bytes = policy.response_kib * kKibibyte};
}

}  // namespace

executor::Job job_for(const Policy& policy, const std::vector<std::string>& modules,
                      const RunRequest& request) {
  const bool df_is_advised = policy.df == ResultUse::kRequired && policy.only_warns("missing-df");
  executor::Job job{.modules = modules,
                    .inputs = request.inputs,
                    .files = request.files,
                    .functions = request.functions,
                    .keeps_files = request.keep.has_value(),
                    .seed = request.seed,
                    .table = df_is_advised ? ResultUse::kOptional : policy.df,
                    .result = policy.result_value,
                    .figures = policy.grants(Capability::kPlot),
                    .error_details = policy.error_messages,
                    .may_exit = policy.permits("sys.exit"),
                    .limits = limits_for(policy, request),
                    .guard = {policy.allowed_imports, policy.denied_imports, policy.guard_trips,
                              policy.may_use(Capability::kReadFile),
                              policy.may_use(Capability::kWriteFile), trusted_packages(policy)},
                    .policy_digest = policy.digest,
                    .tenant = request.tenant,
                    .on_output = request.on_output};
  std::copy_if(policy.preload.begin(), policy.preload.end(), std::back_inserter(job.preload),
               [&policy](const std::string& module) { return policy.permits(module); });
  for (const auto& [name, module] : policy.predefined_modules) {
    if (std::find(modules.begin(), modules.end(), module) != modules.end()) {
      job.predefined[name] = module;
    }
  }
  if (policy.may_use(Capability::kNetwork)) {
    job.network = network_rules(policy);
  }
  return job;
}

executor::Job job_for_session(const Policy& policy, const RunRequest& settings,
                              const RunRequest& cell) {
  executor::Job job = job_for(policy, {}, settings);
  job.is_cell = true;
  job.predefined = policy.predefined_modules;
  tighten(job.limits.wall, cell.wall_time);
  tighten(job.limits.cpu, cell.cpu_time);
  job.on_output = cell.on_output ? cell.on_output : settings.on_output;
  // A cell may be one step on the way to these.
  for (ResultUse* use : {&job.table, &job.result}) {
    *use = *use == ResultUse::kRequired ? ResultUse::kOptional : *use;
  }
  return job;
}

}  // namespace snipgate
