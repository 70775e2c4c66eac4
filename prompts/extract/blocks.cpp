#include "prompts/extract/blocks.h"

#include <re2/re2.h>

#include <algorithm>
#include <iterator>
#include <optional>
#include <utility>

#include "analyzer/source/fences.h"
#include "analyzer/source/lines.h"
#include "prompts/extract/marks.h"
#include "prompts/extract/python_text.h"

namespace snipgate::prompts {
namespace {

constexpr int kDeepestFence = 4;

struct ScanOptions {
  bool marks = false;
  // A model wrote it, so anything that a host might cut out and run counts as code.
  bool is_reply = false;
  // Inside <Code>, a fence need not name its language.
  bool in_tag = false;
  int depth = 0;
};

// The languages in which a prompt shows a whole reply, with its fences and tags.
bool may_hold_blocks(std::string_view language) {
  return language.empty() || language == "markdown" || language == "md" || language == "xml" ||
         language == "html";
}

std::string_view first_line(std::string_view text) {
  text = trimmed(text);
  return part_of(text, line_from(text, 0));
}

// As in "```python import os".
std::size_t code_after_language(std::string_view info) {
  const std::size_t begin = info.find_first_not_of(' ', info.find(' '));
  const std::string_view rest = info.substr(std::min(begin, info.size()));
  return is_python_language(language_in(info)) &&
                 (rest.starts_with("import ") || rest.starts_with("from "))
             ? begin
             : std::string_view::npos;
}

bool opens_like_python(std::string_view text) {
  const std::string_view line = first_line(text);
  return line.starts_with("# ") || line.starts_with(R"(""")") || looks_like_python(line);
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

// What was typed in an interactive session, or nothing if no line has the prompt `>>>`.
std::optional<TracedText> typed_lines(const TracedText& session) {
  const std::string_view text = session.text();
  std::optional<TracedText> typed;
  bool continues = false;
  for (Range line = line_from(text, 0); line.begin < text.size();
       line = line_from(text, after_line(text, line))) {
    line.begin = std::min(text.find_first_not_of(" \t", line.begin), line.end);
    const std::string_view content = part_of(text, line);
    continues = content.starts_with(">>>") || (continues && content.starts_with("..."));
    if (continues) {
      if (!typed) {
        typed.emplace();
      }
      typed->append(session, {line.begin + (content.substr(3).starts_with(' ') ? 4 : 3),
                              after_line(text, line)});
    }
  }
  return typed;
}

// Finds the next tag. It caches the last match, which keeps the scan linear.
class TagFinder {
 public:
  TagFinder(std::string_view text, const RE2& pattern) : text_(text), pattern_(pattern) {}

  // `from` never goes back. Without a match, gives the end of the text.
  Range next(std::size_t from) {
    if (!found_ || found_->begin < from) {
      re2::StringPiece match;
      found_ = {text_.size(), text_.size()};
      if (pattern_.Match({text_.data(), text_.size()}, from, text_.size(), RE2::UNANCHORED, &match,
                         1)) {
        const auto begin = static_cast<std::size_t>(match.data() - text_.data());
        found_ = {begin, begin + match.size()};
      }
    }
    return *found_;
  }

 private:
  std::string_view text_;
  const RE2& pattern_;
  std::optional<Range> found_;
};

const RE2& opening_tag() {
  static const RE2 kTag(R"((?i)<code(?:[ \t]+[^<>\r\n]*[^<>\r\n/])?[ \t]*>)", RE2::Latin1);
  return kTag;
}

const RE2& closing_tag() {
  static const RE2 kTag(R"((?i)</code[ \t]*>)", RE2::Latin1);
  return kTag;
}

class BlockScanner {
 public:
  BlockScanner(const TracedText& prose, ScanOptions options)
      : prose_(prose),
        text_(prose.text()),
        options_(options),
        openings_(text_, opening_tag()),
        closings_(text_, closing_tag()),
        later_closings_(text_, closing_tag()) {}

  FoundCode scan() {
    while (at_ < text_.size() && !error_) {
      const Range line = line_from(text_, at_);
      if (!take_mark(line) && !take_fence(line)) {
        has_unfenced_code_ =
            has_unfenced_code_ || (options_.in_tag && looks_like_python(part_of(text_, line)));
        scan_prose(line);
      }
    }
    fail_on_unused_mark();
    return std::move(found_);
  }

  const std::optional<ReadError>& error() const { return error_; }

 private:
  ScanOptions within(bool tag) const {
    return {.is_reply = options_.is_reply, .in_tag = tag, .depth = options_.depth + 1};
  }

  bool take_mark(Range line) {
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
  void fail_on_unused_mark() {
    if (mark_.kind != MarkKind::kNone) {
      fail(mark_.offset, "no Python block comes right after this mark");
    }
  }

  void fail(std::size_t offset, std::string_view message) {
    if (!error_) {
      error_ = {offset, std::string(message)};
    }
  }

  bool take_fence(Range line) {
    const std::optional<Fence> fence = fence_opened_by(text_, line);
    if (fence) {
      add_fence(*fence, line);
    }
    return fence.has_value();
  }

  void add_fence(const Fence& fence, Range line) {
    const std::size_t code = code_after_language(part_of(text_, {fence.marker.end, line.end}));
    const FenceBody body = read_fence(
        text_, fence,
        code == std::string_view::npos ? after_line(text_, line) : fence.marker.end + code);
    at_ = body.next;
    add(code_in_fence(fenced_text(prose_, fence, body.lines), fence.language),
        {fence.marker.begin, line.end}, body.closed);
  }

  bool holds_python(std::string_view text, std::string_view language) const {
    if (!language.empty()) {
      // Such as `pyhton` and `pyspark`.
      return is_python_language(language) || (language.starts_with("py") && opens_as_python(text));
    }
    const bool expects_python = options_.in_tag || mark_.kind != MarkKind::kNone;
    return (expects_python && text.find("```") == std::string_view::npos &&
            TagFinder(text, opening_tag()).next(0).begin == text.size()) ||
           looks_like_python(first_line(text)) || is_python_program(text);
  }

  FoundCode code_in_fence(TracedText body, std::string_view language) const {
    const std::string_view text = body.text();
    bool python = holds_python(text, language);
    if (!python && (may_hold_blocks(language) || (options_.is_reply && language == "text"))) {
      python = options_.depth == kDeepestFence;
      FoundCode inner = python ? FoundCode() : BlockScanner(body, within(false)).scan();
      if (!inner.blocks.empty()) {
        return inner;
      }
      python = python || (language.empty() && (opens_as_python(text) || has_an_import(text)));
    }
    if (!python || trimmed(text).empty()) {
      return {.skipped = 1};
    }
    if (!options_.is_reply && (language == "pycon" || trimmed(text).starts_with(">>>"))) {
      body = typed_lines(body).value_or(body);
    }
    return {{{std::move(body)}}};
  }

  void add(FoundCode inside, Range opening, bool closed) {
    opening = prose_.origin(opening);
    if (!closed) {
      if (inside.blocks.empty()) {
        inside = {{Block()}};
      }
      inside.blocks.front().findings.push_back(
          {.rule = "unclosed-block",
           .span = to_span(opening),
           .message = "This block is never closed.",
           .hint = "End it with `</Code>`, or with a fence like the one that opens it."});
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
  void scan_prose(Range line) {
    const bool blank = part_of(text_, line).find_first_not_of(" \t>") == std::string_view::npos;
    while (at_ < line.end) {
      if (text_[at_] == '`') {
        if (take_backticks(line)) {
          return;
        }
      } else if (text_[at_] == '<' && openings_.next(at_).begin == at_) {
        take_tag(line);
        line = at_ > line.end ? line_from(text_, at_) : line;
      } else {
        if (options_.marks && starts_like_a_mark(text_.substr(at_))) {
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

  // A code span only mentions what it holds. Returns true if a fence opens after prose on this
  // line.
  bool take_backticks(Range line) {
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
    if (length < 3) {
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

  // Prompts also speak of the tags, as in "answer between <Code> and </Code>".
  void take_tag(Range line) {
    const Range tag = openings_.next(at_);
    const Range closing = closings_.next(tag.end);
    const std::size_t next_tag = openings_.next(tag.end).begin;
    const std::string_view body = part_of(text_, {tag.end, std::min(closing.begin, next_tag)});
    const bool closed = closing.begin < text_.size();
    const bool ends_line = trimmed(part_of(text_, {tag.end, line.end})).empty();
    const bool starts_line = trimmed(part_of(text_, {line.begin, tag.begin})).empty();
    const std::string_view content = trimmed(body);
    const std::string_view marker = fence_marker(content).substr(0, 3);
    const bool wraps_fence = !marker.empty() && content.ends_with(marker);
    const bool paired =
        closing.begin < next_tag && (wraps_fence || body.find("```") == std::string_view::npos);
    at_ = tag.end;
    // HTML's code span, which only mentions what it holds.
    if (part_of(text_, tag) == "<code>" && closing.begin < line.end && !starts_line &&
        !text_.substr(0, tag.begin).ends_with("<pre>")) {
      return;
    }
    if (!(ends_line && (starts_line || paired)) && !opens_like_python(body) &&
        !(paired && (wraps_fence || looks_like_python(body)))) {
      return;
    }
    const Range last = last_closing(closing);
    at_ = last.end;
    TracedText code = body_of({tag.end, last.begin});
    if (wraps_fence && paired && last.begin == closing.begin && options_.depth < kDeepestFence) {
      BlockScanner inner(code, within(true));
      if (FoundCode fenced = inner.scan(); !inner.has_unfenced_code_) {
        return add(std::move(fenced), tag, true);
      }
    }
    if (trimmed(code.text()).empty()) {
      add({.skipped = 1}, tag, closed);
    } else {
      add({{{std::move(code)}}}, tag, closed);
    }
  }

  // A closing tag in a comment or a string is followed by the real one, on a line of its own.
  Range last_closing(Range closing) {
    const std::size_t next_tag = openings_.next(closing.end).begin;
    for (Range later = later_closings_.next(closing.end); later.begin < next_tag;
         later = later_closings_.next(later.end)) {
      const std::size_t before = text_.find_last_not_of(" \t", later.begin - 1);
      const std::size_t after = text_.find_first_not_of(" \t", later.end);
      const auto ends_a_line = [this](std::size_t at) {
        return at >= text_.size() || is_line_end(text_[at]);
      };
      closing = ends_a_line(before) && ends_a_line(after) ? later : closing;
    }
    return closing;
  }

  // Code that starts on the line of its tag is not dedented.
  TracedText body_of(Range inside) const {
    const std::string_view content = trimmed(part_of(text_, inside));
    const auto begin = static_cast<std::size_t>(content.data() - text_.data());
    const std::string_view lead = part_of(text_, {inside.begin, begin});
    const std::size_t line_end = lead.find_last_of("\r\n");
    TracedText body;
    body.append(prose_, {line_end == std::string_view::npos ? begin : inside.begin + line_end + 1,
                         begin + content.size()});
    return dedented(body);
  }

  const TracedText& prose_;
  std::string_view text_;
  ScanOptions options_;
  TagFinder openings_;
  TagFinder closings_;
  TagFinder later_closings_;
  std::size_t at_ = 0;
  // Inside <Code>, there is Python between the fences.
  bool has_unfenced_code_ = false;
  // The mark that waits for its block.
  Mark mark_;
  FoundCode found_;
  std::optional<ReadError> error_;
};

}  // namespace

FoundCode unmarked_blocks(const TracedText& prose) {
  return BlockScanner(prose, {.is_reply = true}).scan();
}

tl::expected<FoundCode, ReadError> marked_blocks(const TracedText& prose) {
  BlockScanner scanner(prose, {.marks = true});
  FoundCode found = scanner.scan();
  if (scanner.error()) {
    return tl::unexpected(*scanner.error());
  }
  return found;
}

Block whole_block(TracedText code) {
  const Range opening = code.origin({0, 1});
  return {std::move(code), opening};
}

void add_found(FoundCode& all, FoundCode more) {
  std::move(more.blocks.begin(), more.blocks.end(), std::back_inserter(all.blocks));
  all.skipped += more.skipped;
}

}  // namespace snipgate::prompts
