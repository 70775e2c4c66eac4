// The scanner's reading of fences, code spans and directives.
#include <algorithm>
#include <utility>

#include "analyzer/source/lines.h"
#include "prompts/extract/block_scanner.h"
#include "prompts/extract/python_text.h"
#include "prompts/extract/transcript.h"

namespace snipgate::prompts {
namespace {

// The languages in which a prompt shows a whole reply, with its fences and tags.
bool may_hold_blocks(std::string_view language) {
  return language.empty() || language == "markdown" || language == "md" || language == "xml" ||
         language == "html";
}

// A fence of these shows a dialogue or a tool call. One of a programming language does not.
bool shows_an_example(std::string_view language, std::string_view body) {
  static const RE2 kLanguage(
      "^(?:md|none|log|raw|react|j2)$|te?xt|plain|markdown|xml|json|ya?ml|console|output|"
      "transcript|"
      "chat|conversation|dialog|prompt|jinja|example|tool|action|exec|code|repl",
      RE2::Latin1);
  static const RE2 kDialogue(R"((?m)^[ 	]*(?:[A-Z][\w ]{0,24}:\s|>>> |[\[{]\s*["{]))", RE2::Latin1);
  return language.empty() ? has_match(body, kDialogue) : has_match(language, kLanguage);
}

// As in "```python import os".
std::size_t code_after_language(std::string_view info) {
  const std::size_t begin = info.find_first_not_of(' ', info.find(' '));
  const std::string_view rest = info.substr(std::min(begin, info.size()));
  return is_python_language(language_in(info)) &&
                 (rest.starts_with("import ") || rest.starts_with("from ") ||
                  rest.starts_with("lazy import ") || rest.starts_with("lazy from "))
             ? begin
             : std::string_view::npos;
}

TracedText fenced_text(const TracedText& source, const Fence& fence, Range body) {
  const std::string_view text = source.text();
  TracedText result;
  for (std::size_t at = body.begin; at < body.end;) {
    const Range line = without_container(text, fence, line_from(text, at));
    at = after_line(text, line);
    result.append(source, {line.begin, std::min(at, body.end)});
  }
  return result;
}

}  // namespace

bool BlockScanner::take_fence(Range line) {
  const std::optional<Fence> fence = fence_opened_by(text_, line);
  if (fence) {
    add_fence(*fence, line);
  }
  return fence.has_value();
}

void BlockScanner::add_fence(const Fence& fence, Range line) {
  // A template may fill in the language.
  static const RE2 kAnyLanguage(R"(^ *(?:\{\{|\$|PLACEHOLDER_|\{\w*lang\w*\}))", RE2::Latin1);
  const std::string_view info = part_of(text_, {fence.marker.end, line.end});
  const std::size_t code = code_after_language(info);
  const FenceBody body = read_fence(
      text_, fence,
      code == std::string_view::npos ? after_line(text_, line) : fence.marker.end + code);
  at_ = body.next;
  add(code_in_fence(fenced_text(prose_, fence, body.lines),
                    has_match(info, kAnyLanguage) ? std::string() : fence.language),
      {fence.marker.begin, line.end}, body.closed);
}

// As in reStructuredText's `.. code-block:: python`, whose body is indented.
bool BlockScanner::take_directive(Range line) {
  static const RE2 kDirective(R"(\.\. +(?:code-block|code|sourcecode|testcode|doctest|ipython)::)",
                              RE2::Latin1);
  const Range content = trimmed_range(text_, line);
  const auto name = reaches_all() && part_of(text_, content).starts_with(".. ")
                        ? match_at(text_.substr(0, line.end), kDirective, content.begin)
                        : std::nullopt;
  if (!name) {
    return false;
  }
  Range body{after_line(text_, line), after_line(text_, line)};
  while (body.end < text_.size()) {
    const Range next = line_from(text_, body.end);
    const Range words = trimmed_range(text_, next);
    if (words.begin < words.end && words.begin - next.begin <= content.begin - line.begin) {
      break;
    }
    body.end = after_line(text_, next);
    const bool is_option = body.begin == next.begin && part_of(text_, words).starts_with(':');
    body.begin = is_option ? body.end : body.begin;
  }
  at_ = body.end;
  add(code_in_fence(body_of(body), language_in(part_of(text_, {name->end, line.end}))), content,
      true);
  return true;
}

bool BlockScanner::holds_python(std::string_view text, std::string_view language) const {
  if (!language.empty()) {
    // Such as `pyhton` and `pyspark`.
    return is_python_language(language) || (language.starts_with("py") && opens_as_python(text));
  }
  const bool expects_python = options_.in_tag || mark_.kind != MarkKind::kNone;
  return (expects_python && text.find("```") == std::string_view::npos &&
          TagFinder(text, opening_tag()).next(0).begin == text.size()) ||
         looks_like_python(first_line(text)) || is_python_program(text);
}

FoundCode BlockScanner::code_in_fence(TracedText body, std::string_view language) const {
  const std::string_view text = body.text();
  const bool is_parsed =
      language.empty() || language.starts_with("py") || is_python_language(language);
  if (!(is_parsed ? budget_.spend_on_code(text)
                  : budget_.spend(Budget::kBlock + text.size() / Budget::kLook))) {
    return {};
  }
  bool python = holds_python(text, language);
  const bool shows_reply = may_hold_blocks(language) || (options_.is_reply && language == "text");
  if (!python && (shows_reply || reaches_all())) {
    python = options_.depth >= kDeepestFence;
    FoundCode inner = python ? FoundCode() : blocks_in_fence(body, language, shows_reply);
    python = python || (language.empty() && !has_whole_block(inner) &&
                        (opens_as_python(text) ||
                         (has_an_import(text) && (options_.is_reply || inner.blocks.empty()))));
    if (!python && !inner.blocks.empty()) {
      return inner;
    }
  }
  if (!python || trimmed(text).empty()) {
    return {.skipped = 1};
  }
  if (!options_.is_reply && (language == "pycon" || starts_a_session(text))) {
    body = typed_lines(body).value_or(body);
  }
  return {{{std::move(body)}}};
}

FoundCode BlockScanner::blocks_in_fence(const TracedText& body, std::string_view language,
                                        bool shows_reply) const {
  const bool is_example = reaches_all() && shows_an_example(language, body.text());
  FoundCode inner = BlockScanner(body, within(false, is_example), budget_).scan();
  // A script may well print half of a fence.
  std::erase_if(inner.blocks, [shows_reply](const Block& it) {
    return !shows_reply && !it.findings.empty() && it.code.text().empty();
  });
  return inner;
}

// A code span only mentions what it holds. Returns true if a fence opens after prose on this
// line.
bool BlockScanner::take_backticks(Range line) {
  const std::string_view head = text_.substr(0, line.end);
  const auto run_at = [head](std::size_t begin) {
    begin = std::min(begin, head.size());
    return Range{begin, std::min(head.find_first_not_of('`', begin), head.size())};
  };
  const Range run = run_at(at_);
  const std::size_t length = run.end - run.begin;
  Range closing = run_at(head.find('`', run.end));
  while (closing.begin < line.end && closing.end - closing.begin != length) {
    closing = run_at(head.find('`', closing.end));
  }
  at_ = closing.begin < line.end ? closing.end : run.end;
  const std::size_t searched = closing.begin - run.end;
  if (!budget_.spend(length < 3 ? searched / Budget::kBlock : Budget::kBlock + searched) ||
      length < 3) {
    return false;
  }
  const std::string_view inside = part_of(text_, {run.end, closing.begin});
  const std::string_view word = inside.substr(0, inside.find(' '));
  const std::string language = language_in(word);
  if (closing.begin < line.end) {
    const Range code{run.end + (is_python_language(language) ? word.size() : 0), closing.begin};
    if (code.begin > run.end && looks_like_python(part_of(text_, code))) {
      add({{{body_of(code)}}}, run, true);
    }
    return false;
  }
  if (code_after_language(inside) == std::string_view::npos &&
      (trimmed(inside) != word || !(language.empty() || is_python_language(language)) ||
       !opens_like_python(text_.substr(line.end)))) {
    return false;
  }
  add_fence({.marker = run, .language = language}, line);
  return true;
}

}  // namespace snipgate::prompts
