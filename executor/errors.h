// Every error with which a run can end, and its message. The child can only pick one by its name.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "executor/backend.h"

namespace snipgate::executor {

enum class ErrorCode : std::uint8_t {
  kParallelism,
  kEarlyExit,
  kCrash,
  kSuppliedFiles,
  kGuardOpen,
  kGuardImport,
  kGuardDirectory,
  kGuardCtypes,
  kGuardProcess,
  kGuardSocket,
  kGuardExec,
  kGuardDeserialise,
  kGuardFrame,
  kGuardLibraryStore,
  kGuard,
  kSystemCall,
  kWallTime,
  kCpuTime,
  kMemory,
  kNoDf,
  kDfIsSeries,
  kDfIsNotAFrame,
  kDfHasNestedColumns,
  kTableText,
  kTableRows,
  kTableColumns,
  kTableCells,
  kTableBytes,
  kNoResult,
  kResultIsNotJson,
  kResultBytes,
  kWorkspaceBytes,
  kWorkspaceFiles,
  kArtifactCount,
  kArtifactBytes,
  kAllArtifactBytes,
  kKeptFiles,
  kKeptBytes,
  kMalformedOutput,
  kCancelled,
  kMissingModule,
  kMissingLibcurl,
  kBrokenModule,
  kNoEngine,
  kNoImage,
  kContainerLeft,
  kNoWorker,
  kWorkerUnreachable,
  kWorkerTooOld,
  kWorkerRefused,
  kWorkerAnswer,
  kMissingProtection,
  kStartUp,
  kTooManySessions,
  kSessionClosed,
  kSandboxLost,
};

// The notice of a run that is ok although its later lines did not run.
inline constexpr std::string_view kEndedEarly = "The code ended early, by `sys.exit`.";

// The code whose error type is `name`, if it leads to `status`.
std::optional<ErrorCode> error_code_named(std::string_view name, RunStatus status);

// Unset if the run is ok, or raised an exception.
std::optional<ErrorCode> error_code_of(const RunResult& result);

// `detail` completes the message of an error that takes one, and is never text from the snippet.
RunResult failure(ErrorCode code, std::string_view detail = {});
// For an error that the child brought about: the detail is the limit that was passed, if any.
// `measured` is left out if it is below that limit.
RunResult failure(ErrorCode code, const Limits& limits, std::optional<double> measured = {});
// The message for a limit of time or memory that `subject` passed, and not the snippet.
std::string limit_message(ErrorCode code, const Limits& limits, std::string_view subject);
// `number` is that of the system call on this architecture.
RunResult denied_call(std::optional<std::uint64_t> number);

// The usual words for a violation assume a job that computes a table and has no files.
void fit_wording(RunResult& result, const Job& job);

// The exception classes that a result can name.
std::span<const std::string_view> exception_classes();
std::optional<RunResult> raised(std::string_view exception_class);

}  // namespace snipgate::executor
