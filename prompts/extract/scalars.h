// Maps each character of a decoded YAML or JSON string back to its place in the file.
#pragma once

#include <cstdint>
#include <string_view>

#include "prompts/extract/traced_text.h"

namespace snipgate::prompts {

// JSON's strings are double-quoted. Of TOML's, `written` starts after the quotes and may end
// anywhere after the string.
enum class ScalarStyle : std::uint8_t {
  kPlain,
  kSingleQuoted,
  kDoubleQuoted,
  kBlock,
  kTomlBasic,
  kTomlLiteral
};

// `value` is what a parser made of the scalar at `written`. The result's text is always `value`.
TracedText trace_scalar(std::string_view value, const TracedText& source, Range written,
                        ScalarStyle style);

}  // namespace snipgate::prompts
