// Validates a worker's response as strictly as a child's output: the worker may be compromised.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "executor/backend.h"

namespace snipgate::executor {

// The longest run document that the job's caps allow.
std::uint64_t most_response_bytes(const Limits& limits);

RunResult read_response(std::string_view document, const Job& job);

// Whether a job's document says that it waits for approval.
bool is_held(std::string_view document);

// The message of an error document, fit for a terminal. Empty if it is none.
std::string read_error_message(std::string_view document);

}  // namespace snipgate::executor
