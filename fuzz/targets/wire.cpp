// Fuzzes the parsers of what crosses the network. The first byte chooses one: a route's body, text
// to classify, a worker's response, a JSON value or base64.
#include "base/base64.h"
#include "base/file_names.h"
#include "base/json_reader.h"
#include "executor/backends/remote/response.h"
#include "fuzz/targets/target.h"
#include "snipgate/classify.h"
#include "worker/config/identifier.h"
#include "worker/http/request_parser.h"

namespace snipgate::fuzz {
namespace {

// driver/seeds.py has the same order.
enum class WireReader : std::uint8_t {
  kRun,
  kTable,
  kCheck,
  kPaste,
  kResponse,
  kValue,
  kBase64,
  kCount
};

const worker::Principal& wire_caller() {
  const auto profile = [](const char* name) {
    return worker::NamedPolicy{name, std::get<Validator>(Validator::from_profile(name))};
  };
  static const worker::Principal kCaller{.profiles = {profile("analysis"), profile("data")}};
  return kCaller;
}

void examine_error(const worker::ApiError& error) {
  const worker::Response response(error);
  require(response.status >= 400 && response.status < 500, "a bad request is the client's fault");
  require(response.body->size() < 4096 && nlohmann::json::accept(*response.body),
          "an error is short JSON");
}

void examine_job_request(const worker::ApiResult<worker::JobRequest>& request) {
  if (!request) {
    examine_error(request.error());
    return;
  }
  require(worker::is_identifier(request->job_id), "a job's id is fit for a path and a header");
  require(request->run.wall_time <= std::chrono::seconds(30), "a timeout is within the policy's");
  require(!request->run.released, "a caller cannot release its own run");
  for (const SuppliedFile& file : request->run.files) {
    require(is_plain_path(file.name), "a file's name is plain");
  }
}

void examine_response(std::string_view body) {
  executor::Job job{.table = ResultUse::kOptional, .result = ResultUse::kOptional};
  job.limits.output = {.text_characters = 50,
                       .artifacts = 2,
                       .artifact_bytes = 99,
                       .all_artifact_bytes = 99,
                       .artifact_types = {"csv", "png"}};
  const RunResult result = executor::read_response(body, job);
  const RunError error = result.error.value_or(RunError());
  require(is_safe_to_print(error.type + error.message + error.hint + result.standard_output.text +
                           executor::read_error_message(body)),
          "a worker's words cannot steer a terminal");
  require(error.detail.empty(), "an exception's text comes only if the policy lets it");
  const bool raised = result.status == RunStatus::kError || result.status == RunStatus::kMemory;
  require(
      result.status == RunStatus::kOk || (!result.table && (raised || result.artifacts.empty())),
      "a failure returns nothing but the files made before an exception");
  for (const Artifact& artifact : result.artifacts) {
    require(is_plain_path(artifact.name), "an artifact's name is plain");
  }
  for (const Display& display : result.displays) {
    require(is_safe_to_print(display.text + display.content), "a display cannot steer a terminal");
  }
  const auto cell = executor::read_cell_response(body, job);
  require(!cell || cell->result.status == result.status, "a cell's answer reads as a run's does");
  executor::answer_of_job(body);
  executor::is_unexpected_cell(body);
}

void examine_value(std::string_view text) {
  const auto read = read_json(text, {.verbatim = {"*"}});
  if (!read) {
    return;
  }
  nlohmann::json rebuilt = *read;
  if (rebuilt.is_structured()) {
    for (nlohmann::json& member : rebuilt) {
      member = nlohmann::json::parse(member.get<std::string>());
    }
  }
  require(rebuilt == nlohmann::json::parse(text), "a value that is kept as text means the same");
}

}  // namespace

void fuzz_wire(std::string_view input) {
  static const worker::Auth kAuth;
  switch (static_cast<WireReader>(take_setting(input) % static_cast<int>(WireReader::kCount))) {
    case WireReader::kRun:
      return examine_job_request(worker::parse_run_request(input, wire_caller(), kAuth));
    case WireReader::kTable:
      return examine_job_request(worker::parse_table_request(input, wire_caller()));
    case WireReader::kCheck:
      worker::parse_check_request(input, wire_caller(), kAuth).map_error(examine_error);
      return;
    case WireReader::kPaste:
      return require(!has_foreign_word(render_classification(classify(input), Format::kJson)),
                     "a classification does not repeat the paste");
    case WireReader::kResponse:
      return examine_response(input);
    case WireReader::kValue:
      return examine_value(input);
    default:
      from_base64(input);
      require(from_base64(to_base64(input)) == input, "base64 reads back the same");
  }
}

}  // namespace snipgate::fuzz
