// Reminds a model of what lasts between runs, when it misses a file or a variable.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "analyzer/policy/policy.h"
#include "snipgate/run.h"

namespace snipgate {

// What a run has of those before it.
struct Continuity {
  enum class Kind : std::uint8_t {
    kOneOff,
    kSession,
    // It has lost its state or was reset, at some time before this cell.
    kRestartedSession,
  };
  Kind kind = Kind::kOneOff;
  bool keeps_files = false;
  // The names of the files that it started with. Not used if files are kept: a snippet chose those.
  std::vector<std::string> files = {};
};

// Adds to the hint of an exception about a missing file or name.
void add_reminder(RunResult& result, const Policy& policy, const Continuity& continuity);

bool misses_a_name(const std::vector<Finding>& findings);
// Empty if nothing is gone.
std::string_view reminder_of_names(Continuity::Kind kind);

}  // namespace snipgate
