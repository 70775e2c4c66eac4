// What this machine offers the process backend.
#pragma once

#include <string>
#include <vector>

namespace snipgate::executor {

struct HostFeature {
  std::string name;
  bool available = false;
  // Nothing runs while a required feature is not available. Of Landlock and a private root one is
  // enough, so each is required only where the other is missing.
  bool required = false;
  std::string detail;
  // What to do about a feature that is not available; otherwise empty.
  std::string advice;
};

// Tries each protection in a child process.
std::vector<HostFeature> probe_host();

}  // namespace snipgate::executor
