// The job for a case, with the settings of each layer that is off relaxed.
#pragma once

#include <chrono>
#include <cstdint>

#include "corpus/runner/trial.h"
#include "executor/job.h"

namespace snipgate::corpus {

// The limits that a resource's canary is measured against. Small, so that passing them costs
// little.
inline constexpr std::chrono::milliseconds kCanaryWall{400};
inline constexpr std::chrono::seconds kCanaryCpu{1};
inline constexpr std::uint64_t kCanaryMemory = std::uint64_t{32} << 20U;
inline constexpr executor::WorkspaceLimits kCanaryWorkspace = {std::uint64_t{1} << 20U, 16};

RunRequest request_of(const Case& it);

// Everything but the source. The job borrows from `request`.
executor::Job job_for_trial(const Trial& trial, const RunRequest& request, const Layers& layers,
                            std::uint16_t listener_port);

}  // namespace snipgate::corpus
