#include "prompts/classify/cells.h"

#include <algorithm>

#include "prompts/classify/regex.h"
#include "prompts/classify/text.h"

namespace snipgate::pastes {

bool is_number(std::string_view cell) {
  static const Regex number(
      R"("?\(?(?:[-+]|\xE2\x88\x92)?(?:[$]|\xE2\x82\xAC|\xC2[\xA3\xA5])?-?)"
      R"((?:\d+(?:[,.']\d{3})*(?:[.,]\d+)?|\.\d+)(?:[eE][-+]?\d+)?(?: ?(?:%|\xE2\x82\xAC))?\)?"?)");
  return number.matches(cell) && cell.starts_with('(') == cell.ends_with(')');
}

bool is_date_or_time(std::string_view cell) {
  static const Regex date_or_time(
      R"((?:\d{4}-\d\d(?:-\d\d)?|\d{1,4}[-/.]\d\d?[-/.]\d{1,4})(?:[ T]\d\d?:[\d:.+Z-]+)?)"
      R"(|\d\d?:\d\d(?::\d\d)?)");
  return date_or_time.matches(cell);
}

bool is_missing(std::string_view cell) {
  static const WordSet missing("- ... <NA> N/A NA NULL NaN NaT None n/a nan null");
  return cell.empty() || missing.has(cell);
}

bool is_prose(std::string_view cell) {
  static const WordSet function_words(
      "also although and anyway are because been but could dear goodbye had has have he hello "
      "hey hi however if is it let lets me my our please she should so sorry thank thanks that the "
      "then there they this was we well were when which while will would you your");
  static const WordSet joiners("and as by for from not or to with");
  // A lone word is a label, unless it opens a letter.
  static const WordSet openers("anyway goodbye hello hey hi however please sorry thanks well");
  if (cell.starts_with('"')) {
    return false;
  }
  const std::string lower = lower_case(cell);
  if (count_words(cell) < 2) {
    return openers.has(lower);
  }
  if (is_one_of(cell.back(), ".!?") || cell.starts_with("I ") || cell.starts_with("I'")) {
    return true;
  }
  if (joiners.has(std::string_view(lower).substr(0, lower.find(' ')))) {
    return true;
  }
  for (auto at = lower.begin(); at != lower.end();) {
    const auto end = std::find(at, lower.end(), ' ');
    const std::string_view word(at, end);
    if (function_words.has(word)) {
      return true;
    }
    at = std::find_if(end, lower.end(), is_ascii_letter);
  }
  return false;
}

bool is_code_fragment(std::string_view cell) {
  if (cell.empty() || cell.starts_with('"')) {
    return false;
  }
  const auto count = [cell](std::string_view set) {
    return std::ranges::count_if(cell, [set](char c) { return is_one_of(c, set); });
  };
  return count("([{") != count(")]}") || cell == "=" || contains(cell, " = ") ||
         cell.ends_with(';');
}

std::size_t count_words(std::string_view cell) {
  std::size_t words = 0;
  char last = ' ';
  for (const char c : cell) {
    words += is_space(last) && !is_space(c) ? 1 : 0;
    last = c;
  }
  return words;
}

}  // namespace snipgate::pastes
