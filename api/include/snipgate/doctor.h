// What this machine offers the sandbox.
#pragma once

#include <string>
#include <vector>

#include "snipgate/runner.h"

namespace snipgate {

struct HostCheck {
  std::string name;
  bool available = false;
  bool required = false;
  std::string detail;
  // What to do if it is not available.
  std::string advice;
};

struct HostReport {
  std::vector<HostCheck> checks;

  // Whether snippets can run.
  bool ready() const;
};

// Tries each protection, finds the interpreter, and runs one small snippet.
HostReport examine_host(const RunnerOptions& options = {});

}  // namespace snipgate
