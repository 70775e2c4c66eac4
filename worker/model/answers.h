// How a job's end is told: to its caller, and in its record.
#pragma once

#include <string>
#include <string_view>

#include "snipgate/runner.h"
#include "worker/model/reply.h"

namespace snipgate::worker {

struct Ending {
  RunResult result;
  // How often the snippet was started.
  int attempts = 0;
  double check_ms = 0;
  // Held or queued.
  double wait_ms = 0;
};

struct Account {
  // The body of the answer, in the form of the job's route.
  std::string answer;
  // For the record: protections, hashes and times.
  Json outcome;
};

Account account_of(const Ending& ending, std::string_view route, const std::string& job_id);

// The answer of POST /run-data, which holds no text of the snippet's but the table.
std::string table_answer(const Ending& ending);

}  // namespace snipgate::worker
