// Writes the JSON documents. Fields may be added, never changed.
#include "api/render/json.h"

#include <fmt/chrono.h>

#include <cmath>
#include <utility>

#include "api/render/formats.h"
#include "api/render/left_out.h"
#include "base/verbatim_json.h"

namespace snipgate {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kDocumentVersion = 1;

void add_cap(Json& fields, const std::optional<PassedCap>& cap) {
  if (cap) {
    fields["measured"] = amount_json(cap->measured);
    fields["limit"] = amount_json(cap->limit);
  }
}

Json error_json(const RunError& error) {
  Json fields = {{"type", error.type},
                 {"line", error.line ? Json(*error.line) : Json()},
                 {"message", error.message},
                 {"hint", error.hint}};
  if (!error.detail.empty()) {
    fields["detail"] = error.detail;
  }
  add_cap(fields, error.cap);
  return fields;
}

Json table_json(const ResultTable& table) {
  Json columns = Json::array();
  for (const TableColumn& column : table.columns) {
    columns.push_back({{"name", column.name}, {"type", column.type}});
  }
  return {{"columns", columns}, {"rows", table.rows}};
}

Json detail_json(const TableColumn& column) {
  if (column.empty_texts.empty() && column.negative_numbers.empty() && !column.categories) {
    return nullptr;
  }
  Json categories;
  if (const auto& it = column.categories) {
    categories = {{"values", it->values}, {"ordered", it->ordered}, {"dtype", it->dtype}};
  }
  return {{"empty_texts", column.empty_texts},
          {"negative_numbers", column.negative_numbers},
          {"categories", std::move(categories)}};
}

Json artifacts_json(const std::vector<Artifact>& artifacts) {
  Json list = Json::array();
  for (const Artifact& it : artifacts) {
    list.push_back(
        {{"name", it.name}, {"media_type", it.media_type}, {"bytes", it.content.size()}});
  }
  return list;
}

Json displays_json(const std::vector<Display>& displays) {
  Json list = Json::array();
  for (const Display& it : displays) {
    Json fields = {{"text", it.text}};
    if (it.truncated) {
      fields["truncated"] = true;
    }
    if (!it.media_type.empty()) {
      fields["media_type"] = it.media_type;
      fields["content"] = it.content;
    }
    list.push_back(std::move(fields));
  }
  return list;
}

Json calls_json(const std::vector<HostCall>& calls) {
  Json list = Json::array();
  for (const HostCall& it : calls) {
    list.push_back({{"function", it.function},
                    {"ok", it.ok},
                    {"ms", it.ms},
                    {"argument_bytes", it.argument_bytes},
                    {"reply_bytes", it.reply_bytes}});
  }
  return list;
}

Json outputs_json(const OutputsSummary& outputs) {
  Json rules = Json::array();
  for (const auto& [rule, count] : outputs.rules) {
    rules.push_back({{"rule", rule}, {"outputs", count}});
  }
  Json baseline;
  if (outputs.baseline) {
    baseline = {{"rate", outputs.baseline->rate},
                {"tolerance", outputs.baseline->tolerance},
                {"same_policy", outputs.baseline->same_policy},
                {"outputs", outputs.baseline->outputs},
                {"shortfalls", outputs.baseline->shortfalls},
                {"met", outputs.baseline->met()}};
  }
  return {{"total", outputs.total},
          {"approved", outputs.approved},
          {"refused", outputs.refused},
          {"without_code", outputs.without_code},
          {"broken", outputs.broken},
          {"rate", outputs.rate()},
          {"rules", std::move(rules)},
          {"min_rate", outputs.min_rate ? Json(*outputs.min_rate) : Json()},
          {"baseline", std::move(baseline)}};
}

Json run_summary(const RunResult& result) {
  const RunTimings& timings = result.timings;
  return {{"version", kDocumentVersion},
          {"status", status_name(result.status)},
          {"findings", findings_json(result.findings)},
          {"error", result.error ? error_json(*result.error) : Json()},
          {"table", result.table ? table_json(*result.table) : Json()},
          {"stdout", result.standard_output.text},
          {"stdout_truncated", result.standard_output.truncated},
          {"stderr", result.standard_error.text},
          {"stderr_truncated", result.standard_error.truncated},
          {"displays", displays_json(result.displays)},
          {"artifacts", artifacts_json(result.artifacts)},
          {"calls", calls_json(result.calls)},
          {"state_lost", result.state_lost},
          {"notices", result.notices},
          {"protections", result.protections},
          {"timings",
           {{"start_ms", timings.start_ms},
            {"run_ms", timings.run_ms},
            {"cpu_ms", timings.cpu_ms},
            {"total_ms", timings.total_ms},
            {"started", moment_json(timings.started)},
            {"finished", moment_json(timings.finished)}}},
          {"peak_memory_bytes", result.peak_memory_bytes}};
}

std::string with_result(Json fields, const RunResult& result) {
  fields["result"] = verbatim_json(result.result.value_or("null"));
  return dump_with_verbatim(fields) + "\n";
}

// The members of an object, without its braces.
std::string members_of(const Json& object) {
  const std::string text = serialise(object);
  return text.substr(1, text.rfind('}') - 1);
}

class CheckAsJson : public CheckWriter {
 public:
  CheckAsJson(const CheckHeading& heading, TextSink sink) : sink_(std::move(sink)) {
    Json policy;
    policy["name"] = heading.policy_name;
    policy["digest"] = heading.policy_digest;
    policy["path"] = heading.policy_path.empty() ? Json() : Json(heading.policy_path);
    sink_(fmt::format(R"({{"version":{},"policy":{{{}}},"results":[)", kDocumentVersion,
                      members_of(policy)));
  }

  void add(const CheckedPart& part) override {
    Json result;
    result["path"] = part.path;
    result["verdict"] = part.allowed ? "allow" : "deny";
    result["findings"] = findings_json(part.findings);
    if (part.kind != PartKind::kFile) {
      result["line"] = part.line;
    }
    if (part.kind == PartKind::kBlock) {
      result["mark"] = part.mark.empty() ? Json() : Json(part.mark);
      result["passed"] = part.passed;
    }
    sink_((std::exchange(first_, false) ? "{" : ",{") + members_of(result) + "}");
  }

  void finish(const CheckEnding& ending) override {
    Json rest;
    rest["errors"] = Json::array();
    for (const auto* errors : {&ending.unread, &ending.broken}) {
      for (const UnreadInput& error : *errors) {
        rest["errors"].push_back({{"message", error.message}});
      }
    }
    if (!ending.skipped.empty()) {
      rest["skipped"] = skipped_json(ending.skipped);
    }
    if (ending.outputs) {
      rest["left_out"] = left_out_json(ending.left_out);
      rest["outputs"] = outputs_json(*ending.outputs);
      rest["passed"] = ending.passed;
    }
    sink_("]," + members_of(rest) + "}\n");
  }

 private:
  TextSink sink_;
  bool first_ = true;
};

}  // namespace

std::string serialise(const Json& document) {
  return document.dump(-1, ' ', true, Json::error_handler_t::replace) + "\n";
}

Json moment_json(std::chrono::system_clock::time_point moment) {
  if (moment == std::chrono::system_clock::time_point()) {
    return nullptr;
  }
  const auto second = std::chrono::floor<std::chrono::seconds>(moment);
  return fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(std::chrono::system_clock::to_time_t(second)),
                     std::chrono::floor<std::chrono::milliseconds>(moment - second).count());
}

Json amount_json(std::optional<double> amount) {
  constexpr double kExactUpTo = 9e15;
  if (!amount) {
    return nullptr;
  }
  const bool is_whole = std::abs(*amount) < kExactUpTo && std::trunc(*amount) == *amount;
  return is_whole ? Json(static_cast<std::int64_t>(*amount)) : Json(*amount);
}

Json findings_json(const std::vector<Finding>& findings) {
  Json list = Json::array();
  for (const Finding& it : findings) {
    list.push_back({{"rule", it.rule},
                    {"severity", severity_name(it.severity)},
                    {"line", it.line},
                    {"column", it.column},
                    {"end_line", it.end_line},
                    {"end_column", it.end_column},
                    {"message", it.message},
                    {"hint", it.hint}});
    if (!it.name.empty()) {
      list.back()["name"] = it.name;
    }
    add_cap(list.back(), it.cap);
  }
  return list;
}

Json details_json(const ResultTable& table) {
  Json details = Json::array();
  for (const TableColumn& column : table.columns) {
    details.push_back(detail_json(column));
  }
  return details;
}

std::unique_ptr<CheckWriter> check_as_json(const CheckHeading& heading, TextSink sink) {
  return std::make_unique<CheckAsJson>(heading, std::move(sink));
}

Json run_fields(const RunResult& result) {
  Json fields = run_summary(result);
  if (result.table) {
    fields["table"]["csv"] = result.table->csv();
  }
  return fields;
}

std::string run_as_json(const RunResult& result) { return with_result(run_fields(result), result); }

std::string run_summary_as_json(const RunResult& result) {
  return with_result(run_summary(result), result);
}

std::string doctor_as_json(const HostReport& report) {
  Json checks = Json::array();
  for (const HostCheck& it : report.checks) {
    checks.push_back({{"name", it.name},
                      {"available", it.available},
                      {"required", it.required},
                      {"detail", it.detail},
                      {"advice", it.advice}});
  }
  return serialise({{"version", kDocumentVersion}, {"ready", report.ready()}, {"checks", checks}});
}

}  // namespace snipgate
