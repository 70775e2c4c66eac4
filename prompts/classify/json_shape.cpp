#include "prompts/classify/json_shape.h"

#include <algorithm>
#include <array>
#include <cstddef>

#include "prompts/classify/text.h"

namespace snipgate::pastes {
namespace {

// The values at one depth of nesting.
struct Level {
  std::size_t scalars = 0;
  std::size_t arrays = 0;
  std::size_t objects = 0;
  // The sizes of those arrays and objects, and the size so far of the one that is open.
  std::size_t shortest = std::string_view::npos;
  std::size_t longest = 0;
  std::size_t open = 0;

  bool is_records() const { return scalars == 0 && (arrays == 0) != (objects == 0) && longest > 0; }
};

// Zero if no string, number or constant starts the text.
std::size_t scalar_length(std::string_view text) {
  static const WordSet constants("NaN false null true");
  std::size_t end = 1;
  if (text.front() == '"') {
    while (end < text.size() && text[end] != '"') {
      end += text[end] == '\\' ? 2 : 1;
    }
    return end < text.size() ? end + 1 : 0;
  }
  const bool number = is_ascii_digit(text.front()) || text.front() == '-';
  while (end < text.size() && (number ? is_ascii_digit(text[end]) || is_one_of(text[end], ".eE+-")
                                      : is_ascii_letter(text[end]))) {
    ++end;
  }
  return number || constants.has(text.substr(0, end)) ? end : 0;
}

Classification classification_of(const Level& top, const Level& inner) {
  const auto table = [](std::size_t rows, std::size_t columns) {
    return Classification{PasteKind::kTable, "", "json-records", {}, rows, columns};
  };
  if (top.arrays + top.objects > 1 && top.is_records()) {
    return table(top.arrays + top.objects, top.longest);
  }
  if (top.arrays == 1 && inner.is_records()) {
    return table(inner.arrays + inner.objects, inner.longest);
  }
  if (top.objects == 1 && inner.is_records() && inner.arrays > 0 &&
      inner.shortest == inner.longest) {
    return table(inner.longest, inner.arrays);
  }
  return {.reason = "json"};
}

}  // namespace

std::optional<Classification> read_json(std::string_view text) {
  // Deeper values are inside cells, and share the last level.
  std::array<Level, 3> levels;
  std::size_t depth = 0;
  const auto level = [&](std::size_t at) -> Level& {
    return levels[std::min(at, levels.size() - 1)];
  };
  for (text = trim(text); !text.empty(); text = trim(text)) {
    const char c = text.front();
    std::size_t length = 1;
    bool is_value = false;
    if (c == '[' || c == '{') {
      ++(c == '[' ? level(depth).arrays : level(depth).objects);
      level(depth++).open = 0;
    } else if (depth == 0) {
      // Records that were copied out of an array keep their commas.
      if (c != ',' || levels[0].arrays + levels[0].objects == 0) {
        return std::nullopt;
      }
    } else if (c == ']' || c == '}') {
      Level& closed = level(--depth);
      closed.shortest = std::min(closed.shortest, closed.open);
      closed.longest = std::max(closed.longest, closed.open);
      is_value = true;
    } else if (c != ',' && c != ':') {
      length = scalar_length(text);
      if (length == 0) {
        return std::nullopt;
      }
      is_value = !trim(text.substr(length)).starts_with(':');
      level(depth).scalars += is_value ? 1 : 0;
    }
    if (is_value && depth > 0) {
      ++level(depth - 1).open;
    }
    text.remove_prefix(length);
  }
  return depth == 0 ? std::optional(classification_of(levels[0], levels[1])) : std::nullopt;
}

}  // namespace snipgate::pastes
