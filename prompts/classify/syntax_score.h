// Scores how well a text reads as one language. A paste may be a fragment, so there is no parse:
// each token is judged by its neighbours, and each line by its tokens.
#pragma once

#include <cstddef>
#include <string_view>

#include "prompts/classify/dialects.h"

namespace snipgate::pastes {

struct SyntaxScore {
  // Lines that call, assign, import or define.
  std::size_t active = 0;
  // Lines that are legal but do nothing, as a lone word or number is.
  std::size_t idle = 0;
  // Legal lines inside brackets, and control flow such as `return`.
  std::size_t inner = 0;
  std::size_t invalid = 0;
  // Tokens that the other two languages seldom have.
  std::size_t clues = 0;
  bool starts_active = false;
  // An invalid line looks like a fourth language.
  bool foreign = false;
};

SyntaxScore score_syntax(std::string_view text, const Dialect& dialect);

}  // namespace snipgate::pastes
