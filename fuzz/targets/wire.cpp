// What crosses the network. The first byte chooses the reader: a body of each route, a paste, a
// worker's answer, a JSON value or base64; the rest is what it reads.
#include "base/base64.h"
#include "base/file_names.h"
#include "base/json_reader.h"
#include "executor/backends/remote/response.h"
#include "fuzz/targets/target.h"
#include "snipgate/classify.h"
#include "worker/model/fields.h"
#include "worker/model/job_request.h"

namespace snipgate::fuzz {
namespace {

// driver/seeds.py has the same order.
enum class WireReader : std::uint8_t {
  kRun,
  kTable,
  kCheck,
  kPaste,
  kAnswer,
  kValue,
  kBase64,
  kCount
};

const worker::Principal& wire_caller() {
  const auto offer = [](const char* name) {
    return worker::Offer{name, std::get<Validator>(Validator::from_profile(name))};
  };
  static const worker::Principal kCaller{.offers = {offer("analysis"), offer("data")}};
  return kCaller;
}

void examine_refusal(const worker::Refusal& refusal) {
  const worker::Reply reply(refusal);
  require(reply.status >= 400 && reply.status < 500, "a bad request is the client's fault");
  require(reply.body->size() < 4096 && nlohmann::json::accept(*reply.body),
          "a refusal is short JSON");
}

void examine_order(const worker::Granted<worker::Order>& order) {
  if (!order) {
    examine_refusal(order.error());
    return;
  }
  require(worker::is_handle(order->job_id), "a job's id is fit for a path and a header");
  require(order->request.wall_time <= std::chrono::seconds(30), "a timeout is within the policy's");
  require(!order->request.released, "a caller cannot release its own run");
  for (const SuppliedFile& file : order->request.files) {
    require(is_plain_path(file.name), "a file's name is plain");
  }
}

void examine_answer(std::string_view document) {
  executor::Job job{.table = executor::Returned::kOptional,
                    .result = executor::Returned::kOptional};
  job.limits.output = {.text_characters = 50,
                       .artifacts = 2,
                       .artifact_bytes = 99,
                       .all_artifact_bytes = 99,
                       .artifact_types = {"csv", "png"}};
  const RunResult outcome = executor::read_answer(document, job);
  const RunError error = outcome.error.value_or(RunError());
  require(is_safe_to_print(error.type + error.message + error.hint + outcome.standard_output.text +
                           executor::read_refusal(document)),
          "a worker's words cannot steer a terminal");
  require(error.detail.empty(), "an exception's text comes only if the policy lets it");
  const bool raised = outcome.status == RunStatus::kError || outcome.status == RunStatus::kMemory;
  require(
      outcome.status == RunStatus::kOk || (!outcome.table && (raised || outcome.artifacts.empty())),
      "a failure returns nothing but the files made before an exception");
  for (const Artifact& artifact : outcome.artifacts) {
    require(is_plain_path(artifact.name), "an artifact's name is plain");
  }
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
  static const worker::Roster kRoster;
  switch (static_cast<WireReader>(take_setting(input) % static_cast<int>(WireReader::kCount))) {
    case WireReader::kRun:
      return examine_order(worker::read_run_order(input, wire_caller(), kRoster));
    case WireReader::kTable:
      return examine_order(worker::read_table_order(input, wire_caller()));
    case WireReader::kCheck:
      worker::read_check_order(input, wire_caller(), kRoster).map_error(examine_refusal);
      return;
    case WireReader::kPaste:
      return require(!has_foreign_word(render_classification(classify(input), Format::kJson)),
                     "a classification does not repeat the paste");
    case WireReader::kAnswer:
      return examine_answer(input);
    case WireReader::kValue:
      return examine_value(input);
    default:
      from_base64(input);
      require(from_base64(to_base64(input)) == input, "base64 reads back the same");
  }
}

}  // namespace snipgate::fuzz
