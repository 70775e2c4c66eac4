// How a job ended, and the part of that which goes into its record.
#pragma once

#include <string>
#include <string_view>

#include "snipgate/run.h"
#include "worker/response.h"

namespace snipgate::worker {

struct JobResult {
  RunResult run;
  // How often the snippet was started.
  int attempts = 0;
  double check_ms = 0;
  // The time for which it was held or queued.
  double wait_ms = 0;
  // In place of the run's findings, for a job that is known only from the store.
  std::optional<Json> stored_findings;
};

JobResult failed_job(RunStatus status, std::string type, std::string message,
                     std::string hint = "");

// Sets `state_lost`. The notice about a loss comes first, where the remote backend expects it.
void tell_state_lost(RunResult& run, std::string notice);

// The record's protections, hashes and times. `csv` is that of the result's table, if it has one.
Json outcome_json(const JobResult& result, std::string_view csv);

}  // namespace snipgate::worker
