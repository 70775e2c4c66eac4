#include "executor/backends/remote/response.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "base/base64.h"
#include "base/json_reader.h"
#include "base/json_text.h"
#include "base/printed_text.h"
#include "executor/errors.h"
#include "executor/outputs/artifact_decoder.h"
#include "executor/outputs/detail_decoder.h"
#include "executor/outputs/table_decoder.h"
#include "executor/protocol/result_decoder.h"

namespace snipgate::executor {
namespace {

using Document = nlohmann::json;

// In this file, an answer that does not hold is thrown out, and read_answer says so.
void demand(bool holds, const char* otherwise) {
  if (!holds) {
    throw std::invalid_argument(otherwise);
  }
}

std::string words_in(const Document& text) {
  // A notice may name twenty files.
  constexpr std::uint64_t kLongest = 4000;
  return clean_text(text.get_ref<const std::string&>(), kLongest).text;
}

double time_in(const Document& number) {
  constexpr double kYear = 3.2e10;
  return std::clamp(number.get<double>(), 0.0, kYear);
}

RunStatus status_in(const Document& name) {
  const auto* found = std::ranges::find(kStatusNames, name.get_ref<const std::string&>());
  demand(found != kStatusNames.end(), "its status is unknown");
  return static_cast<RunStatus>(found - kStatusNames.begin());
}

RunResult denial_in(const Document& answer) {
  RunResult denial{.status = RunStatus::kDenied};
  for (const Document& it : answer.at("findings")) {
    denial.findings.push_back(
        {words_in(it.at("rule")),
         it.at("severity") == "warning" ? Severity::kWarning : Severity::kError, it.at("line"),
         it.at("column"), it.at("end_line"), it.at("end_column"), words_in(it.at("message")),
         words_in(it.at("hint"))});
  }
  return denial.findings.empty()
             ? failure(ErrorCode::kWorkerRefused, "its own check refused the snippet")
             : denial;
}

void read_error(const Document& error, const Job& job, RunResult& outcome) {
  outcome.error.emplace();
  outcome.error->type = words_in(error.at("type"));
  outcome.error->message = words_in(error.at("message"));
  outcome.error->hint = words_in(error.at("hint"));
  if (!error.at("line").is_null()) {
    outcome.error->line = error.at("line").get<std::uint32_t>();
  }
  if (job.error_details && error.contains("detail")) {
    outcome.error->detail = words_in(error.at("detail"));
  }
  if (error.contains("limit")) {
    const Document& measured = error.at("measured");
    outcome.error->cap = {measured.is_null() ? std::nullopt : std::optional(measured.get<double>()),
                          error.at("limit").get<double>()};
  }
}

// As the sandbox would have sent it.
std::string detail_in(const Document& detail, std::size_t place) {
  std::string payload = encode_fields({std::to_string(place)});
  for (const char* rows : {"empty_texts", "negative_numbers"}) {
    append_field(
        payload,
        fmt::format("{}", fmt::join(detail.at(rows).get<std::vector<std::uint64_t>>(), " ")));
  }
  if (const Document& categories = detail.at("categories"); !categories.is_null()) {
    append_field(payload, categories.at("ordered").get<bool>() ? "1" : "0");
    append_field(payload, categories.at("dtype").get_ref<const std::string&>());
    for (const Document& value : categories.at("values")) {
      append_field(payload, value.get_ref<const std::string&>());
    }
  }
  return payload;
}

ResultTable table_in(const Document& table, const TableLimits& limits) {
  std::string shape;
  std::vector<std::string> details;
  append_field(shape, std::to_string(table.at("rows").get<std::uint64_t>()));
  for (std::size_t at = 0; at < table.at("columns").size(); ++at) {
    append_field(shape, table.at("columns").at(at).at("type").get<std::string>() + " " +
                            table.at("dtypes").at(at).get<std::string>());
    if (table.contains("details") && !table.at("details").at(at).is_null()) {
      details.push_back(detail_in(table.at("details").at(at), at));
    }
  }
  const auto& csv = table.at("csv").get_ref<const std::string&>();
  auto decoded = decode_table(shape, csv, limits);
  demand(decoded &&
             !add_column_details({details.begin(), details.end()}, csv.size(), limits, *decoded),
         "its table is malformed, or over the policy's caps");
  return *std::move(decoded);
}

std::vector<Artifact> artifacts_in(const Document& list, const OutputLimits& limits) {
  ArtifactDecoder decoder(limits);
  for (const Document& it : list) {
    const auto content = from_base64(it.at("data").get_ref<const std::string&>());
    demand(content.has_value(), "an artifact is not base64");
    decoder.take({FrameKind::kArtifact, it.at("name").get_ref<const std::string&>()});
    decoder.take({FrameKind::kArtifactPiece, *content});
  }
  RunResult checked;
  demand(!std::move(decoder).add_to(checked) && checked.artifacts.size() == list.size(),
         "an artifact's name, type or size is not allowed");
  return std::move(checked.artifacts);
}

void read_results(const Document& answer, const Job& job, RunResult& outcome) {
  const Document& table = answer.at("table");
  demand(!table.is_null() || job.table != Returned::kRequired, "it has no table");
  if (!table.is_null() && job.table != Returned::kIgnored) {
    outcome.table = table_in(table, job.limits.table);
  }
  const auto& result = answer.at("result").get_ref<const std::string&>();
  if (job.result != Returned::kIgnored && answer.at("has_result").get<bool>()) {
    demand(result.size() <= job.limits.output.result_bytes && !fault_in_json(result),
           "its result is over the policy's caps");
    outcome.result = result;
  }
}

PrintedText printed_in(const Document& answer, const std::string& stream, const Job& job) {
  PrintedText text = clean_text(answer.at(stream).get_ref<const std::string&>(),
                                job.limits.output.text_characters);
  text.truncated = text.truncated || answer.at(stream + "_truncated").get<bool>();
  return text;
}

RunResult outcome_in(const Document& answer, const Job& job) {
  if (answer.at("status") == "denied") {
    return denial_in(answer);
  }
  RunResult outcome{.status = status_in(answer.at("status"))};
  if (outcome.status == RunStatus::kOk) {
    read_results(answer, job, outcome);
  } else {
    read_error(answer.at("error"), job, outcome);
  }
  if (outcome.status == RunStatus::kOk || outcome.status == RunStatus::kError ||
      outcome.status == RunStatus::kMemory) {
    outcome.artifacts = artifacts_in(answer.at("artifacts"), job.limits.output);
  }
  for (const Document& it : answer.at("protections")) {
    outcome.protections.push_back(words_in(it));
  }
  for (const Document& it : answer.at("notices")) {
    outcome.notices.push_back(words_in(it));
  }
  outcome.standard_output = printed_in(answer, "stdout", job);
  outcome.standard_error = printed_in(answer, "stderr", job);
  outcome.timings.run_ms = time_in(answer.at("timings").at("run_ms"));
  outcome.timings.cpu_ms = time_in(answer.at("timings").at("cpu_ms"));
  outcome.peak_memory_bytes = answer.at("peak_memory_bytes").get<std::uint64_t>();
  return outcome;
}

}  // namespace

std::uint64_t most_answer_bytes(const Limits& limits) {
  // One byte can take six as JSON; findings and notices come on top.
  return 6 * (most_output_bytes(limits) + most_text_bytes(limits.output.text_characters)) +
         (std::uint64_t{16} << 20U);
}

RunResult read_answer(std::string_view document, const Job& job) {
  // The columns' details can have a value for each cell.
  const auto answer = read_json(
      document, {.verbatim = {"result"}, .most_values = 2'000'000 + job.limits.table.cells});
  if (!answer) {
    return failure(ErrorCode::kWorkerAnswer, answer.error());
  }
  try {
    return outcome_in(*answer, job);
  } catch (const Document::exception&) {
    return failure(ErrorCode::kWorkerAnswer, "a field is missing, or of another type");
  } catch (const std::invalid_argument& fault) {
    return failure(ErrorCode::kWorkerAnswer, fault.what());
  }
}

bool is_held(std::string_view document) {
  const auto job = read_json(document, {.verbatim = {"findings"}});
  return job && job->contains("state") && job->at("state") == "held";
}

std::string read_refusal(std::string_view document) {
  const Document answer = read_json(document, {}).value_or(Document());
  try {
    const Document& error = answer.at("error");
    const std::string message = words_in(error.at("message"));
    return fmt::format("{} ({})", message.substr(0, message.find_last_not_of('.') + 1),
                       words_in(error.at("type")));
  } catch (const Document::exception&) {
    return "";
  }
}

}  // namespace snipgate::executor
