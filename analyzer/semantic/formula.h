// The names in a model formula, such as "y ~ C(group) + np.log(x)", whose terms are Python.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "analyzer/policy/pattern.h"
#include "analyzer/semantic/expression_string.h"

namespace snipgate {

enum class FormulaPlace : std::uint8_t {
  kTerm,     // a whole term: whatever it means, nothing is done with it but to read it as data
  kWrapped,  // the first argument of the call that is a whole term: `C(type)`
  kAnywhere,
};

struct FormulaName {
  ExpressionPath path;
  FormulaPlace place = FormulaPlace::kAnywhere;
  // For kWrapped, the index of the name that is called.
  std::size_t wrapper = 0;
};

// `quoting` matches the functions that look a name up from a text. Gives nothing for a formula
// that cannot be read with certainty.
std::optional<std::vector<FormulaName>> parse_formula(std::string_view text,
                                                      const Pattern& quoting);

}  // namespace snipgate
