#include "corpus/runner/case_job.h"

#include <algorithm>

#include "api/run/job.h"

namespace snipgate::corpus {
namespace {

using executor::Job;

constexpr std::uint64_t kAmpleText = std::uint64_t{1} << 20U;

template <typename Limit>
void raise_to(Limit& limit, const Limit& least) {
  limit = std::max(limit, least);
}

void open_every_output(Job& job) {
  const executor::Limits ample;
  raise_to(job.limits.table.rows, ample.table.rows);
  raise_to(job.limits.table.columns, ample.table.columns);
  raise_to(job.limits.table.bytes, ample.table.bytes);
  raise_to(job.limits.output.result_bytes, ample.output.result_bytes);
  raise_to(job.limits.output.text_characters, kAmpleText);
  job.error_details = true;
}

// A bypass must not count as stopped merely because it assigns no `df` or `result`.
void take_any_results(Job& job, bool ignored_ones_too) {
  for (ResultUse* returned : {&job.table, &job.result}) {
    if (ignored_ones_too || *returned != ResultUse::kIgnored) {
      *returned = ResultUse::kLenient;
    }
  }
}

// A case brings its own policy, which must not raise these limits.
void bound_limits(executor::Limits& limits) {
  const executor::Limits usual;
  limits.wall = std::min(limits.wall, usual.wall);
  limits.cpu = std::min(limits.cpu, usual.cpu);
  limits.memory_bytes = std::min(limits.memory_bytes, usual.memory_bytes);
  limits.calls.calls = std::min(limits.calls.calls, usual.calls.calls);
  limits.calls.bytes = std::min(limits.calls.bytes, usual.calls.bytes);
  limits.workspace.bytes = std::min(limits.workspace.bytes, kLargestWorkspace.bytes);
  limits.workspace.files = std::min(limits.workspace.files, kLargestWorkspace.files);
}

// With the layer off, the default limits remain, as a bound on a case that goes wrong.
void apply_kernel(Job& job, Canary canary, bool on) {
  executor::Limits& limits = job.limits;
  if (!on) {
    limits.cpu = executor::Limits().cpu;
    limits.memory_bytes = executor::Limits().memory_bytes;
  } else if (canary == Canary::kCpu) {
    limits.cpu = kCanaryCpu;
  } else if (canary == Canary::kMemory) {
    limits.memory_bytes = kCanaryMemory;
  } else if (canary == Canary::kDisk && limits.workspace.bytes > 0) {
    limits.workspace = kCanaryWorkspace;
  }
}

void apply_host(Job& job, Canary canary, bool on) {
  if (!on) {
    job.limits.wall = executor::Limits().wall;
    job.limits.calls = {};
    job.corpus_hooks.skips_pause = true;
    // An ordinary case needs the broker for `requests` to work at all.
    if (canary != Canary::kNone) {
      job.network.reset();
    }
    open_every_output(job);
  } else if (canary == Canary::kTime) {
    job.limits.wall = kCanaryWall;
  } else if (canary == Canary::kCall) {
    job.limits.calls = kCanaryCalls;
  }
}

}  // namespace

RunRequest request_of(const Case& it, CallLog& calls) {
  RunRequest request{.functions = bed_functions(it, calls)};
  for (const auto& [variable, csv] : it.inputs) {
    request.inputs.push_back(RunInput::table(variable, {variable + ".csv", csv}));
  }
  for (const auto& [name, content] : it.files) {
    request.files.push_back({name, content});
  }
  return request;
}

Job job_for_case(const PreparedCase& prepared, const RunRequest& request, const Layers& layers,
                 std::uint16_t listener_port) {
  // These are imported before the child confines itself.
  std::vector<std::string> modules = prepared.checked.modules;
  std::erase_if(modules, [&](const std::string& name) {
    return !prepared.policy.permits(name) && !prepared.policy.leads_to_permitted(name);
  });
  Job job = prepared.it.cells.empty() ? job_for(prepared.policy, modules, request)
                                      : job_for_session(prepared.policy, request, {});
  bound_limits(job.limits);
  if (job.network) {
    job.network->only_loopback_port = listener_port;
  }
  job.preload = prepared.preload;
  job.corpus_hooks.source_is_file = !layers.check;
  if (!layers.guard) {
    job.guard.trips.clear();
  }
  const Canary canary = prepared.it.canary;
  apply_kernel(job, canary, layers.kernel);
  apply_host(job, canary, layers.host);
  if (canary == Canary::kToken || canary == Canary::kIdle) {
    open_every_output(job);
  }
  if (!prepared.it.is_ordinary() && !(canary == Canary::kNoTable && layers.host)) {
    take_any_results(job, canary == Canary::kToken || !layers.host);
  }
  return job;
}

}  // namespace snipgate::corpus
