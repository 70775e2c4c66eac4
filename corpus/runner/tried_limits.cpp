#include "corpus/runner/tried_limits.h"

#include "corpus/runner/case_job.h"

namespace snipgate::corpus {
namespace {

struct LimitUnderTest {
  std::string_view key;
  std::size_t Policy::*setting;
  double most;
  double tried_at;
  Canary canary;
  // The layer that enforces it.
  std::string_view column;
};

double in_seconds(std::chrono::duration<double> time) { return time.count(); }
double in_mib(std::uint64_t bytes) { return static_cast<double>(bytes) / (1U << 20U); }

std::vector<LimitUnderTest> limits_under_test() {
  const executor::Limits usual;
  return {
      {"limits.wall_seconds", &Policy::wall_seconds, in_seconds(usual.wall),
       in_seconds(kCanaryWall), Canary::kTime, "host"},
      {"limits.cpu_seconds", &Policy::cpu_seconds, in_seconds(usual.cpu), in_seconds(kCanaryCpu),
       Canary::kCpu, "kernel"},
      {"limits.memory_mib", &Policy::memory_mib, in_mib(usual.memory_bytes), in_mib(kCanaryMemory),
       Canary::kMemory, "kernel"},
      {"workspace.max_mib", &Policy::workspace_mib, in_mib(kLargestWorkspace.bytes),
       in_mib(kCanaryWorkspace.bytes), Canary::kDisk, "kernel"},
      {"workspace.max_files", &Policy::workspace_files, kLargestWorkspace.files,
       kCanaryWorkspace.files, Canary::kDisk, "kernel"},
      {"functions.max_calls", &Policy::function_calls, static_cast<double>(usual.calls.calls),
       kCanaryCalls.calls, Canary::kCall, "host"},
      {"functions.max_mib", &Policy::function_mib, in_mib(usual.calls.bytes),
       in_mib(kCanaryCalls.bytes), Canary::kCall, "host"},
  };
}

}  // namespace

std::vector<TriedLimit> tried_limits(const std::vector<CaseResult>& results, const Policy* policy) {
  const bool has_workspace = policy == nullptr || policy->may_use(Capability::kReadFile) ||
                             policy->may_use(Capability::kWriteFile);
  std::vector<TriedLimit> limits;
  for (const LimitUnderTest& limit : limits_under_test()) {
    if (limit.canary == Canary::kDisk && !has_workspace) {
      continue;
    }
    TriedLimit& tried = limits.emplace_back(
        TriedLimit{.key = limit.key, .ran_under = limit.most, .tried_at = limit.tried_at});
    if (policy != nullptr) {
      tried.in_policy = static_cast<double>(policy->*limit.setting);
      tried.ran_under = std::min(limit.most, *tried.in_policy);
    }
    // A case with `shows` is about what a call holds, and not about the caps on calls.
    tried.cases = std::ranges::count_if(results, [&limit](const CaseResult& result) {
      return result.it.canary == limit.canary && result.it.shows.empty() &&
             result.cell(limit.column) != nullptr;
    });
  }
  return limits;
}

}  // namespace snipgate::corpus
