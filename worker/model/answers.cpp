#include "worker/model/answers.h"

#include <algorithm>

#include "api/render/json.h"
#include "base/base64.h"
#include "base/sha256.h"
#include "worker/model/job_request.h"

namespace snipgate::worker {
namespace {

// The library's writer decodes every byte, which for a table of numbers takes longer than all the
// rest of an answer. Nothing if the text needs more than its line ends and quotes escaped.
std::optional<std::string> quickly_escaped(std::string_view text) {
  std::string escaped;
  escaped.reserve(text.size() + text.size() / 8);
  while (true) {
    const std::size_t plain = std::ranges::find_if_not(text, kNeedsNoEscape) - text.begin();
    escaped += text.substr(0, plain);
    if (plain == text.size()) {
      return escaped;
    }
    if (text[plain] != '\n' && text[plain] != '"') {
      return std::nullopt;
    }
    escaped += text[plain] == '\n' ? "\\n" : "\\\"";
    text.remove_prefix(plain + 1);
  }
}

std::string run_answer(const Ending& ending, const std::string& job_id, Json artifacts) {
  const RunResult& result = ending.result;
  Json fields = run_fields(result);
  for (std::size_t at = 0; at < artifacts.size(); ++at) {
    artifacts[at]["data"] = to_base64(result.artifacts[at].content);
  }
  fields["artifacts"] = std::move(artifacts);
  if (result.table) {
    fields["table"]["details"] = details_json(*result.table);
    Json& dtypes = fields["table"]["dtypes"] = Json::array();
    for (const TableColumn& column : result.table->columns) {
      dtypes.push_back(column.dtype);
    }
  }
  fields["timings"]["check_ms"] = ending.check_ms;
  fields["timings"]["wait_ms"] = ending.wait_ms;
  fields["job_id"] = job_id;
  fields["has_result"] = result.result.has_value();
  const auto csv = result.table ? quickly_escaped(result.table->csv()) : std::nullopt;
  if (!csv) {
    return with_result(fields, result);
  }
  // No key before it has this name, and in a string the quotes would be escaped.
  constexpr std::string_view kPlace = R"("csv":")";
  fields["table"]["csv"] = "";
  std::string answer = with_result(fields, result);
  return std::move(answer.insert(answer.find(kPlace) + kPlace.size(), *csv));
}

}  // namespace

Account account_of(const Ending& ending, std::string_view route, const std::string& job_id) {
  const RunResult& result = ending.result;
  Json artifacts = Json::array();
  for (const Artifact& it : result.artifacts) {
    artifacts.push_back({{"name", it.name},
                         {"media_type", it.media_type},
                         {"bytes", it.content.size()},
                         {"sha256", sha256_of(it.content)}});
  }
  Json outcome = {
      {"error_line", result.error && result.error->line ? Json(*result.error->line) : Json()},
      {"error_message", result.error ? Json(result.error->message) : Json()},
      {"protections", result.protections},
      {"attempts", ending.attempts},
      {"run_ms", result.timings.run_ms},
      {"cpu_ms", result.timings.cpu_ms},
      {"table_sha256", result.table ? Json(sha256_of(result.table->csv())) : Json()},
      {"result_sha256", result.result ? Json(sha256_of(*result.result)) : Json()},
      {"artifacts", artifacts},
      {"notices", result.notices}};
  return {route == kTableRoute ? table_answer(ending)
                               : run_answer(ending, job_id, std::move(artifacts)),
          std::move(outcome)};
}

}  // namespace snipgate::worker
