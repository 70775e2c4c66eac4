// Validates the arguments that the child sent for a host function. Every byte may be forged.
//
// They are a list with a list for each: its keyword (empty if it is positional) and its JSON, or
// its keyword, a table's layout, its head and its buffers. harness/call_arguments.py writes them.
#pragma once

#include <cstdint>
#include <string_view>
#include <tl/expected.hpp>
#include <vector>

#include "executor/job.h"

namespace snipgate::executor {

inline constexpr std::uint64_t kMostArguments = 1000;

enum class ArgumentError : std::uint8_t { kMalformed, kTooLarge };

// The caps on a table that is an argument.
TableLimits argument_table_limits(const Limits& limits);

// Pure; memory grows only with the input.
tl::expected<std::vector<HostArgument>, ArgumentError> decode_arguments(std::string_view payload,
                                                                        const Limits& limits);

// Whether it is JSON, in which NaN, Infinity and -Infinity may stand as they do for Python.
bool is_json_value(std::string_view text);

}  // namespace snipgate::executor
