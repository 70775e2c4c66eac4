// The keywords, operators and typical names of Python, JavaScript and R.
#pragma once

#include <span>
#include <string_view>

#include "prompts/classify/text.h"

namespace snipgate::pastes {

inline constexpr const char* kPython = "python";
inline constexpr const char* kJavaScript = "javascript";
inline constexpr const char* kR = "r";

struct Dialect {
  std::string_view language;
  // Keywords that may stand where an operand is due, and where an operator is.
  WordSet leading;
  WordSet joining;
  // Operators that may stand before an operand, and after one.
  WordSet unary;
  WordSet binary;
  // What tells it from the other two: tokens anywhere, functions called by their bare name, names
  // before a dot, and names after one.
  WordSet own_tokens;
  WordSet own_functions;
  WordSet own_objects;
  WordSet own_members;
};

// Python first, which wins a tie.
std::span<const Dialect> dialects();

}  // namespace snipgate::pastes
