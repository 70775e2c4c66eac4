// What the host makes of a child's stream. Three bytes choose the job, the exit, and the size of
// the pieces in which the stream arrives; the rest is the stream.
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <set>
#include <string>
#include <tuple>

#include "api/render/json.h"
#include "base/columnar.h"
#include "base/file_names.h"
#include "base/json_text.h"
#include "base/printed_text.h"
#include "executor/backends/remote/csv_table.h"
#include "executor/calls/arguments.h"
#include "executor/calls/dispatcher.h"
#include "executor/errors.h"
#include "executor/outputs/media_types.h"
#include "executor/outputs/table_decoder.h"
#include "executor/protocol/child_stream.h"
#include "executor/protocol/result_decoder.h"
#include "fuzz/targets/target.h"
#include "snipgate/table.h"

namespace snipgate::fuzz {
namespace {

namespace ex = executor;

void check_table(const ResultTable& table, const TableLimits& limits);

constexpr ex::CallLimits kCallLimits = {.calls = 3, .bytes = 2000};

HostReply check_arguments(const std::vector<HostArgument>& arguments,
                          const std::stop_token& /*stop*/) {
  std::set<std::string> keywords;
  for (const auto& [keyword, json, table] : arguments) {
    require(keyword.empty() ? keywords.empty() : keywords.insert(keyword).second,
            "positional arguments come first, and no keyword comes twice");
    require(fits(ColumnType::kText, keyword) && is_safe_to_print(json) && ex::is_json_value(json),
            "a keyword is text, and an argument is JSON");
    if (table) {
      check_table(*table, ex::argument_table_limits({.calls = kCallLimits}));
      // It is discarded if it holds a NaN.
      const nlohmann::json layout = nlohmann::json::parse(json, nullptr, false);
      require(layout.is_discarded() ||
                  layout["index"].size() + layout["columns"].size() == table->columns.size(),
              "a layout accounts for each column");
    }
  }
  return {};
}

// The caps are small, so that short inputs get past each.
ex::Job job_for(std::uint8_t setting) {
  ex::Job job{.source = "a = 1\nb = 2\n",
              .table = static_cast<ResultUse>(setting & 3U),
              .result = static_cast<ResultUse>((setting >> 2U) & 3U),
              .error_details = (setting & 16U) != 0};
  job.limits.table = {.rows = 12, .columns = 10, .bytes = 500, .cells = 60};
  job.limits.output = {.text_characters = job.error_details ? 40U : 0U,
                       .result_bytes = 400,
                       .artifacts = 4,
                       .artifact_bytes = 1500,
                       .all_artifact_bytes = 2000};
  for (const ex::MediaType& type : ex::media_types()) {
    if (type.key != "other") {
      job.limits.output.artifact_types.emplace_back(type.key);
    }
  }
  // As under `data`, where not even the name of a file may come back.
  if (!job.error_details) {
    job.limits.output.artifacts = 0;
  }
  if ((setting & 32U) != 0) {
    static const std::vector<RunInput> kInputs = {{"sales", {"sales.csv", "a\n1\n"}},
                                                  {"options", {"", "{}"}}};
    job.inputs = kInputs;
  }
  if ((setting & 64U) != 0) {
    // With no domain, the broker refuses each request before it could reach a network.
    job.network = ex::NetworkRules{.methods = {"GET"}};
    static const std::vector<HostFunction> kFunctions = {{"f", check_arguments}};
    job.functions = kFunctions;
    job.limits.calls = kCallLimits;
  }
  return job;
}

ex::ChildExit exit_for(std::uint8_t setting) {
  constexpr std::array kStatuses = {W_EXITCODE(ex::kExitViolation, 0),
                                    W_EXITCODE(ex::kExitMemory, 0),
                                    W_EXITCODE(1, 0),
                                    SIGKILL,
                                    SIGXCPU,
                                    SIGSYS,
                                    SIGSEGV};
  // Most settings are a clean exit, since only then is the whole report read.
  const std::size_t index = setting & 63U;
  return {.wait_status = index >= 1 && index <= kStatuses.size() ? kStatuses.at(index - 1) : 0,
          .cpu = std::chrono::seconds((setting & 64U) != 0 ? 60 : 0),
          .refused_thread = (setting & 128U) != 0};
}

// In a call's field, 0xFC starts an argument, and in that 0xFB starts a field.
std::string call_field_with_sizes(std::string_view text) {
  std::string field(take_part(text, '\xFC'));
  while (!text.empty()) {
    std::string_view argument = take_part(text, '\xFC');
    std::string fields(take_part(argument, '\xFB'));
    while (!argument.empty()) {
      ex::append_field(fields, take_part(argument, '\xFB'));
    }
    ex::append_field(field, fields);
  }
  return field;
}

// Mutation rarely keeps nested sizes right, so a stream may be written without them: 0xFE ends a
// frame, whose first byte is its kind, and 0xFD starts a field.
std::string with_sizes(std::string_view text) {
  std::string stream;
  while (!text.empty()) {
    std::string_view frame = take_part(text, '\xFE');
    const auto kind = static_cast<ex::FrameKind>(take_setting(frame));
    std::string payload(take_part(frame, '\xFD'));
    while (!frame.empty()) {
      const std::string_view field = take_part(frame, '\xFD');
      ex::append_field(payload, kind == ex::FrameKind::kCall ? call_field_with_sizes(field)
                                                             : std::string(field));
    }
    stream += ex::encode_frame(kind, payload);
  }
  return stream;
}

// The steps of Monitor::converse, without a process. Gives nothing for a stream that is too long.
std::optional<RunResult> receive(std::string_view bytes, std::size_t piece, const ex::Job& job,
                                 const ex::ChildExit& exit) {
  const ex::NoteListener nobody;
  ex::ChildStream stream(job, nobody);
  for (std::size_t at = 0; at < bytes.size(); at += piece) {
    if (!stream.take(bytes.substr(at, piece))) {
      return std::nullopt;
    }
  }
  RunResult result = ex::decode_result(stream.report(), exit, job, stream.take_table_buffers());
  ex::fit_wording(result, job);
  stream.inputs().amend(result);
  stream.add_shown(result);
  return result;
}

void check_table(const ResultTable& table, const TableLimits& limits) {
  require(table.rows <= limits.rows && table.columns.size() <= limits.columns &&
              table.rows * table.columns.size() <= limits.cells,
          "a table is within its caps");
  const std::string csv = table.csv();
  require(csv.size() <= limits.bytes, "a table's CSV is within its cap");
  nlohmann::json sent = {{"rows", table.rows}, {"csv", csv}, {"details", details_json(table)}};
  sent["columns"] = sent["dtypes"] = nlohmann::json::array();
  ResultTable judged = table;
  for (TableColumn& column : judged.columns) {
    require(column.cells.size() == table.rows, "every column has every row");
    require(column.dtype.empty() || is_plain_dtype(column.dtype), "a dtype is a plain name");
    sent["columns"].push_back({{"type", column.type}});
    sent["dtypes"].push_back(column.dtype);
    drop_categories(column);
    require(column.cells.buffers().categories.bytes.empty(), "a judged table has no categories");
  }
  require(judged.csv() == csv, "the categories can go without changing a cell");
  // This checks each formatted cell against its column's type.
  const auto again = ex::read_csv_table(sent, limits);
  require(again && again->csv() == csv && details_json(*again) == details_json(table),
          "a worker's CSV and details read back as the same table");
  require(nlohmann::json::accept(columnar_head(table).substr(columnar_head(table).find('\n'))),
          "the head that is passed on is JSON");
  require(table.spreadsheet_csv().size() >= csv.size(),
          "a spreadsheet's CSV only adds to the plain one");
}

void check_artifacts(const std::vector<Artifact>& artifacts, const ex::OutputLimits& limits) {
  std::size_t bytes = 0;
  for (const Artifact& artifact : artifacts) {
    const std::string path = "/" + artifact.name + "/";
    require(is_safe_to_print(path) && path.find("/../") == std::string::npos &&
                path.find("//") == std::string::npos,
            "an artifact's name stays in its folder, and is safe to print");
    require(!artifact.media_type.empty() && artifact.content.size() <= limits.artifact_bytes,
            "an artifact has a type, and is within its cap");
    bytes += artifact.content.size();
  }
  require(artifacts.size() <= limits.artifacts && bytes <= limits.all_artifact_bytes,
          "the artifacts together are within their caps");
}

void check_words(const RunResult& result, const ex::Job& job) {
  const RunError error = result.error.value_or(RunError());
  std::string ours = error.message + error.hint;
  std::string notices;
  for (const std::string& notice : result.notices) {
    notices += notice;
  }
  // Where files may come back, a notice may name one.
  ours += job.limits.output.artifacts == 0 ? notices : "";
  // With details, a message on an input quotes the user's own file.
  const bool may_quote = job.error_details && !job.inputs.empty();
  require(!has_foreign_word(error.type) && (may_quote || !has_foreign_word(ours)),
          "our own words hold none that the child chose");
  require(job.error_details || error.detail.empty(), "details come back only if asked for");
  require(is_safe_to_print(ours + notices) && is_safe_to_print(error.detail),
          "a message cannot steer a terminal");
  for (const PrintedText* printed : {&result.standard_output, &result.standard_error}) {
    const PrintedText again = clean_text(printed->text, job.limits.output.text_characters);
    require(is_safe_to_print(printed->text) && again.text == printed->text,
            "printed text is clean, and within its cap");
  }
}

void check_outcome(const RunResult& result, const ex::Job& job, const ex::ChildExit& exit) {
  check_words(result, job);
  check_artifacts(result.artifacts, job.limits.output);
  if (result.status != RunStatus::kOk) {
    require(result.error && !result.error->type.empty() && !result.error->message.empty(),
            "a failure has a cause");
    const bool raised = result.status == RunStatus::kError || result.status == RunStatus::kMemory;
    require(!result.table && !result.result && (raised || result.artifacts.empty()),
            "a failure returns nothing but the files made before an exception");
    require(result.error->line.value_or(1) <= 3, "an error's line is in the snippet");
    return;
  }
  require(exit.wait_status == 0, "only a clean exit is ok");
  require(job.table != (result.table ? ResultUse::kIgnored : ResultUse::kRequired) &&
              job.result != (result.result ? ResultUse::kIgnored : ResultUse::kRequired),
          "what is required is there, and what is ignored is not");
  if (result.table) {
    check_table(*result.table, job.limits.table);
  }
  require(!result.result || (result.result->size() <= job.limits.output.result_bytes &&
                             !error_in_json(*result.result)),
          "a result is JSON within its cap");
}

// Each call of the stream, as if the child had waited for the reply to the one before.
void check_calls(std::string_view stream, const ex::Job& job) {
  ex::CallDispatcher dispatcher(job, deadline_in(std::chrono::hours(1)), {});
  while (const std::optional<ex::Frame> frame = ex::take_frame(stream)) {
    if (frame->kind == ex::FrameKind::kCall) {
      const auto reply = dispatcher.answer(frame->payload);
      require(reply ? !reply->empty() && !has_foreign_word(*reply)
                    : ex::error_code_of(reply.error()) == ex::ErrorCode::kMalformedOutput,
              "a call gets a reply in our own words, or is malformed");
    }
  }
  RunResult result;
  dispatcher.finish(result);
  check_words(result, job);
  std::uint64_t of_functions = 0;
  for (const HostCall& call : result.calls) {
    require(call.function == "f" || call.function == ex::kRequestFunction,
            "a call is listed under a name of the host's");
    of_functions += call.function == "f" ? 1 : 0;
  }
  require(of_functions <= job.limits.calls.calls + 1, "the list of calls is within its cap");
}

auto essence(const RunResult& it) {
  const RunError error = it.error.value_or(RunError());
  return std::make_tuple(it.status, error.type, error.message, it.notices, it.result,
                         it.table ? it.table->csv() : "", it.standard_output.text,
                         it.standard_error.text, it.artifacts.size());
}

}  // namespace

void fuzz_decoder(std::string_view input) {
  const std::uint8_t setting = take_setting(input);
  const ex::Job job = job_for(setting);
  const ex::ChildExit exit = exit_for(take_setting(input));
  const std::size_t piece = 1U + take_setting(input);
  const std::string stream = (setting & 128U) != 0 ? std::string(input) : with_sizes(input);

  const std::optional<RunResult> whole = receive(stream, stream.size(), job, exit);
  const std::optional<RunResult> in_pieces = receive(stream, piece, job, exit);
  if (whole) {
    check_outcome(*whole, job, exit);
  }
  check_calls(stream, job);
  require(!whole || !in_pieces || essence(*whole) == essence(*in_pieces),
          "an outcome does not depend on how the stream was cut");
}

}  // namespace snipgate::fuzz
