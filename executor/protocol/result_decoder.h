// Turns what the child sent, and how it ended, into an outcome.
#pragma once

#include <chrono>
#include <string_view>

#include "executor/backend.h"

namespace snipgate::executor {

// As the parent saw it.
struct ChildExit {
  int wait_status = 0;
  std::chrono::microseconds cpu{0};
  bool refused_thread = false;
};

// The most that a child within the caps sends; the host stops reading beyond it.
std::uint64_t most_output_bytes(const Limits& limits);

// Pure. `output` may be any bytes at all, and they reach the outcome only in the fields
// that are the snippet's.
RunResult decode_result(std::string_view output, const ChildExit& exit, const Job& job);

}  // namespace snipgate::executor
