// How a job ended, and the part of that which goes into its record.
#pragma once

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
};

// The record's protections, hashes and times. `csv` is that of the result's table, if it has one.
Json outcome_json(const JobResult& result, std::string_view csv);

}  // namespace snipgate::worker
