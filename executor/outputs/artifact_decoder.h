// The artifacts in a child's report. Any name and any content may be forged.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "executor/backend.h"
#include "executor/errors.h"
#include "executor/frames.h"

namespace snipgate::executor {

// The most that artifacts within the caps add to a report.
std::uint64_t most_artifact_bytes(const OutputLimits& limits);

class ArtifactDecoder {
 public:
  explicit ArtifactDecoder(OutputLimits limits) : limits_(std::move(limits)) {}

  // False for a frame that is not about artifacts, or may not stand here.
  bool take(const Frame& frame);

  // Adds the artifacts that pass and notices for the rest, or gives the cap that was passed.
  std::optional<ErrorCode> add_to(RunResult& result) &&;

 private:
  bool take_left_out(std::string_view payload);

  OutputLimits limits_;
  std::optional<ErrorCode> passed_cap_;
  std::vector<Artifact> sent_;
  std::uint64_t bytes_ = 0;
  // From each reason to the names of the files that were left out for it.
  std::map<std::string_view, std::vector<std::string>> left_out_;
};

}  // namespace snipgate::executor
