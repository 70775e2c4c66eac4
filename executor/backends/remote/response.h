// Validates a worker's response as strictly as a child's output: the worker may be compromised.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tl/expected.hpp>

#include "executor/backend.h"

namespace snipgate::executor {

// The longest run document that the job's caps allow.
std::uint64_t most_response_bytes(const Limits& limits);

RunResult read_response(std::string_view document, const Job& job);

struct CellAnswer {
  RunResult result;
  // Unset if the cell did not get its turn.
  std::optional<std::uint64_t> number;
};

// Without the worker's notice about a loss of state: the host's session adds its own.
tl::expected<CellAnswer, RunResult> read_cell_response(std::string_view document, const Job& job);

// The run document inside a job's document, if the job has ended.
std::optional<std::string> answer_of_job(std::string_view document);

// Whether a job's document says that it waits for approval.
bool is_held(std::string_view document);

// The message of an error document, fit for a terminal. Empty if it is none.
std::string read_error_message(std::string_view document);
// Whether an error document says that the session is not where the cell expected it.
bool is_unexpected_cell(std::string_view document);

}  // namespace snipgate::executor
