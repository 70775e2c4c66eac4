// Validates a worker's response, and turns it into the run's result.
#include "executor/backends/remote/response.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "base/base64.h"
#include "base/display_html.h"
#include "base/json_reader.h"
#include "base/json_text.h"
#include "base/printed_text.h"
#include "executor/backends/remote/csv_table.h"
#include "executor/errors.h"
#include "executor/outputs/artifact_decoder.h"
#include "executor/outputs/display_decoder.h"
#include "executor/protocol/result_decoder.h"
#include "snipgate/printable.h"

namespace snipgate::executor {
namespace {

using Document = nlohmann::json;

// Of all displays, with the last expression's.
constexpr std::uint64_t kMostDisplayHtml = std::uint64_t{4} << 20U;
// For the line that stands for a text's middle.
constexpr std::uint64_t kCutMarks = 100;

// read_document catches the exception and reports its message.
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
         clean_text_in(it.at("hint")), std::nullopt,
         clean_text_in(it.value("name", Document("")))});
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

// A host may put this into a page, so it must have no markup but the tags that a worker writes.
bool is_table_html(std::string_view html) {
  constexpr auto kTags = std::to_array<std::string_view>(
      {"<caption>", "</caption>", "<thead>", "</thead>", "<tbody>", "</tbody>", "<tr>", "</tr>",
       "<th>", "</th>", "<td>", "</td>", "</table>"});
  if (!(html.starts_with(kTableStart) || html.starts_with(kReturnedTableStart)) ||
      !html.ends_with("</table>\n") || clean_text(html, html.size()).text != html) {
    return false;
  }
  for (std::size_t at = 0; (at = html.find('<', at + 1)) != std::string_view::npos;) {
    if (std::ranges::none_of(kTags, [&](auto tag) { return html.substr(at).starts_with(tag); })) {
      return false;
    }
  }
  return true;
}

std::vector<Display> displays_in(const Document& list, const OutputLimits& limits) {
  std::vector<Display> displays;
  if (limits.text_characters == 0) {
    return displays;
  }
  constexpr std::size_t kMostListed = 1000;
  require_that(list.is_array() && list.size() <= kMostListed, "it has too many displays");
  std::uint64_t characters = 0;
  std::uint64_t html_bytes = 0;
  for (const Document& it : list) {
    PrintedText text =
        clean_text(it.at("text").get_ref<const std::string&>(), limits.text_characters);
    characters += characters_in(text.text);
    Display display{std::move(text.text), text.truncated || it.value("truncated", false)};
    // A newer worker may know other types, and the text stands for those.
    if (const std::string type = it.value("media_type", "");
        type == "text/html" || type == kChartType) {
      display.media_type = type;
      display.content = it.at("content").get<std::string>();
      html_bytes += display.content.size();
      require_that(
          type == kChartType ? is_chart_json(display.content) : is_table_html(display.content),
          "a display is not a plain table or chart");
    }
    // The last expression has a cap to itself, beside that of `display()`.
    require_that(characters <= 2 * limits.text_characters + kCutMarks * list.size() &&
                     html_bytes <= kMostDisplayHtml,
                 "its displays are over the policy's caps");
    displays.push_back(std::move(display));
  }
  return displays;
}

// A worker has no functions of the host, so these are the snippet's requests to the network.
std::vector<HostCall> calls_in(const Document& list, const Job& job) {
  constexpr std::uint64_t kLongestFunction = 200;
  // Some of the requests that were refused are listed too.
  constexpr std::uint64_t kMostRefused = 1000;
  const std::uint64_t most = job.network ? job.network->requests + kMostRefused : 0;
  require_that(list.is_array() && list.size() <= most,
               "it lists calls that the policy does not allow");
  std::vector<HostCall> calls;
  for (const Document& it : list) {
    calls.push_back({printable(clean_text_in(it.at("function")).substr(0, kLongestFunction)),
                     it.at("ok").get<bool>(), time_in(it.at("ms")),
                     it.at("argument_bytes").get<std::uint64_t>(),
                     it.at("reply_bytes").get<std::uint64_t>()});
  }
  return calls;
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
  // An older worker has neither.
  if (answer.contains("displays")) {
    result.displays = displays_in(answer.at("displays"), job.limits.output);
    result.calls = calls_in(answer.at("calls"), job);
  }
  result.timings.run_ms = time_in(answer.at("timings").at("run_ms"));
  result.timings.cpu_ms = time_in(answer.at("timings").at("cpu_ms"));
  result.peak_memory_bytes = answer.at("peak_memory_bytes").get<std::uint64_t>();
  return result;
}

CellAnswer cell_in(const Document& answer, const Job& job) {
  CellAnswer cell{result_in(answer, job)};
  RunResult& result = cell.result;
  result.state_lost = answer.at("state_lost").get<bool>();
  if (result.state_lost && !result.notices.empty()) {
    result.notices.erase(result.notices.begin());
  }
  if (!answer.at("cell").is_null()) {
    cell.number = answer.at("cell").get<std::uint64_t>();
  }
  return cell;
}

template <typename Value>
tl::expected<Value, RunResult> read_document(std::string_view document, const Job& job,
                                             Value (*read)(const Document&, const Job&)) {
  const auto unusable = [](std::string_view why) {
    return tl::unexpected(failure(ErrorCode::kWorkerAnswer, why));
  };
  // The columns' details can have a value for each cell.
  const auto answer = read_json(
      document, {.verbatim = {"result"}, .most_values = 2'000'000 + job.limits.table.cells});
  if (!answer) {
    return unusable(answer.error());
  }
  try {
    return read(*answer, job);
  } catch (const Document::exception&) {
    return unusable("a field is missing, or of another type");
  } catch (const std::invalid_argument& error) {
    return unusable(error.what());
  }
}

}  // namespace

std::uint64_t most_response_bytes(const Limits& limits) {
  // The table comes as CSV, and so needs no room for binary cells.
  Limits as_text = limits;
  as_text.table.cells = 0;
  // Two streams, the displays and the last expression; the feedback repeats each, with marks.
  constexpr std::uint64_t kTexts = 8;
  // One byte can take six as JSON; findings and notices come on top.
  return 6 * (most_output_bytes(as_text) + kMostDisplayHtml +
              kTexts * most_text_bytes(limits.output.text_characters)) +
         (std::uint64_t{16} << 20U);
}

RunResult read_response(std::string_view document, const Job& job) {
  auto result = read_document<RunResult>(document, job, result_in);
  return result ? *std::move(result) : std::move(result).error();
}

tl::expected<CellAnswer, RunResult> read_cell_response(std::string_view document, const Job& job) {
  return read_document<CellAnswer>(document, job, cell_in);
}

std::optional<std::string> answer_of_job(std::string_view document) {
  const auto job = read_json(document, {.verbatim = {"answer"}});
  if (!job || !job->contains("answer") || !job->at("answer").get<std::string>().starts_with('{')) {
    return std::nullopt;
  }
  return job->at("answer").get<std::string>();
}

bool is_unexpected_cell(std::string_view document) {
  const Document answer = read_json(document, {}).value_or(Document());
  return answer.contains("error") && answer.at("error").contains("type") &&
         answer.at("error").at("type") == "unexpected-cell";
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
