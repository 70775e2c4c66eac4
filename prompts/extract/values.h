// Finds the Python in strings: the values of YAML, JSON and TOML, and the literals of a program or
// a template.
#pragma once

#include <cstdint>
#include <functional>

#include "prompts/extract/blocks.h"
#include "prompts/extract/document.h"

namespace snipgate::prompts {

// Calls `find` on each rendering of a template. Unless `is_declared`, a text that is no template,
// or a broken one, is its own only rendering.
Found code_in_renderings(const TracedText& text, bool is_declared, const Reading& reading,
                         const std::function<Found(const TracedText&)>& find);

Found code_in_document(const Document& document, const Reading& reading);

// What a literal's place in its program says of it.
enum class LiteralUse : std::uint8_t {
  kMessage,  // such as a log message: only a fence or a tag makes it code
  kUnknown,
  kData,  // a constant, or an element of a list or a dict
  kCode,  // its name or key says so
};

// A literal may be any piece of a prompt, or a pattern that looks for code, so a block may be left
// open.
Found code_in_literal(const TracedText& literal, LiteralUse use, const Reading& reading);

// For source in another language, whose strings are not told from its code.
Found code_in_other_source(const TracedText& source, const Reading& reading);

}  // namespace snipgate::prompts
