// Decodes quoted strings and XML text, keeping each character's place in the file.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "prompts/extract/traced_text.h"

namespace snipgate::prompts {

struct QuotedString {
  Range body;
  // After the closing quote.
  std::size_t end = 0;
};

// The string whose quote is at `at`, if it is closed. Unless `spans_lines`, only a triple quote may
// close on a later line.
std::optional<QuotedString> quoted_at(std::string_view text, std::size_t at,
                                      bool spans_lines = false);

// Appends `body` with Python's escapes decoded, which cover those of JSON and Jinja.
void append_decoded(TracedText& value, const TracedText& source, Range body);
TracedText decoded(const TracedText& source, Range body);

// For source in a language that is not parsed: the escapes that hide a fence or a line end are
// decoded, and strings that are added over several lines are joined.
TracedText with_strings_opened(const TracedText& source);

// With XML's named entities decoded, unless that stops it being Python.
TracedText without_entities(TracedText code);

}  // namespace snipgate::prompts
