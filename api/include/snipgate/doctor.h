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

// Tries each protection, finds the interpreter, and runs one small snippet.
HostReport examine_host(const RunnerOptions& options = {});

}  // namespace snipgate
