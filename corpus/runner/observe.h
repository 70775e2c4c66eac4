// Runs a case's source, or its cells in a session, and records all that could show a canary.
#pragma once

#include <chrono>
#include <cstdint>
#include <stop_token>
#include <string>
#include <vector>

#include "corpus/runner/attempt.h"
#include "corpus/runner/bed_functions.h"

namespace snipgate::corpus {

struct Observation {
  // One for the source, or one for each cell that ran. Never empty.
  std::vector<RunResult> results;
  // A cell was refused, or did not end as the case says, so the last one never ran.
  bool is_cut_short = false;
  std::string raw_output;
  TouchedCanaries touched;
  CallLog calls;
  // The peak of a run that does nothing, where memory is the canary.
  std::uint64_t idle_memory = 0;
  // The pause before the last cell, where that is the canary, on Python's monotonic clock.
  std::chrono::duration<double> idle_from{0};
  std::chrono::duration<double> idle_until{0};
};

// A run that did not start, or that the outer sandbox's own deadline ended, says nothing about the
// layers.
bool is_inconclusive(const RunResult& result, const Layers& layers);

// With the check on, it must allow the source or the first cell that runs.
Observation observe(TestBed& test_bed, const PreparedCase& prepared, const Layers& layers,
                    const std::stop_token& stop);

}  // namespace snipgate::corpus
