// From the spelling of a string literal to its value.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "analyzer/source/span_finding.h"

namespace snipgate {

// What the prefix and the opening quote of a literal say.
struct Quoting {
  bool raw = false;
  bool bytes = false;
  bool formatted = false;  // f-strings and t-strings
  bool is_template = false;
  std::uint32_t prefix_length = 0;
  std::string_view quote;
};

// The quoting of the literal at the start of `text`, if one starts there.
std::optional<Quoting> read_quoting(std::string_view text);

struct StringValue {
  std::string text;
  // U+FFFD stands in `text` for a surrogate, which UTF-8 cannot hold.
  bool inexact = false;
};

// Appends the value of `body`, text from between the quotes, or says what is wrong with it.
std::optional<Wording> append_unescaped(std::string_view body, const Quoting& quoting,
                                        StringValue& value);

}  // namespace snipgate
