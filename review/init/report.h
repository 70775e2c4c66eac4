// What `policy init` says about the policy that it made.
#pragma once

#include <string>
#include <vector>

#include "review/init/init.h"

namespace snipgate::init {

struct InitReport {
  Proposal proposal;
  // Empty for what was not written.
  std::string path;
  std::string workflow_path;
  // The policy that applied until now, in words.
  std::string before;
  std::vector<SkippedInput> skipped;
  LeftOut left_out;
  // The command that stores the baseline which the workflow names, if it names one.
  std::string next_command;
};

std::string report_as_text(const InitReport& report);
std::string report_as_json(const InitReport& report);

}  // namespace snipgate::init
