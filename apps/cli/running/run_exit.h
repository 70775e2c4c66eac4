// How a run's result becomes the exit status of `run`.
#pragma once

#include "apps/cli/console.h"
#include "snipgate/run.h"

namespace snipgate::cli {

inline Exit exit_for_run(RunStatus status) {
  switch (status) {
    case RunStatus::kOk:
      return Exit::kOk;
    case RunStatus::kDenied:
      return Exit::kDenied;
    case RunStatus::kUnavailable:
      return Exit::kInternalError;
    default:
      return Exit::kRunFailed;
  }
}

inline bool has_bad_input(const RunResult& result) {
  return result.error && result.error->type == kBadInput;
}

inline Exit print_bad_input(const RunError& error) {
  return print_error(error.message + (error.hint.empty() ? "" : " ") + error.hint);
}

}  // namespace snipgate::cli
