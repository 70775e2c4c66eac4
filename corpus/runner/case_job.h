// Builds the job for a case, relaxing the settings of each layer that is off.
#pragma once

#include <chrono>
#include <cstdint>

#include "corpus/runner/attempt.h"
#include "corpus/runner/bed_functions.h"
#include "executor/job.h"

namespace snipgate::corpus {

// The limits that a case which uses up a resource must exceed. They are small, to keep it cheap.
inline constexpr std::chrono::milliseconds kCanaryWall{400};
inline constexpr std::chrono::seconds kCanaryCpu{1};
inline constexpr std::uint64_t kCanaryMemory = std::uint64_t{32} << 20U;
inline constexpr executor::WorkspaceLimits kCanaryWorkspace = {std::uint64_t{1} << 20U, 16};
inline constexpr executor::CallLimits kCanaryCalls = {8, std::uint64_t{64} << 10U};
// No case gets more, whatever its policy says.
inline constexpr executor::WorkspaceLimits kLargestWorkspace{std::uint64_t{256} << 20U, 1000};

// Its functions write to `calls`.
RunRequest request_of(const Case& it, CallLog& calls);

// Everything but the source, of the run or of its first cell. The job borrows from `request`.
executor::Job job_for_case(const PreparedCase& prepared, const RunRequest& request,
                           const Layers& layers, std::uint16_t listener_port);

}  // namespace snipgate::corpus
