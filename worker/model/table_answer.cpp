#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <fstream>

#include "api/render/json.h"
#include "worker/model/answers.h"

namespace snipgate::worker {
namespace {

struct Reason {
  std::string_view name;
  int exit_code;
};

// As in worker/http/openapi.yaml. A code never changes its meaning. The first seven stand for a
// status, where the rule or the error has no code of its own.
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
    {"text-pattern", 40},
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

std::string_view general_reason(RunStatus status) {
  switch (status) {
    case RunStatus::kError:
      return "exception";
    case RunStatus::kDenied:
      return "denied";
    case RunStatus::kViolation:
      return "violation";
    case RunStatus::kOutputRejected:
      return "output-rejected";
    case RunStatus::kMemory:
      return "memory";
    case RunStatus::kCancelled:
      return "cancelled";
    default:
      return "unavailable";
  }
}

struct Failure {
  // A rule, or an error's type.
  std::string cause;
  std::optional<PassedCap> cap;
  std::string words;
};

Failure failure_in(const RunResult& result) {
  constexpr std::size_t kLongest = 2000;
  if (const auto& error = result.error) {
    return {error->type, error->cap,
            fmt::format("{}{} {}", error->line ? fmt::format("line {}: ", *error->line) : "",
                        error->message, error->hint)};
  }
  Failure failure;
  std::size_t left_out = 0;
  for (const Finding& it : result.findings) {
    if (it.severity != Severity::kError) {
      continue;
    }
    const std::string line =
        fmt::format("line {}: {}: {} {}", it.line, it.rule, it.message, it.hint);
    if (failure.words.empty()) {
      failure = {it.rule, it.cap, line};
    } else if (failure.words.size() + line.size() < kLongest) {
      failure.words += "\n" + line;
    } else {
      ++left_out;
    }
  }
  if (left_out > 0) {
    failure.words += fmt::format("\n... and {} more.", left_out);
  }
  return failure;
}

std::optional<std::int64_t> number_in_file(const char* path, std::string_view after = "") {
  std::ifstream file(path);
  for (std::string word; word != after && file >> word;) {
  }
  std::int64_t number = 0;
  return file >> number ? std::optional(number) : std::nullopt;
}

// What the kernel could give without swapping, or what is left in a container, if that is less.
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

std::string table_answer(const Ending& ending) {
  const RunResult& result = ending.result;
  const RunTimings& timings = result.timings;
  // A policy that only advises `df` can end well without one.
  const bool lacks_table = result.status == RunStatus::kOk && !result.table;
  const Failure failure =
      lacks_table ? Failure{"df-is-missing", {}, "The snippet ended without a value in `df`."}
                  : failure_in(result);
  const Reason* reason = reason_named(failure.cause);
  if (reason == nullptr && result.status != RunStatus::kOk) {
    reason = reason_named(general_reason(result.status));
  }
  return serialise({{"exit_code", reason != nullptr ? reason->exit_code : 0},
                    {"timed_out", result.status == RunStatus::kTimeout},
                    {"reason", reason != nullptr ? Json(reason->name) : Json()},
                    {"measured", failure.cap ? amount_json(failure.cap->measured) : Json()},
                    {"limit", failure.cap ? amount_json(failure.cap->limit) : Json()},
                    {"csv_text", result.table ? Json(result.table->csv()) : Json()},
                    {"stderr_tail", failure.words},
                    {"wall_s", (ending.check_ms + ending.wait_ms + timings.total_ms) / 1000},
                    {"attempts", ending.attempts},
                    {"timings",
                     {{"check_ms", ending.check_ms},
                      {"wait_ms", ending.wait_ms},
                      {"start_ms", timings.start_ms},
                      {"run_ms", timings.run_ms},
                      {"cpu_ms", timings.cpu_ms}}},
                    {"version", SNIPGATE_VERSION},
                    {"mem_available_mb", available_mib()}});
}

}  // namespace snipgate::worker
