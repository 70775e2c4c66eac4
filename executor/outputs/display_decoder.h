// Collects what `display()` and a last expression show, as it arrives. Any byte may be forged.
#pragma once

#include <cstdint>
#include <vector>

#include "executor/frames.h"
#include "executor/job.h"

namespace snipgate::executor {

class DisplayCollector {
 public:
  explicit DisplayCollector(const OutputLimits& limits) : room_(limits.text_characters) {}

  // False for another kind of frame.
  bool consume(const Frame& frame);
  void add_to(RunResult& result) const;

 private:
  std::uint64_t room_;
  std::vector<Display> displays_;
};

}  // namespace snipgate::executor
