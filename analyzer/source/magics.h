// IPython's magics, shell commands and `?`: which may be dropped, and what to say of the others.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "analyzer/source/span_finding.h"

namespace snipgate {

// `text` with the harmless magics blanked, and each `%time` taken off its statement. Every line
// keeps its number. Nothing if it has no such magic. `text` is as for `tokenize`.
std::optional<std::string> without_harmless_magics(std::string_view text);

// Why a command is refused, if it is IPython's own. No statement or operand of Python is one.
std::optional<Wording> refusal_of_magic(std::string_view command);
// The same for a whole line that asks for help, such as `df.head?`.
std::optional<Wording> refusal_of_question(std::string_view line);

}  // namespace snipgate
