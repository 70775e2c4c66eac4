// Validates a worker's response, and turns it into the run's result.
#include "executor/backends/remote/response.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "base/base64.h"
#include "base/json_reader.h"
#include "base/json_text.h"
#include "base/printed_text.h"
#include "executor/backends/remote/csv_table.h"
#include "executor/errors.h"
#include "executor/outputs/artifact_decoder.h"
#include "executor/protocol/result_decoder.h"

namespace snipgate::executor {
namespace {

using Document = nlohmann::json;

// read_response catches the exception and reports its message.
void require_that(bool holds, const char* otherwise) {
  if (!holds) {
    throw std::invalid_argument(otherwise);
  }
}

std::string clean_text_in(const Document& text) {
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
  require_that(found != kStatusNames.end(), "its status is unknown");
  return static_cast<RunStatus>(found - kStatusNames.begin());
}

RunResult denial_in(const Document& answer) {
  RunResult denial{.status = RunStatus::kDenied};
  for (const Document& it : answer.at("findings")) {
    denial.findings.push_back(
        {clean_text_in(it.at("rule")),
         it.at("severity") == "warning" ? Severity::kWarning : Severity::kError, it.at("line"),
         it.at("column"), it.at("end_line"), it.at("end_column"), clean_text_in(it.at("message")),
         clean_text_in(it.at("hint"))});
  }
  return denial.findings.empty()
             ? failure(ErrorCode::kWorkerRefused, "its own check refused the snippet")
             : denial;
}

void read_error(const Document& error, const Job& job, RunResult& result) {
  result.error.emplace();
  result.error->type = clean_text_in(error.at("type"));
  result.error->message = clean_text_in(error.at("message"));
  result.error->hint = clean_text_in(error.at("hint"));
  if (!error.at("line").is_null()) {
    result.error->line = error.at("line").get<std::uint32_t>();
  }
  if (job.error_details && error.contains("detail")) {
    result.error->detail = clean_text_in(error.at("detail"));
  }
  if (error.contains("limit")) {
    const Document& measured = error.at("measured");
    result.error->cap = {measured.is_null() ? std::nullopt : std::optional(measured.get<double>()),
                         error.at("limit").get<double>()};
  }
}

std::vector<Artifact> artifacts_in(const Document& list, const OutputLimits& limits) {
  ArtifactDecoder decoder(limits);
  for (const Document& it : list) {
    const auto content = from_base64(it.at("data").get_ref<const std::string&>());
    require_that(content.has_value(), "an artifact is not base64");
    decoder.take({FrameKind::kArtifact, it.at("name").get_ref<const std::string&>()});
    decoder.take({FrameKind::kArtifactPiece, *content});
  }
  RunResult checked;
  require_that(!std::move(decoder).add_to(checked) && checked.artifacts.size() == list.size(),
               "an artifact's name, type or size is not allowed");
  return std::move(checked.artifacts);
}

void read_results(const Document& answer, const Job& job, RunResult& result) {
  const Document& table = answer.at("table");
  require_that(!table.is_null() || job.table != ResultUse::kRequired, "it has no table");
  if (!table.is_null() && job.table != ResultUse::kIgnored) {
    result.table = read_csv_table(table, job.limits.table);
    require_that(result.table.has_value(), "its table is malformed, or over the policy's caps");
  }
  const auto& value = answer.at("result").get_ref<const std::string&>();
  if (job.result != ResultUse::kIgnored && answer.at("has_result").get<bool>()) {
    require_that(value.size() <= job.limits.output.result_bytes && !error_in_json(value),
                 "its result is over the policy's caps");
    result.result = value;
  }
}

PrintedText printed_in(const Document& answer, const std::string& stream, const Job& job) {
  PrintedText text = clean_text(answer.at(stream).get_ref<const std::string&>(),
                                job.limits.output.text_characters);
  text.truncated = text.truncated || answer.at(stream + "_truncated").get<bool>();
  return text;
}

RunResult result_in(const Document& answer, const Job& job) {
  if (answer.at("status") == "denied") {
    return denial_in(answer);
  }
  RunResult result{.status = status_in(answer.at("status"))};
  if (result.status == RunStatus::kOk) {
    read_results(answer, job, result);
  } else {
    read_error(answer.at("error"), job, result);
  }
  if (result.status == RunStatus::kOk || result.status == RunStatus::kError ||
      result.status == RunStatus::kMemory) {
    result.artifacts = artifacts_in(answer.at("artifacts"), job.limits.output);
  }
  for (const Document& it : answer.at("protections")) {
    result.protections.push_back(clean_text_in(it));
  }
  for (const Document& it : answer.at("notices")) {
    result.notices.push_back(clean_text_in(it));
  }
  result.standard_output = printed_in(answer, "stdout", job);
  result.standard_error = printed_in(answer, "stderr", job);
  result.timings.run_ms = time_in(answer.at("timings").at("run_ms"));
  result.timings.cpu_ms = time_in(answer.at("timings").at("cpu_ms"));
  result.peak_memory_bytes = answer.at("peak_memory_bytes").get<std::uint64_t>();
  return result;
}

}  // namespace

std::uint64_t most_response_bytes(const Limits& limits) {
  // The table comes as CSV, and so needs no room for binary cells.
  Limits as_text = limits;
  as_text.table.cells = 0;
  // One byte can take six as JSON; findings and notices come on top.
  return 6 * (most_output_bytes(as_text) + most_text_bytes(limits.output.text_characters)) +
         (std::uint64_t{16} << 20U);
}

RunResult read_response(std::string_view document, const Job& job) {
  // The columns' details can have a value for each cell.
  const auto answer = read_json(
      document, {.verbatim = {"result"}, .most_values = 2'000'000 + job.limits.table.cells});
  if (!answer) {
    return failure(ErrorCode::kWorkerAnswer, answer.error());
  }
  try {
    return result_in(*answer, job);
  } catch (const Document::exception&) {
    return failure(ErrorCode::kWorkerAnswer, "a field is missing, or of another type");
  } catch (const std::invalid_argument& error) {
    return failure(ErrorCode::kWorkerAnswer, error.what());
  }
}

bool is_held(std::string_view document) {
  const auto job = read_json(document, {.verbatim = {"findings"}});
  return job && job->contains("state") && job->at("state") == "held";
}

std::string read_error_message(std::string_view document) {
  const Document answer = read_json(document, {}).value_or(Document());
  try {
    const Document& error = answer.at("error");
    const std::string message = clean_text_in(error.at("message"));
    return fmt::format("{} ({})", message.substr(0, message.find_last_not_of('.') + 1),
                       clean_text_in(error.at("type")));
  } catch (const Document::exception&) {
    return "";
  }
}

}  // namespace snipgate::executor
