// Maps each character of a decoded YAML or JSON string back to its place in the file.
#pragma once

#include <cstdint>
#include <string_view>

#include "prompts/extract/traced_text.h"

namespace snipgate::prompts {

// JSON's strings are double-quoted.
enum class ScalarStyle : std::uint8_t { kPlain, kSingleQuoted, kDoubleQuoted, kBlock };

// `value` is what a parser made of the scalar at `written`. The result's text is always `value`.
TracedText trace_scalar(std::string_view value, const TracedText& source, Range written,
                        ScalarStyle style);

}  // namespace snipgate::prompts
