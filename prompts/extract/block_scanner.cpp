#include "prompts/extract/block_scanner.h"

#include <utility>

#include "analyzer/source/lines.h"
#include "prompts/extract/marks.h"
#include "prompts/extract/python_text.h"
#include "prompts/extract/transcript.h"

namespace snipgate::prompts {
namespace {

// Where a listing starts. A sentence may be wrapped before the word too.
bool has_unfenced_import(std::string_view prose) {
  static const RE2 kImport(
      R"((?:^|:\**[ \t]*[\r\n]+|(?:^|\n)[ \t]*[\r\n]+|\r[ \t]*\r))"
      R"((?:lazy +)?(?:import +[\w.]*\w(?: +as +\w+|(?:, *\w+)*) *[;#\r\n]|from +[\w.]+ +import\b))",
      RE2::Latin1);
  return has_match(prose, kImport);
}

FoundCode indented_code_in(const TracedText& source, Range part) {
  static const RE2 kImport(
      R"((?m)(?:^|\r)(?: {4}|\t)[ \t]*(?:lazy +)?(?:import +[\w.]+(?: +as +\w+)?(?:\r|$)|from +[\w.]+ +import\b))",
      RE2::Latin1);
  const std::string_view text = part_of(source.text(), {0, part.end});
  const std::optional<Range> line = next_match(text, kImport, part.begin);
  if (!line) {
    return {};
  }
  return {{unchecked_block(source.origin(trimmed_range(text, *line)),
                           "This code is only indented, so it was not checked")}};
}

}  // namespace

BlockScanner::BlockScanner(const TracedText& prose, ScanOptions options, Budget& budget)
    : prose_(prose),
      text_(prose.text()),
      options_(options),
      budget_(budget),
      tags_(reaches_all() ? find_tags(text_, budget) : std::vector<Tag>()),
      openings_(text_, opening_tag()),
      closings_(text_, closing_tag()),
      later_closings_(text_, closing_tag()) {}

FoundCode BlockScanner::scan() {
  while (at_ < text_.size() && !error_ && !budget_.is_spent()) {
    const Range line = line_from(text_, at_);
    if (!take_mark(line) && !take_fence(line) && !take_directive(line)) {
      has_unfenced_code_ =
          has_unfenced_code_ || (options_.in_tag && looks_like_python(part_of(text_, line)));
      scan_prose(line);
    }
  }
  fail_on_unused_mark();
  end_prose(text_.size());
  return std::move(found_);
}

ScanOptions BlockScanner::within(bool tag, bool is_example) const {
  return {.reach = options_.reach,
          .is_reply = options_.is_reply,
          .in_tag = tag,
          .is_example = is_example,
          .depth = options_.depth + 1};
}

// Reads the prose since the last block or tag.
void BlockScanner::end_prose(std::size_t end) {
  const Range part{std::exchange(prose_begin_, at_), end};
  if (!reaches_all() || part.begin >= part.end || trimmed(part_of(text_, part)).empty()) {
    return;
  }
  const std::string_view prose = part_of(text_, part);
  const bool is_example =
      options_.is_example || part.begin < example_end_ ||
      (options_.style == Prose::kPlain && (opens_as_python(prose) || has_an_import(prose))) ||
      (options_.style == Prose::kMarkdown && has_unfenced_import(prose));

  const TranscriptOptions options{is_example, options_.reach == Reach::kStated,
                                  [this](const TracedText& it) { return scan_example(it); }};
  FoundCode found = code_in_transcript(prose_, part, options, budget_);
  const bool is_unread = found.blocks.empty() && options_.style == Prose::kMarkdown;
  add_found(found_, is_unread ? indented_code_in(prose_, part) : std::move(found));
}

FoundCode BlockScanner::scan_example(const TracedText& text) const {
  if (options_.depth >= 2 * kDeepestFence) {
    return {{whole_block(text)}};
  }
  return budget_.spend(Budget::kLook + text.text().size() / Budget::kLook)
             ? BlockScanner(text, within(false, true), budget_).scan()
             : FoundCode();
}

bool BlockScanner::take_mark(Range line) {
  const auto words = options_.marks ? mark_comment(part_of(text_, line)) : std::nullopt;
  if (!words) {
    return false;
  }
  fail_on_unused_mark();
  const std::size_t comment = text_.find('<', line.begin);
  const std::optional<Mark> mark = read_mark(*words);
  mark_ = mark.value_or(Mark());
  mark_.offset = prose_.origin({comment, comment}).begin;
  if (!mark) {
    fail(mark_.offset, kUnknownMark);
  }
  at_ = after_line(text_, line);
  return true;
}

// A counter-example that is never checked would prove nothing.
void BlockScanner::fail_on_unused_mark() {
  if (mark_.kind != MarkKind::kNone) {
    fail(mark_.offset, "no Python block comes right after this mark");
  }
}

void BlockScanner::fail(std::size_t offset, std::string_view message) {
  if (!error_) {
    error_ = {offset, std::string(message)};
  }
}

void BlockScanner::add(FoundCode inside, Range opening, bool closed) {
  end_prose(opening.begin);
  opening = prose_.origin(opening);
  if (!closed) {
    if (inside.blocks.empty()) {
      inside = {{Block()}};
    }
    inside.blocks.front().why_unchecked = {};
    inside.blocks.front().findings.push_back(
        {.rule = "unclosed-block",
         .span = to_span(opening),
         .message = "This block is never closed.",
         .hint = "End it with its closing tag, or with a fence like the one that opens it."});
  }
  for (Block& block : inside.blocks) {
    block.opening = block.opening.end == 0 ? opening : block.opening;
    block.mark = mark_;
  }
  if (inside.blocks.empty()) {
    fail_on_unused_mark();
  }
  mark_ = {};
  add_found(found_, std::move(inside));
}

// A block that starts here may end on a later line, whose rest is then prose too.
void BlockScanner::scan_prose(Range line) {
  const bool blank = part_of(text_, line).find_first_not_of(" \t>") == std::string_view::npos;
  while (at_ < line.end && !budget_.is_spent()) {
    if (text_[at_] == '`') {
      if (take_backticks(line)) {
        return;
      }
    } else if (text_[at_] == '<' && openings_.next(at_).begin == at_) {
      take_tag(line);
      line = at_ > line.end ? line_from(text_, at_) : line;
    } else if (text_[at_] == '<' && take_other_tag(line)) {
      line = at_ > line.end ? line_from(text_, at_) : line;
    } else {
      if (options_.marks && text_[at_] == '<' && starts_like_a_mark(text_.substr(at_))) {
        fail(prose_.origin({at_, at_}).begin, kMisplacedMark);
      }
      ++at_;
    }
  }
  if (!blank) {
    fail_on_unused_mark();
  }
  at_ = after_line(text_, line);
}

// Code that starts on the line of its tag is not dedented.
TracedText BlockScanner::body_of(Range inside) const {
  const auto [begin, end] = trimmed_range(text_, inside);
  const std::string_view lead = part_of(text_, {inside.begin, begin});
  const std::size_t line_end = lead.find_last_of("\r\n");
  TracedText body;
  body.append(prose_,
              {line_end == std::string_view::npos ? begin : inside.begin + line_end + 1, end});
  return dedented(body);
}

}  // namespace snipgate::prompts
