// The artifacts in a child's report. Any name and any content may be forged.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "executor/backend.h"
#include "executor/protocol/causes.h"
#include "executor/protocol/frames.h"

namespace snipgate::executor {

// The most that artifacts within the caps add to a report.
std::uint64_t most_artifact_bytes(const OutputLimits& limits);

class ArtifactDecoder {
 public:
  explicit ArtifactDecoder(const OutputLimits& limits) : limits_(limits) {}

  // False for a frame that is not about artifacts, or may not stand here.
  bool take(const Frame& frame);

  // Adds the artifacts that pass and notices for the rest, or gives the cap that was passed.
  std::optional<Cause> add_to(Outcome& outcome) &&;

 private:
  OutputLimits limits_;
  std::optional<Cause> passed_cap_;
  std::vector<Artifact> sent_;
  std::uint64_t bytes_ = 0;
  // How many files the child kept back: for their type, as empty, and for their name.
  std::optional<std::vector<std::uint64_t>> kept_back_;
};

}  // namespace snipgate::executor
