// The response of POST /run-data, with an exit code for each way in which a job can fail.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <fstream>

#include "api/render/json.h"
#include "worker/jobs/job_response.h"

namespace snipgate::worker {
namespace {

struct Reason {
  std::string_view name;
  int exit_code;
};

// As in worker/http/openapi.yaml. A code never changes its meaning. The first seven are fallbacks,
// for a rule or an error that has no code of its own.
// clang-format off
constexpr auto kReasons = std::to_array<Reason>({
    {"exception", 1}, {"denied", 2}, {"violation", 3}, {"output-rejected", 4}, {"memory", 5},
    {"cancelled", 6}, {"unavailable", 7},
    {"source-encoding", 10}, {"markdown-fence", 11}, {"source-size", 12}, {"deep-nesting", 13},
    {"syntax-error", 14}, {"newer-syntax", 15}, {"analysis-limit", 16}, {"forbidden-import", 17},
    {"star-import", 18}, {"unlisted-member", 19}, {"denied-member", 20}, {"module-as-value", 21},
    {"library-store", 22}, {"forbidden-syntax", 23}, {"undefined-name", 24}, {"reserved-name", 25},
    {"kept-type", 26}, {"private-attribute", 27}, {"frame-attribute", 28}, {"file-access", 29},
    {"unsafe-path", 30}, {"network-access", 31}, {"unlisted-domain", 32},
    {"forbidden-capability", 33}, {"unsafe-argument", 34}, {"unchecked-call", 35},
    {"computed-code-string", 36}, {"literal-data", 37}, {"missing-df", 38}, {"ignored-input", 39},
    {"text-pattern", 40}, {"notebook-magic", 41},
    {"wall-time", 70}, {"cpu-time", 71}, {"early-exit", 72}, {"crash", 73}, {"parallelism", 74},
    {"df-is-missing", 80}, {"df-is-series", 81}, {"df-is-not-a-frame", 82},
    {"df-has-nested-columns", 83}, {"table-rows", 84}, {"table-columns", 85}, {"table-cells", 86},
    {"table-bytes", 87}, {"table-has-no-numbers", 88}, {"table-header", 89}, {"table-cell", 90},
    {"malformed-output", 91}, {"table-text", 92},
});
// clang-format on

const Reason* reason_named(std::string_view name) {
  const auto* found = std::ranges::find(kReasons, name, &Reason::name);
  return found == kReasons.end() ? nullptr : found;
}

// The fallback for each RunStatus, in the order of the enumeration.
constexpr std::array<std::string_view, kStatusNames.size()> kFallbackReasons = {
    "",       "denied",          "exception", "violation",  "unavailable",
    "memory", "output-rejected", "cancelled", "unavailable"};

// The type is a rule's id if the check denied the snippet. The message is for `stderr_tail`.
RunError summarise_error(const RunResult& run) {
  constexpr std::size_t kMaxLength = 2000;
  // A policy in which `df` is optional can end well without one.
  if (run.status == RunStatus::kOk && !run.table) {
    return {.type = "df-is-missing", .message = "The snippet ended without a value in `df`."};
  }
  if (const auto& error = run.error) {
    const std::string line = error->line ? fmt::format("line {}: ", *error->line) : "";
    return {.type = error->type,
            .message = line + error->message + " " + error->hint,
            .cap = error->cap};
  }
  RunError summary;
  std::size_t left_out = 0;
  for (const Finding& it : run.findings) {
    if (it.is_warning()) {
      continue;
    }
    const std::string line =
        fmt::format("line {}: {}: {} {}", it.line, it.rule, it.message, it.hint);
    if (summary.message.empty()) {
      summary = {.type = it.rule, .message = line, .cap = it.cap};
    } else if (summary.message.size() + line.size() < kMaxLength) {
      summary.message += "\n" + line;
    } else {
      ++left_out;
    }
  }
  if (left_out > 0) {
    summary.message += fmt::format("\n... and {} more.", left_out);
  }
  return summary;
}

std::optional<std::int64_t> number_in_file(const char* path, std::string_view after = "") {
  std::ifstream file(path);
  for (std::string word; word != after && file >> word;) {
  }
  std::int64_t number = 0;
  return file >> number ? std::optional(number) : std::nullopt;
}

// The memory that is available without swapping, or what is left in the container if that is less.
Json available_mib() {
  const std::optional<std::int64_t> kib = number_in_file("/proc/meminfo", "MemAvailable:");
  if (!kib) {
    return nullptr;
  }
  std::int64_t bytes = *kib * 1024;
  for (const auto& [cap, used] :
       {std::pair{"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory.current"},
        {"/sys/fs/cgroup/memory/memory.limit_in_bytes",
         "/sys/fs/cgroup/memory/memory.usage_in_bytes"}}) {
    if (const auto limit = number_in_file(cap)) {
      bytes = std::clamp<std::int64_t>(*limit - number_in_file(used).value_or(0), 0, bytes);
    }
  }
  return bytes / (1 << 20);
}

}  // namespace

Json table_response(const JobResult& result) {
  const RunResult& run = result.run;
  const RunTimings& timings = run.timings;
  const RunError error = summarise_error(run);
  const Reason* reason = reason_named(error.type);
  if (reason == nullptr) {
    reason = reason_named(kFallbackReasons.at(static_cast<std::size_t>(run.status)));
  }
  return {{"exit_code", reason != nullptr ? reason->exit_code : 0},
          {"timed_out", run.status == RunStatus::kTimeout},
          {"reason", reason != nullptr ? Json(reason->name) : Json()},
          {"measured", error.cap ? amount_json(error.cap->measured) : Json()},
          {"limit", error.cap ? amount_json(error.cap->limit) : Json()},
          {"csv_text", run.table ? Json(run.table->csv()) : Json()},
          {"stderr_tail", error.message},
          {"wall_s", (result.check_ms + result.wait_ms + timings.total_ms) / 1000},
          {"attempts", result.attempts},
          {"timings",
           {{"check_ms", result.check_ms},
            {"wait_ms", result.wait_ms},
            {"start_ms", timings.start_ms},
            {"run_ms", timings.run_ms},
            {"cpu_ms", timings.cpu_ms}}},
          {"version", SNIPGATE_VERSION},
          {"mem_available_mb", available_mib()}};
}

}  // namespace snipgate::worker
