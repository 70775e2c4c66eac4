// What lint and the comparison with its profile say of a team's policy. Those are in a higher
// layer, so the command hands the report this plain data.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "snipgate/finding.h"

namespace snipgate::corpus {

struct PolicyFinding : Finding {
  bool fails() const { return accepted.empty() && (is_risky || !is_warning()); }

  std::string path;
  // The name by which `[[lint.accept]]` refers to it.
  std::string entry;
  bool is_risky = false;
  // The reason, if the policy accepts it.
  std::string accepted;
};

struct PolicyChange {
  bool is_uncovered() const { return gives_reach && covered_by.empty(); }

  std::string key;
  // The entry of a list that it is about, if any.
  std::string subject;
  std::string message;
  // "looser", "stricter", "mixed" or "equal".
  std::string direction;
  std::string file;
  // 0 if no file names the key.
  std::uint32_t line = 0;
  // A snippet that only one of the two allows, and which one, if there is such a snippet.
  std::string witness;
  std::string witness_outcome;
  bool gives_reach = false;
  // The ids of the bypasses that use that reach, and were stopped.
  std::vector<std::string> covered_by;
  // Why a loosening needs no case, or how to write one for it.
  std::string note;
};

struct PolicyReview {
  std::string profile;
  std::vector<PolicyFinding> findings;
  std::vector<PolicyChange> changes;
};

}  // namespace snipgate::corpus
