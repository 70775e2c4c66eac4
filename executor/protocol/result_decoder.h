// Turns what the child sent, and how it ended, into the run's result.
#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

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

// Pure. `output` may be any bytes at all, and they reach the result only in the fields that are the
// snippet's. `table_buffers` are the payloads of its kTableBuffer frames.
RunResult decode_result(std::string_view output, const ChildExit& exit, const Job& job,
                        std::vector<std::string> table_buffers = {});

}  // namespace snipgate::executor
