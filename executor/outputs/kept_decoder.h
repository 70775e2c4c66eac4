// The files to keep, in a child's report. Any name may be forged; the content is never looked at.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "executor/backend.h"
#include "executor/errors.h"
#include "executor/frames.h"

namespace snipgate::executor {

// The most that kept files within the quota add to a report.
std::uint64_t most_kept_bytes(const OutputLimits& limits);

class KeptDecoder {
 public:
  explicit KeptDecoder(OutputLimits limits) : limits_(std::move(limits)) {}

  // False for a frame that is not about kept files, or may not stand here.
  bool take(const Frame& frame);

  // Adds the files whose names pass and a notice for the rest, or gives the quota that was passed.
  std::optional<ErrorCode> add_to(RunResult& result) &&;

 private:
  OutputLimits limits_;
  std::optional<ErrorCode> passed_quota_;
  std::vector<SuppliedFile> sent_;
  std::uint64_t bytes_ = 0;
  bool unchanged_ = false;
};

}  // namespace snipgate::executor
