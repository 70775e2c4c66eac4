// Finds patterns that compile but cannot be what was meant.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "review/lint/context.h"

namespace snipgate::lint {

void find_bad_patterns(LintContext& context) {
  // These share no character, so only a pattern that matches the empty text is found in all.
  constexpr std::array<std::string_view, 3> kProbes = {"", "a", "0 +"};
  for (const char* key : {"text.deny", "table.deny_headers", "table.deny_cells"}) {
    for (const Item& item : context.entries(key)) {
      const Pattern pattern(item.text());
      if (item.text().find('\b') != std::string::npos) {
        context.error(
            item, kInvalidPattern,
            fmt::format(
                R"(A pattern in `{}` holds a backspace, which is what `\b` means in double quotes.)",
                key),
            "Put the pattern in single quotes.");
      } else if (std::ranges::all_of(kProbes, [&pattern](std::string_view text) {
                   return pattern.find_in(text).has_value();
                 })) {
        context.error(
            item, kInvalidPattern,
            fmt::format(R"("{}" in `{}` matches an empty text, and so is found in every text.)",
                        item.text(), key),
            "Look for a `*`, a `?` or an empty side of a `|`.");
      } else if (item.key() == "text.deny" && item.text().starts_with('^')) {
        context.warn(item, "anchored-pattern",
                     fmt::format(R"("{}" in `text.deny` is found only at the snippet's start.)",
                                 item.text()),
                     R"(Put `(?m)` before it for the start of any line, or write `\A`.)");
      }
    }
  }
}

}  // namespace snipgate::lint
