#include "prompts/classify/paste.h"

#include <algorithm>
#include <cstddef>
#include <optional>

#include "analyzer/source/fences.h"
#include "prompts/classify/code.h"
#include "prompts/classify/dialects.h"
#include "prompts/classify/foreign.h"
#include "prompts/classify/formula.h"
#include "prompts/classify/json_shape.h"
#include "prompts/classify/regex.h"
#include "prompts/classify/table.h"
#include "prompts/classify/text.h"
#include "prompts/classify/transcript.h"

namespace snipgate::pastes {
namespace {

// Bytes that are not UTF-8 pass, since spreadsheets still save Latin-1.
bool is_binary(std::string_view text) {
  const auto control = [](char c) { return is_ascii(c) && c < ' ' && !is_space(c); };
  const std::size_t controls = std::ranges::count_if(text, control);
  return is_one_of('\0', text) || (controls > 1 && controls * 50 > text.size());
}

// A query string reads as an assignment, and a path as a division.
bool is_addresses(std::string_view text) {
  static const Regex addresses(R"((?:(?:\w+://|www\.|[\w.-]+\.(?:com|org|net|io)[/?])\S*\s*)+)");
  return addresses.matches(trim(text));
}

Classification classify_unfenced(std::string_view text) {
  text = without_leading_blank_lines(text);
  if (text.empty()) {
    return {.reason = "empty"};
  }
  const std::string_view sample = sample_of(text);
  if (const auto transcript = read_transcript(sample)) {
    return *transcript;
  }
  if (const auto json = read_json(text)) {
    return *json;
  }
  if (has_foreign_opening(sample)) {
    return {.reason = "other-language"};
  }
  const CodeReading code = read_code(sample);
  const std::optional<Classification> formula = read_formula(sample);
  // Formulas have commas too, but a table that holds some starts with its header.
  std::string_view rest = sample;
  if (formula && read_formula(take_line(rest))) {
    return *formula;
  }
  if (!code.is_mostly_statements) {
    if (const auto table = read_table(text)) {
      return *table;
    }
  }
  if (is_addresses(sample)) {
    return {.reason = "text"};
  }
  if (formula && !(code.is_mostly_statements && formula->reason == "latex")) {
    return *formula;
  }
  if (!code.language.empty()) {
    return {PasteKind::kCode, std::string(code.language), "syntax"};
  }
  return {.reason = code.foreign ? "other-language" : "text"};
}

// Nothing if the fence's language leaves it to the body.
std::optional<Classification> classify_by_tag(std::string_view tag) {
  static const WordSet python("ipython py py3 pycon python python3");
  static const WordSet javascript("cjs javascript js jsx mjs node");
  static const WordSet foreign(
      "bash c c# c++ cpp cs csharp css go haskell html java julia kotlin "
      "lua matlab perl php powershell ruby rust scala sh shell sql swift "
      "toml ts tsx typescript xml yaml yml zsh");
  if (python.has(tag) || javascript.has(tag) || tag == "r") {
    return Classification{PasteKind::kCode,
                          tag == "r"        ? kR
                          : python.has(tag) ? kPython
                                            : kJavaScript,
                          "fence"};
  }
  if (foreign.has(tag)) {
    return Classification{.reason = "other-language"};
  }
  return std::nullopt;
}

Classification classify_fenced(const FencedBlock& block) {
  const std::optional<Classification> tagged =
      trim(block.body).empty() ? std::nullopt : classify_by_tag(block.fence.language);
  return tagged ? *tagged : classify_unfenced(block.body);
}

}  // namespace

Classification classify_paste(std::string_view paste) {
  static const Regex code_span("`[^`]+`|```[^`\r\n]+```");
  paste = without_leading_blank_lines(paste.substr(bom_length(paste)));
  if (is_binary(sample_of(paste))) {
    return {.reason = "binary"};
  }
  if (const std::string_view all = trim(paste); all.starts_with('`') && code_span.matches(all)) {
    const std::size_t ticks = all.find_first_not_of('`');
    return classify_unfenced(all.substr(ticks, all.size() - 2 * ticks));
  }
  const std::optional<FencedBlock> block = first_fenced_block(paste);
  if (block && trim(paste.substr(0, block->fence.marker.begin)).empty()) {
    return classify_fenced(*block);
  }
  // A later fence may be inside a cell or a string, so it counts only if all else is prose.
  const Classification whole = classify_unfenced(paste);
  return block && whole.kind == PasteKind::kNone ? classify_fenced(*block) : whole;
}

}  // namespace snipgate::pastes
