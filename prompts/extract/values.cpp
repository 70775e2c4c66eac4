#include "prompts/extract/values.h"

#include <map>
#include <tuple>
#include <utility>

#include "prompts/extract/marks.h"
#include "prompts/extract/placeholders.h"
#include "prompts/extract/python_text.h"
#include "prompts/extract/string_literal.h"
#include "prompts/extract/template.h"
#include "prompts/extract/text_search.h"

namespace snipgate::prompts {
namespace {

// Most strings of a large file end here.
bool may_hold_code(std::string_view text) {
  static const RE2 kSign(R"([(=<]|```|~~~|>>>|\._|import\b|\{[{%]|:[ \t]*(?:[\r\n]|pass)|raise)",
                         RE2::Latin1);
  return text.size() > 2 && has_match(text, kSign);
}

Found code_in_value(const TracedText& value, KeyMeaning key, const Reading& reading) {
  const std::string& text = value.text();
  const bool is_candidate = key != KeyMeaning::kProse || may_be_bare_code(text);
  if (is_candidate && !reading.budget.spend_on_code(text)) {
    return {};
  }
  const bool is_code =
      is_candidate && (is_bare_code(key, text) ||
                       (reading.by_author && text.find_first_of("$%{") != std::string::npos &&
                        is_bare_code(key, with_placeholders_filled(value).text())));
  // A program must not pass for the harmless block in one of its strings.
  if (is_code && may_be_python(text)) {
    return FoundCode{{whole_block(value)}};
  }
  const bool has_lines = trimmed(text).find('\n') != std::string_view::npos;
  const bool is_broken = is_code || (has_lines && is_broken_program(text));
  if (is_broken) {
    reading.budget.spend_on_failed_parse(text);
  }
  Found found = blocks_in_prompt(value, is_code ? reading.without_marks() : reading,
                                 opens_as_python(text) ? Prose::kPlain : Prose::kMarkdown);
  const bool stands_for_code = key == KeyMeaning::kCode && is_only_placeholders(text);
  if (found && !has_whole_block(*found) &&
      ((is_broken && (found->blocks.empty() || opens_as_python(text))) ||
       (stands_for_code && reading.by_author))) {
    return FoundCode{{whole_block(value)}};
  }
  return found;
}

class ValueReader {
 public:
  ValueReader(const Document& document, const Reading& reading)
      : document_(document), reading_(reading) {}

  Found read() {
    visit(0, KeyMeaning::kProse, nullptr);
    return error_ ? Found(tl::unexpected(*error_)) : std::move(found_);
  }

 private:
  // Gives whether there is code in the string, or in the strings of the list. `mark` is that of the
  // nearest map, if it has one.
  bool visit(NodeId node, KeyMeaning key, const Mark* mark) {
    if (document_.kind(node) == NodeKind::kMap) {
      visit_map(node);
      return false;
    }
    bool has_code = document_.kind(node) == NodeKind::kString && read_string(node, key, mark);
    for (const NodeId item : document_.children(node)) {
      has_code = visit(item, key, mark) || has_code;
    }
    return has_code;
  }

  void visit_map(NodeId map) {
    const std::optional<NodeId> stated =
        reading_.marks ? document_.member(map, kMarkKey) : std::nullopt;
    std::optional<Mark> mark = stated ? read_mark(document_.text(*stated)) : std::nullopt;
    if (mark && stated) {
      mark->offset = document_.offset(*stated);
    }
    bool has_code = false;
    int times_stated = 0;
    for (const NodeId child : document_.children(map)) {
      if (reading_.marks && document_.key(child) == kMarkKey && ++times_stated > 1) {
        fail({document_.offset(child), "the key `snipgate` is given twice"});
      }
      has_code =
          visit(child, meaning_of_key(document_.key(child)), mark ? &*mark : nullptr) || has_code;
    }
    // In a map without code, the key may be a dependency's or a job's name.
    if (stated && !mark && has_code) {
      fail({document_.offset(*stated), std::string(kUnknownMark)});
    } else if (mark && !has_code) {
      fail({mark->offset, std::string(kUnusedMark)});
    }
  }

  bool read_string(NodeId node, KeyMeaning key, const Mark* mark) {
    const std::string_view text = document_.text(node);
    const bool is_worth_reading =
        document_.is_alias(node) || key != KeyMeaning::kProse || may_hold_code(text);
    if (error_ || !is_worth_reading || !reading_.budget.spend(Budget::kLook)) {
      return false;
    }
    // Many aliases may stand for one long string.
    const auto [seen, is_new] = seen_.try_emplace(
        {document_.offset(node), key, mark != nullptr ? mark->offset : SIZE_MAX}, false);
    if (!is_new || (document_.is_alias(node) && !reading_.budget.spend(text.size()))) {
      return seen->second;
    }
    Found found = code_in_string(node, key);
    if (!found) {
      fail(found.error());
      return false;
    }
    for (Block& block : found->blocks) {
      if (mark != nullptr && block.mark.kind == MarkKind::kNone) {
        block.mark = *mark;
      }
    }
    seen->second = !found->blocks.empty();
    add_found(found_, *std::move(found));
    return seen->second;
  }

  Found code_in_string(NodeId node, KeyMeaning key) const {
    const TracedText value = document_.traced(node);
    // A tool call in an example: JSON in a string.
    if (is_arguments_key(document_.key(node)) && trimmed(value.text()).starts_with('{') &&
        reading_.budget.spend(value.text().size())) {
      if (const auto call = read_json(value)) {
        return ValueReader(*call, reading_.without_marks()).read();
      }
    }
    return code_in_renderings(value, false, reading_, [&](const TracedText& rendered) {
      return code_in_value(rendered, key, reading_);
    });
  }

  void fail(ReadError error) {
    if (!error_) {
      error_ = std::move(error);
    }
  }

  const Document& document_;
  Reading reading_;
  // Whether each had code.
  std::map<std::tuple<std::size_t, KeyMeaning, std::size_t>, bool> seen_;
  FoundCode found_;
  std::optional<ReadError> error_;
};

// As in "```python\n(.*?)```".
bool is_search_pattern(std::string_view code) {
  static const RE2 kWildcard(R"(^[^\n]*(?:\(\.[*+]|\.[*+]\?|\[\\s\\S\]|\(\?[P:s]|\(\[\^)[^\n]*$)",
                             RE2::Latin1);
  return has_match(trimmed(code), kWildcard) && !may_be_python(code);
}

void allow_open_blocks(FoundCode& found) {
  std::erase_if(found.blocks, [](const Block& block) {
    return block.why_unchecked.empty() &&
           (trimmed(block.code.text()).empty() || is_search_pattern(block.code.text()));
  });
  for (Block& block : found.blocks) {
    block.is_partial = block.is_partial || !block.findings.empty();
    block.findings.clear();
  }
}

std::optional<Block> literal_as_code(const TracedText& literal, LiteralUse use, Budget& budget) {
  const std::string_view text = trimmed(literal.text());
  if (use == LiteralUse::kMessage || !may_be_bare_code(text) || !budget.spend_on_code(text)) {
    return std::nullopt;
  }
  const bool has_lines = text.find('\n') != std::string_view::npos;
  const bool is_meant = use == LiteralUse::kCode || has_an_import(text);
  // Not a dotted path, such as a plug-in's.
  const bool is_example =
      use == LiteralUse::kData && text.find_first_of("(=") != std::string_view::npos;
  Block block = whole_block(dedented(literal));
  block.is_partial = !is_meant;
  if (is_program_once_filled(block.code) ? is_meant || has_lines || is_example
                                         : is_meant && is_broken_program(text)) {
    block.opening = literal.origin(trimmed_range(literal.text(), {0, literal.text().size()}));
    return block;
  }
  return std::nullopt;
}

// What a template's tags and macros hold reaches the prompt through a placeholder.
void add_hidden_code(FoundCode& all, const std::vector<TracedText>& texts, const Reading& reading) {
  for (const TracedText& text : texts) {
    if (std::optional<Block> block = literal_as_code(text, LiteralUse::kData, reading.budget)) {
      block->is_partial = true;
      all.blocks.push_back(*std::move(block));
    }
  }
}

}  // namespace

Found code_in_renderings(const TracedText& text, bool is_declared, const Reading& reading,
                         const std::function<Found(const TracedText&)>& find) {
  if (!is_declared && !(reading.by_author && has_template_tags(text.text()))) {
    return find(text);
  }
  const auto parsed = Template::read(text, is_declared, reading.budget);
  if (!parsed) {
    return is_declared ? Found(tl::unexpected(parsed.error())) : find(text);
  }
  FoundCode all;
  const std::size_t cost = parsed->size() + text.text().size() / (4 * Budget::kLook);
  for (std::size_t number = 0; number < parsed->renderings() && reading.budget.spend(cost);
       ++number) {
    const Rendering rendering = parsed->render(number);
    Found found = find(rendering.text);
    if (!found && !rendering.is_speculative) {
      return found;
    }
    FoundCode more = std::move(found).value_or(FoundCode());
    add_hidden_code(more, rendering.captured, reading);
    for (Block& block : more.blocks) {
      block.is_speculative = block.is_speculative || rendering.is_speculative;
    }
    more.skipped = number == 0 ? more.skipped : 0;
    add_found(all, std::move(more));
  }
  for (const TracedText& string : parsed->strings(reading.budget)) {
    Found found = may_hold_code(string.text()) ? code_in_literal(string, LiteralUse::kData, reading)
                                               : Found();
    if (!found) {
      return found;
    }
    add_found(all, *std::move(found));
  }
  return all;
}

Found code_in_document(const Document& document, const Reading& reading) {
  return ValueReader(document, reading).read();
}

Found code_in_literal(const TracedText& literal, LiteralUse use, const Reading& reading) {
  if (!may_hold_code(literal.text()) || !reading.budget.spend(Budget::kLook)) {
    return {};
  }
  return code_in_renderings(literal, false, reading, [&](const TracedText& text) -> Found {
    std::optional<Block> whole = literal_as_code(text, use, reading.budget);
    if (whole && may_be_python(whole->code.text())) {
      return FoundCode{{*std::move(whole)}};
    }
    const bool is_plain =
        use != LiteralUse::kMessage && trimmed(text.text()).find('\n') != std::string_view::npos;
    Found found = blocks_in_prompt(text, whole ? reading.without_marks() : reading,
                                   is_plain ? Prose::kPlain : Prose::kQuoting);
    if (found && whole && !has_whole_block(*found)) {
      return FoundCode{{*std::move(whole)}};
    }
    if (found) {
      allow_open_blocks(*found);
    }
    return found;
  });
}

Found code_in_other_source(const TracedText& source, const Reading& reading) {
  if (!reading.budget.spend(source.text().size() / 4)) {
    return {};
  }
  Found found = blocks_in_prompt(with_strings_opened(source), reading, Prose::kQuoting);
  if (!found) {
    return found;
  }
  allow_open_blocks(*found);
  for (Block& block : found->blocks) {
    if (!is_program_once_filled(block.code) && !opens_with_an_import(block.code.text())) {
      block = unchecked_block(
          block.opening,
          "This block could not be told from the code around it, so it was not checked");
    }
  }
  return found;
}

}  // namespace snipgate::prompts
