#include "prompts/classify/paste.h"

#include <algorithm>
#include <cstddef>
#include <optional>

#include "prompts/classify/code.h"
#include "prompts/classify/foreign.h"
#include "prompts/classify/formula.h"
#include "prompts/classify/json_shape.h"
#include "prompts/classify/pattern.h"
#include "prompts/classify/table.h"
#include "prompts/classify/text.h"
#include "prompts/classify/wrapping.h"

namespace snipgate::pastes {
namespace {

// Bytes that are not UTF-8 pass, since spreadsheets still save Latin-1.
bool is_binary(std::string_view text) {
  const auto control = [](char c) { return !is_wide(c) && c < ' ' && !is_space(c); };
  const std::size_t controls = std::ranges::count_if(text, control);
  return is_one_of('\0', text) || (controls > 1 && controls * 50 > text.size());
}

// A query string reads as an assignment, and a path as a division.
bool is_addresses(std::string_view text) {
  static const Pattern addresses(R"((?:(?:\w+://|www\.|[\w.-]+\.(?:com|org|net|io)[/?])\S*\s*)+)");
  return addresses.is(trim(text));
}

Verdict classify_unfenced(std::string_view text) {
  text = without_blank_lines_in_front(text);
  if (text.empty()) {
    return {Kind::kNone, "empty"};
  }
  const std::string_view window = window_of(text);
  if (const auto transcript = read_transcript(window)) {
    return *transcript;
  }
  if (const auto json = read_json(text)) {
    return *json;
  }
  if (has_foreign_opening(window)) {
    return {Kind::kNone, "other-language"};
  }
  const CodeReading code = read_code(window);
  const std::optional<Verdict> formula = read_formula(window);
  // Formulas have commas too, but a table that holds some starts with its header.
  std::string_view rest = window;
  if (formula && read_formula(take_line(rest))) {
    return *formula;
  }
  if (!code.outranks_table) {
    if (const auto table = read_table(text)) {
      return *table;
    }
  }
  if (is_addresses(window)) {
    return {Kind::kNone, "text"};
  }
  if (formula && !(code.outranks_table && formula->reason == "latex")) {
    return *formula;
  }
  if (!code.language.empty()) {
    return {Kind::kCode, "syntax", code.language};
  }
  return {Kind::kNone, code.foreign ? "other-language" : "text"};
}

Verdict classify_fenced(const Fence& fence) {
  const std::optional<Verdict> tagged =
      trim(fence.body).empty() ? std::nullopt : read_tag(fence.tag);
  return tagged ? *tagged : classify_unfenced(fence.body);
}

}  // namespace

Verdict classify_paste(std::string_view paste) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (paste.starts_with(kByteOrderMark)) {
    paste.remove_prefix(kByteOrderMark.size());
  }
  paste = without_blank_lines_in_front(paste);
  if (is_binary(window_of(paste))) {
    return {Kind::kNone, "binary"};
  }
  const std::optional<Fence> fence = find_fence(paste);
  if (fence && fence->opens_text) {
    return classify_fenced(*fence);
  }
  // A later fence may be inside a cell or a string, so it counts only if all else is prose.
  const Verdict whole = classify_unfenced(paste);
  return fence && whole.kind == Kind::kNone ? classify_fenced(*fence) : whole;
}

}  // namespace snipgate::pastes
