// Whether a text is Python, JavaScript or R.
#pragma once

#include <string_view>

namespace snipgate::pastes {

struct CodeReading {
  // Empty if the text is none of the three.
  std::string_view language;
  // It starts with a statement, and is mostly statements: even lines that split evenly are no rows.
  bool outranks_table = false;
  bool foreign = false;
};

CodeReading read_code(std::string_view text);

}  // namespace snipgate::pastes
