#include "analyzer/semantic/text_fields.h"

#include <algorithm>
#include <string>

#include "analyzer/semantic/literal_tally.h"
#include "analyzer/source/encoding.h"
#include "analyzer/source/text.h"

namespace snipgate {
namespace {

constexpr std::string_view kFieldSeparators = ",;|\t\n[]{}";
// A 128-bit seed has 39 digits.
constexpr std::size_t kLongestPlainNumber = 40;
// Fewer numbers than this also stand in a timestamp or a message.
constexpr std::size_t kEvidentNumbers = 10;
constexpr std::size_t kEvidentTexts = 15;
constexpr std::size_t kLongestEvidentText = 24;

// Calls `visit` for each piece between separators, without the quotes and spaces around it.
template <typename Visit>
void for_each_piece(std::string_view text, std::string_view separators, const Visit& visit) {
  constexpr std::string_view kPadding = " \r\"'()";
  while (!text.empty()) {
    std::string_view piece = take_field(text, separators);
    piece.remove_prefix(std::min(piece.size(), piece.find_first_not_of(kPadding)));
    if (!piece.empty()) {
      visit(piece.substr(0, piece.find_last_not_of(kPadding) + 1));
    }
  }
}

bool is_numeric(std::string_view field) {
  return std::ranges::any_of(field, is_ascii_digit) &&
         field.find_first_not_of("0123456789.eE+-_%$ ") == std::string_view::npos;
}

std::size_t count_digit_groups(std::string_view field) {
  std::size_t groups = 0;
  for (std::size_t at = 0; at < field.size(); ++at) {
    groups += static_cast<std::size_t>(
        is_ascii_digit(field[at]) &&
        (at == 0 || !(is_ascii_digit(field[at - 1]) || field[at - 1] == '.')));
  }
  return groups;
}

void count_field(std::string_view field, LiteralCount& count) {
  // What stands before `":` is a key.
  if (const std::size_t key = field.find("\":"); key != std::string_view::npos) {
    return for_each_piece(field.substr(key + 2), ",", [&](std::string_view value) {
      ++(is_numeric(value) ? count.numbers : count.texts);
    });
  }
  std::size_t words = 0;
  std::size_t numbers = 0;
  for_each_piece(field, " ", [&](std::string_view word) {
    const std::size_t groups = count_digit_groups(word);
    const bool hex = word.find_first_not_of("0123456789abcdefABCDEF") == std::string_view::npos;
    const std::size_t packed =
        std::max(groups >= kEvidentNumbers ? groups : 0, hex ? count_packed_numbers(word) : 0);
    numbers += std::max<std::size_t>(packed, is_numeric(word) ? 1 : 0);
    words += static_cast<std::size_t>(packed == 0 && !is_numeric(word));
  });
  count.numbers += numbers;
  count.texts += std::min<std::size_t>(words, 1);
}

LiteralCount count_fields(std::string_view text, std::string_view separators) {
  LiteralCount count;
  for_each_piece(text, separators, [&](std::string_view field) { count_field(field, count); });
  return count;
}

}  // namespace

std::size_t count_packed_numbers(std::string_view digits) {
  return digits.size() > kLongestPlainNumber ? digits.size() / 2 : 0;
}

LiteralCount count_parsed_fields(std::string_view text, std::string_view separator) {
  std::string separators(kFieldSeparators);
  if (!separator.empty()) {
    separators += separator.front();
  } else if (text.find_first_of(",;|") == std::string_view::npos) {
    separators += ' ';
  }
  const LiteralCount count = count_fields(text, separators);
  // Still in one piece, it is split by a mark that we did not see.
  return total(count) > 1 ? count : count_fields(text, "/:#*~^&!+=<>\\");
}

LiteralCount count_characters(std::string_view text) {
  if (std::ranges::all_of(text, is_ascii_digit)) {
    return {.numbers = text.size()};
  }
  const bool alphabet =
      std::ranges::adjacent_find(text, [](char a, char b) { return b != a + 1; }) == text.end();
  if (alphabet || text.find(' ') != std::string_view::npos) {
    return {};
  }
  return {.texts = count_code_points(text)};
}

LiteralCount count_evident_fields(std::string_view text) {
  if (text.size() < 2 * kEvidentNumbers - 1) {
    return {};
  }
  if (std::ranges::all_of(text, is_ascii_digit)) {
    return {.numbers = text.size()};
  }
  LiteralCount count = count_fields(text, ",;|\t\n");
  const bool short_fields = text.size() <= (count.texts + count.numbers) * kLongestEvidentText;
  count.numbers = count.numbers >= kEvidentNumbers ? count.numbers : 0;
  count.texts = count.texts >= kEvidentTexts && short_fields ? count.texts : 0;
  return count;
}

}  // namespace snipgate
