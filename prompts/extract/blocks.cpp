#include "prompts/extract/blocks.h"

#include <re2/re2.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <optional>
#include <utility>

#include "analyzer/source/fences.h"
#include "analyzer/source/lines.h"
#include "prompts/extract/marks.h"
#include "prompts/extract/placeholders.h"
#include "prompts/extract/python_text.h"
#include "prompts/extract/string_literal.h"
#include "prompts/extract/tags.h"
#include "prompts/extract/text_search.h"
#include "prompts/extract/transcript.h"

namespace snipgate::prompts {
namespace {

constexpr int kDeepestFence = 4;

// Which code counts.
enum class Reach : std::uint8_t {
  kRunnable,  // Python fences and <Code> tags
  kStated,    // also other tags, tool calls and transcripts
  kGuessed,   // also any line of an example
};

struct ScanOptions {
  Reach reach = Reach::kGuessed;
  bool marks = false;
  // A model wrote it, so anything that a host might cut out and run counts as code.
  bool is_reply = false;
  // Inside <Code>, a fence need not name its language.
  bool in_tag = false;
  // Any line may be code.
  bool is_example = false;
  Prose style = Prose::kMarkdown;
  int depth = 0;
};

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

std::string_view first_line(std::string_view text) {
  const std::size_t begin = std::min(text.find_first_not_of(" \t\r\n"), text.size());
  return trimmed(part_of(text, line_from(text, begin)));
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

Range without_cdata(std::string_view text, Range inside) {
  constexpr std::string_view kOpening = "<![CDATA[";
  const Range content = trimmed_range(text, inside);
  return part_of(text, content).starts_with(kOpening) && part_of(text, content).ends_with("]]>")
             ? Range{content.begin + kOpening.size(), content.end - 3}
             : inside;
}

// Finds the next tag. It caches the last match, which keeps the scan linear.
class TagFinder {
 public:
  TagFinder(std::string_view text, const RE2& pattern) : text_(text), pattern_(pattern) {}

  // `from` never goes back. Without a match, gives the end of the text.
  Range next(std::size_t from) {
    if (!found_ || found_->begin < from) {
      found_ = next_match(text_, pattern_, from).value_or(Range{text_.size(), text_.size()});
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
  BlockScanner(const TracedText& prose, ScanOptions options, Budget& budget)
      : prose_(prose),
        text_(prose.text()),
        options_(options),
        budget_(budget),
        tags_(reaches_all() ? find_tags(text_, budget) : std::vector<Tag>()),
        openings_(text_, opening_tag()),
        closings_(text_, closing_tag()),
        later_closings_(text_, closing_tag()) {}

  FoundCode scan() {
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

  const std::optional<ReadError>& error() const { return error_; }

 private:
  bool reaches_all() const { return options_.reach != Reach::kRunnable; }

  ScanOptions within(bool tag, bool is_example = false) const {
    return {.reach = options_.reach,
            .is_reply = options_.is_reply,
            .in_tag = tag,
            .is_example = is_example,
            .depth = options_.depth + 1};
  }

  // Reads the prose since the last block or tag.
  void end_prose(std::size_t end) {
    const Range part{std::exchange(prose_begin_, at_), end};
    if (!reaches_all() || part.begin >= part.end || trimmed(part_of(text_, part)).empty()) {
      return;
    }
    const std::string_view prose = part_of(text_, part);
    const bool is_example =
        options_.is_example || part.begin < example_end_ ||
        (options_.style == Prose::kPlain && (opens_as_python(prose) || has_an_import(prose)));
    const TranscriptOptions options{is_example, options_.reach == Reach::kStated,
                                    [this](const TracedText& it) { return scan_example(it); }};
    add_found(found_, code_in_transcript(prose_, part, options, budget_));
  }

  FoundCode scan_example(const TracedText& text) const {
    if (options_.depth >= 2 * kDeepestFence) {
      return {{whole_block(text)}};
    }
    return budget_.spend(Budget::kLook + text.text().size() / Budget::kLook)
               ? BlockScanner(text, within(false, true), budget_).scan()
               : FoundCode();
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

  // As in reStructuredText's `.. code-block:: python`, whose body is indented.
  bool take_directive(Range line) {
    static const RE2 kDirective(
        R"(\.\. +(?:code-block|code|sourcecode|testcode|doctest|ipython)::)", RE2::Latin1);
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

  FoundCode blocks_in_fence(const TracedText& body, std::string_view language,
                            bool shows_reply) const {
    const bool is_example = reaches_all() && shows_an_example(language, body.text());
    FoundCode inner = BlockScanner(body, within(false, is_example), budget_).scan();
    // A script may well print half of a fence.
    std::erase_if(inner.blocks, [shows_reply](const Block& it) {
      return !shows_reply && !it.findings.empty() && it.code.text().empty();
    });
    return inner;
  }

  void add(FoundCode inside, Range opening, bool closed) {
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
  void scan_prose(Range line) {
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

  // Any tag but <Code>. False if there is none here, or if it sets nothing apart.
  bool take_other_tag(Range line) {
    if (const auto closing = example_closings_.extract(at_)) {
      at_ = closing.mapped();
      end_prose(closing.key());
      return true;
    }
    while (next_tag_ < tags_.size() && tags_[next_tag_].range.begin < at_) {
      ++next_tag_;
    }
    if (next_tag_ == tags_.size() || tags_[next_tag_].range.begin != at_) {
      return false;
    }
    const Tag& tag = tags_[next_tag_];
    if (!may_hold_code(tag, line)) {
      return false;
    }
    at_ = tag.range.end;
    if (take_body_as_code(tag)) {
      return true;
    }
    if (mark_.kind != MarkKind::kNone) {
      at_ = tag.closing.end;
      add(scan_example(body_of({tag.range.end, tag.closing.begin})), tag.range, true);
    } else {
      start_example(tag.range, tag.closing);
    }
    return true;
  }

  // Enough to tell how the body starts, however many tags share its end.
  std::string_view head_of(const Tag& tag) const {
    constexpr std::size_t kEnough = 1024;
    std::string_view head =
        trimmed(part_of(text_, {tag.range.end, tag.closing.begin}).substr(0, kEnough));
    return trimmed(head.substr(head.starts_with("<![CDATA[") ? head.find("A[") + 2 : 0));
  }

  bool may_hold_code(const Tag& tag, Range line) const {
    const auto ends_line = [this](std::size_t at) {
      const std::size_t next = text_.find_first_not_of(" \t", at);
      return next >= text_.size() || is_line_end(text_[next]);
    };
    const bool is_in_string = at_ > line.begin && (text_[at_ - 1] == '"' || text_[at_ - 1] == '\'');
    if (is_in_string && in_example()) {
      return false;
    }
    if (tag.role != TagRole::kOther) {
      return tag.is_closed() || ends_line(tag.range.end) || opens_as_python(head_of(tag));
    }
    const bool stands_alone =
        trimmed(part_of(text_, {line.begin, at_}).substr(0, Budget::kBlock)).empty() &&
        ends_line(tag.closing.end);
    return tag.is_closed() && (opens_with_an_import(head_of(tag)) ||
                               ((stands_alone || in_example()) && opens_as_python(head_of(tag))));
  }

  bool in_example() const { return options_.is_example || at_ < example_end_; }

  // The body is read on as prose in which any line may be code.
  void start_example(Range opening, Range closing) {
    end_prose(opening.begin);
    example_end_ = std::max(example_end_, closing.begin);
    example_closings_.emplace(closing.begin, closing.end);
  }

  bool take_body_as_code(const Tag& tag) {
    const std::string_view head = head_of(tag);
    const bool is_code_tag = tag.role == TagRole::kCode;
    const bool opens_as_code =
        may_start_a_statement(head) ||
        (is_code_tag && (head.starts_with('!') || head.starts_with('%') ||
                         (!options_.is_reply && is_only_placeholders(head))));
    const Range inside{tag.range.end, tag.closing.begin};
    if (starts_a_session(head) || !(opens_as_code || (is_code_tag && may_be_bare_code(head))) ||
        !budget_.spend_on_code(part_of(text_, inside))) {
      return false;
    }
    Block block{body_of_tag(inside)};
    const std::string& code = block.code.text();
    const bool is_program = is_python_program(with_placeholders_filled(block.code).text());
    if (is_code_tag ? !is_program && (!opens_as_code || has_a_sentence(code) ||
                                      code.find("```") != std::string::npos)
                    : !is_program || (options_.reach == Reach::kStated && !has_an_import(code))) {
      return false;
    }
    block.is_partial = !is_code_tag;
    at_ = tag.closing.end;
    add({{std::move(block)}}, tag.range, tag.is_closed() || !is_code_tag);
    return true;
  }

  TracedText body_of_tag(Range inside) const {
    return !reaches_all()      ? body_of(inside)
           : options_.is_reply ? body_of(without_cdata(text_, inside))
                               : without_entities(body_of(without_cdata(text_, inside)));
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
    budget_.spend(Budget::kLook + (line.end - line.begin) / Budget::kBlock);
    // HTML's code span, which only mentions what it holds.
    if (part_of(text_, tag) == "<code>" && closing.begin < line.end && !starts_line &&
        !text_.substr(0, tag.begin).ends_with("<pre>")) {
      return;
    }
    if (!budget_.spend_on_code(paired || ends_line ? body : first_line(body))) {
      return;
    }
    if (!(ends_line && (starts_line || paired)) && !opens_like_python(body) &&
        !(paired && (wraps_fence || looks_like_python(body)))) {
      return;
    }
    const Range last = last_closing(closing);
    if (!options_.is_reply && closed && mark_.kind == MarkKind::kNone && is_prose(body) &&
        (!looks_like_python(body) || has_a_sentence(first_line(body)))) {
      start_example(tag, last);
      return;
    }
    at_ = last.end;
    TracedText code = body_of_tag({tag.end, last.begin});
    if (wraps_fence && paired && last.begin == closing.begin && options_.depth < kDeepestFence) {
      BlockScanner inner(code, within(true), budget_);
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
  Budget& budget_;
  std::vector<Tag> tags_;
  std::size_t next_tag_ = 0;
  // Where the prose starts that has not been read, and where the outermost example ends.
  std::size_t prose_begin_ = 0;
  std::size_t example_end_ = 0;
  // From the start of each closing tag to its end.
  std::map<std::size_t, std::size_t> example_closings_;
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
  Budget budget;
  FoundCode found = BlockScanner(prose, {.reach = Reach::kStated, .is_reply = true}, budget).scan();
  if (budget.is_spent()) {
    const Range opening = prose.origin({0, 1});
    found = {{{.opening = opening,
               .findings = {{.rule = rule_id::kSize,
                             .span = to_span(opening),
                             .message = "This reply holds too much code to be checked.",
                             .hint = "Send less code, in fewer blocks."}}}}};
  }
  return found;
}

FoundCode runnable_blocks(const TracedText& prose) {
  Budget unlimited(SIZE_MAX);
  return BlockScanner(prose, {.reach = Reach::kRunnable, .is_reply = true}, unlimited).scan();
}

Found blocks_in_prompt(const TracedText& prose, const Reading& reading, Prose style) {
  BlockScanner scanner(prose,
                       {.marks = reading.marks, .is_reply = !reading.by_author, .style = style},
                       reading.budget);
  FoundCode found = scanner.scan();
  if (scanner.error()) {
    return tl::unexpected(*scanner.error());
  }
  return found;
}

std::vector<Block> code_or_blocks(const TracedText& reply, FoundCode found) {
  // A program must not pass for the harmless block in one of its strings or comments.
  const bool whole = found.blocks.empty() && found.skipped == 0 ? looks_like_python(reply.text())
                                                                : may_be_python(reply.text());
  return whole ? std::vector{whole_block(reply)} : std::move(found.blocks);
}

Block whole_block(TracedText code) {
  const Range opening = code.origin({0, 1});
  return {std::move(code), opening};
}

Block unchecked_block(Range opening, std::string_view why) {
  return {.opening = opening, .why_unchecked = why};
}

bool has_whole_block(const FoundCode& found) {
  return std::ranges::any_of(
      found.blocks, [](const Block& it) { return !it.is_partial && it.why_unchecked.empty(); });
}

void add_found(FoundCode& all, FoundCode more) {
  std::move(more.blocks.begin(), more.blocks.end(), std::back_inserter(all.blocks));
  all.skipped += more.skipped;
}

}  // namespace snipgate::prompts
