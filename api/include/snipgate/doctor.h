// What this machine offers the sandbox.
#pragma once

#include <vector>

#include "snipgate/host_check.h"
#include "snipgate/runner.h"

namespace snipgate {

struct HostReport {
  std::vector<HostCheck> checks;

  // Whether snippets can run.
  bool ready() const;
};

// Tries each protection, finds the interpreter, and tries each installed library of the built-in
// profiles in the sandbox.
HostReport examine_host(const RunnerOptions& options = {});
// The same with the libraries of one policy, under that policy.
HostReport examine_host_for(const Validator& validator, const RunnerOptions& options = {});

}  // namespace snipgate
