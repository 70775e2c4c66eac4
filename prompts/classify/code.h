// Decides whether a text is Python, JavaScript or R.
#pragma once

#include <string_view>

namespace snipgate::pastes {

struct CodeReading {
  // Empty if the text is none of the three.
  std::string_view language;
  // It starts with a statement and is mostly statements, so it is no table even if it splits
  // evenly.
  bool is_mostly_statements = false;
  bool foreign = false;
};

CodeReading read_code(std::string_view text);

}  // namespace snipgate::pastes
