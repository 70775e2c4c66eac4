// The scanner's reading of <Code>, <execute>, <example> and like tags.
#include <algorithm>
#include <utility>

#include "analyzer/source/lines.h"
#include "prompts/extract/block_scanner.h"
#include "prompts/extract/placeholders.h"
#include "prompts/extract/python_text.h"
#include "prompts/extract/string_literal.h"
#include "prompts/extract/transcript.h"

namespace snipgate::prompts {
namespace {

Range without_cdata(std::string_view text, Range inside) {
  constexpr std::string_view kOpening = "<![CDATA[";
  const Range content = trimmed_range(text, inside);
  return part_of(text, content).starts_with(kOpening) && part_of(text, content).ends_with("]]>")
             ? Range{content.begin + kOpening.size(), content.end - 3}
             : inside;
}

}  // namespace

const RE2& opening_tag() {
  static const RE2 kTag(R"((?i)<code(?:[ \t]+[^<>\r\n]*[^<>\r\n/])?[ \t]*>)", RE2::Latin1);
  return kTag;
}

const RE2& closing_tag() {
  static const RE2 kTag(R"((?i)</code[ \t]*>)", RE2::Latin1);
  return kTag;
}

// Any tag but <Code>. False if there is none here, or if it sets nothing apart.
bool BlockScanner::take_other_tag(Range line) {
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
std::string_view BlockScanner::head_of(const Tag& tag) const {
  constexpr std::size_t kEnough = 1024;
  std::string_view head =
      trimmed(part_of(text_, {tag.range.end, tag.closing.begin}).substr(0, kEnough));
  return trimmed(head.substr(head.starts_with("<![CDATA[") ? head.find("A[") + 2 : 0));
}

bool BlockScanner::may_hold_code(const Tag& tag, Range line) const {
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

// The body is read on as prose in which any line may be code.
void BlockScanner::start_example(Range opening, Range closing) {
  end_prose(opening.begin);
  example_end_ = std::max(example_end_, closing.begin);
  example_closings_.emplace(closing.begin, closing.end);
}

bool BlockScanner::take_body_as_code(const Tag& tag) {
  const std::string_view head = head_of(tag);
  const bool is_code_tag = tag.role == TagRole::kCode;
  const bool opens_as_code = may_start_a_statement(head) ||
                             (is_code_tag && (head.starts_with('!') || head.starts_with('%') ||
                                              (!options_.is_reply && is_only_placeholders(head))));
  const Range inside{tag.range.end, tag.closing.begin};
  if (starts_a_session(head) || !(opens_as_code || (is_code_tag && may_be_bare_code(head))) ||
      !budget_.spend_on_code(part_of(text_, inside))) {
    return false;
  }
  Block block{body_of_tag(inside)};
  const std::string& code = block.code.text();
  const bool is_program = is_program_once_filled(block.code);
  if (!is_program) {
    budget_.spend_on_failed_parse(code);
  }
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

TracedText BlockScanner::body_of_tag(Range inside) const {
  return !reaches_all()      ? body_of(inside)
         : options_.is_reply ? body_of(without_cdata(text_, inside))
                             : without_entities(body_of(without_cdata(text_, inside)));
}

// Prompts also speak of the tags, as in "answer between <Code> and </Code>".
void BlockScanner::take_tag(Range line) {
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
Range BlockScanner::last_closing(Range closing) {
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

}  // namespace snipgate::prompts
