// How well a text reads in one language. A paste may be a fragment, so there is no parse: each
// token is judged by its neighbours, and each line by its tokens.
#pragma once

#include <cstddef>
#include <string_view>

#include "prompts/classify/dialects.h"

namespace snipgate::pastes {

struct SyntaxTally {
  // Lines that call, assign, import or define.
  std::size_t active = 0;
  // Lines that are legal but do nothing, as a lone word or number is.
  std::size_t idle = 0;
  // Legal lines inside brackets, or that steer others.
  std::size_t inner = 0;
  std::size_t faulty = 0;
  // Tokens that the other two languages seldom have.
  std::size_t marks = 0;
  bool starts_active = false;
  // A faulty line has the look of a fourth language.
  bool foreign = false;
};

SyntaxTally tally_syntax(std::string_view text, const Dialect& dialect);

}  // namespace snipgate::pastes
