#include "executor/protocol/request.h"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "base/read_options.h"
#include "executor/calls/arguments.h"
#include "executor/errors.h"
#include "executor/frames.h"
#include "executor/outputs/media_types.h"

namespace snipgate::executor {
namespace {

std::string_view name_of(ResultUse returned) {
  constexpr std::array<std::string_view, 4> kNames = {"required", "optional", "lenient", "ignored"};
  return kNames.at(static_cast<std::size_t>(returned));
}

nlohmann::json settings_of(const Job& job, const GuardRules& guard) {
  const Limits& limits = job.limits;
  nlohmann::json settings = {
      {"source_is_file", job.corpus_hooks.source_is_file},
      {"modules", job.modules},
      {"predefined", job.predefined},
      {"inputs", nlohmann::json::array()},
      {"files", nlohmann::json::array()},
      {"seed", job.seed ? nlohmann::json(*job.seed) : nlohmann::json()},
      {"allowed_imports", guard.allowed_imports},
      {"denied_imports", guard.denied_imports},
      {"trusted_packages", guard.trusted_packages},
      {"trips", guard.trips},
      {"reads_files", guard.reads_files},
      {"writes_files", guard.writes_files},
      {"network", job.network.has_value()},
      {"functions", nlohmann::json::array()},
      {"call_caps", {limits.calls.bytes, argument_table_limits(limits).columns}},
      {"is_cell", job.is_cell},
      {"last_cell_was_ok", job.last_cell_was_ok},
      {"error_classes", exception_classes()},
      {"error_details", job.error_details},
      {"may_exit", job.may_exit},
      {"table", name_of(job.table)},
      {"table_caps",
       {limits.table.rows, limits.table.columns, limits.table.bytes, limits.table.cells}},
      {"result", name_of(job.result)},
      {"result_bytes", limits.output.result_bytes},
      {"text_characters", limits.output.text_characters},
      {"figures", job.figures},
      {"workspace_caps", nlohmann::json::array()},
      {"kept_caps", nlohmann::json::array()},
      {"artifact_caps",
       {limits.output.artifacts, limits.output.artifact_bytes, limits.output.all_artifact_bytes}},
  };
  for (const MediaType& type : media_types()) {
    settings["artifact_types"][std::string(type.extension)] =
        std::ranges::count(limits.output.artifact_types, type.key) > 0;
  }
  if (limits.workspace.bytes > 0) {
    settings["workspace_caps"] = {limits.workspace.bytes, limits.workspace.files};
    // The workspace follows the job's rules, also where the guard is off.
    settings["reads_files"] = job.guard.reads_files;
    settings["writes_files"] = job.guard.writes_files;
  }
  if (job.keeps_files && job.guard.writes_files) {
    settings["kept_caps"] = {limits.output.kept_bytes, limits.output.kept_files};
  }
  for (const RunInput& input : job.inputs) {
    settings["inputs"].push_back(nlohmann::json::array(
        {input.variable, input.source.name, read_options_text(input.options)}));
  }
  for (const SuppliedFile& file : job.files) {
    settings["files"].push_back(file.name);
  }
  for (const HostFunction& function : job.functions) {
    settings["functions"].push_back(function.name);
  }
  return settings;
}

}  // namespace

void queue_request(const Job& job, const GuardRules& guard, SendQueue& queue) {
  std::string description = encode_fields(
      {job.source,
       settings_of(job, guard).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace)});
  std::vector<std::string_view> contents;
  contents.reserve(job.inputs.size() + job.files.size());
  for (const RunInput& input : job.inputs) {
    contents.emplace_back(input.source.content);
  }
  for (const SuppliedFile& file : job.files) {
    contents.emplace_back(file.content);
  }
  std::size_t size = description.size();
  for (const std::string_view content : contents) {
    size += kSizeBytes + content.size();
  }
  queue.add(encode_header(FrameKind::kRun, size));
  queue.add(std::move(description));
  for (const std::string_view content : contents) {
    queue.add(encode_size(content.size()));
    queue.add_borrowed(content);
  }
}

}  // namespace snipgate::executor
