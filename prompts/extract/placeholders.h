// Replaces the placeholders in a prompt's code, such as `{{ n }}`, with names that stand for
// values.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "prompts/extract/traced_text.h"

namespace snipgate::prompts {

// Appends a name, made of the letters of `written`, in place of these bytes of the file.
void append_placeholder(TracedText& text, std::string_view written, Range origin);
// The identifiers in which such a name occurs.
std::vector<std::string> placeholder_names(std::string_view code);

enum class SlotForm : std::uint8_t {
  kFilled,      // a name from `append_placeholder`
  kCertain,     // `{{ x }}`, `${x}`, `$x` or `%(x)s`, which no working Python has
  kField,       // `{x}`, which may be a set
  kPositional,  // `{}`, `{0}` or `%s`, which are far more often Python
  kGap,         // `<your code>`, `[your code]` or `your code here`, as in pseudo-code
  kMore,        // `...` before a closing bracket, which stands for nothing
  kDoubled,     // any other `{{`
};

// What may be a placeholder.
struct Slot {
  Range range;
  SlotForm form = SlotForm::kFilled;
  bool in_string = false;
  // It is a whole statement, so it stands for code and not for a value.
  bool is_statement = false;
};

// In order. Comments and f-strings have none. `code` need not be valid.
std::vector<Slot> find_slots(std::string_view code);
TracedText with_slots_filled(const TracedText& code, const std::vector<Slot>& slots);

// Fills the placeholders outside strings, as few as make it Python.
TracedText with_placeholders_filled(const TracedText& code);
bool is_program_once_filled(const TracedText& code);

// A placeholder that touches a name may be empty, as in `{{ indent }}eval(x)`. Gives that reading.
std::optional<TracedText> without_joined_placeholders(const TracedText& code);

// Whether a gap, a line of `...`, or a comment such as `# your code here` shows that it is
// pseudo-code.
bool has_an_omission(std::string_view code);

// Whether there is a placeholder, and otherwise only comments.
bool is_only_placeholders(std::string_view code);

}  // namespace snipgate::prompts
