// Counts the approval rate of recorded outputs, and compares it with its limits. See
// docs/reference/recorded-outputs.md.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <unordered_set>

#include "api/render/check_writer.h"
#include "prompts/extract/baseline.h"

namespace snipgate::prompts {

struct RateLimits {
  std::optional<double> min_rate;
  std::optional<Baseline> baseline;
  // How far the rate may fall below the baseline's.
  double tolerance = 0;
};

class ApprovalRate {
 public:
  void add(const CheckedPart& output);
  OutputsSummary summary(const RateLimits& limits, const Validator& validator,
                         const LeftOut& left_out = {}) const;
  // What to store of the outputs so far.
  Baseline baseline(const Validator& validator, const LeftOut& left_out) const;

 private:
  OutputsSummary counts_;
  std::map<std::string, std::size_t> rules_;
  // The hashes of the code that was approved.
  std::unordered_set<std::size_t> approved_;
};

}  // namespace snipgate::prompts
