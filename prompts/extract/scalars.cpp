// Parsers tell only where a scalar starts and ends. Apart from escapes and white space, the value
// has the characters that were written, so the two are walked side by side.
#include "prompts/extract/scalars.h"

#include <algorithm>

#include "analyzer/source/encoding.h"
#include "analyzer/source/lines.h"

namespace snipgate::prompts {
namespace {

bool is_white(char c) { return c == ' ' || c == '\t' || is_line_end(c); }

std::size_t character_length(std::string_view text) {
  return std::max<std::size_t>(first_code_point(text).length, 1);
}

std::size_t escape_length(std::string_view text) {
  const std::string digits = lower_case(text.substr(2, 2));
  const bool high_surrogate = digits >= "d8" && digits <= "db";
  switch (text[1]) {
    case 'x':
      return 4;
    case 'u':
      return high_surrogate ? 12 : 6;
    case 'U':
      return 10;
    default:
      return 2;
  }
}

bool is_toml(ScalarStyle style) {
  return style == ScalarStyle::kTomlBasic || style == ScalarStyle::kTomlLiteral;
}

bool folds_lines(ScalarStyle style) { return style != ScalarStyle::kBlock && !is_toml(style); }

// Without its anchor and tag, and its quotes or header.
Range scalar_content(std::string_view text, Range written, ScalarStyle style) {
  if (is_toml(style)) {
    return written;
  }
  text = text.substr(0, written.end);
  std::size_t at = written.begin;
  while (at < written.end && (text[at] == '&' || text[at] == '!' || text[at] == '#')) {
    at = text.find_first_of(text[at] == '#' ? "\r\n" : " \t\r\n", at);
    at = std::min(text.find_first_not_of(" \t\r\n", at), written.end);
  }
  if (style == ScalarStyle::kBlock) {
    return {line_from(text, at).end, written.end};
  }
  return style == ScalarStyle::kPlain ? Range{at, written.end} : Range{at + 1, written.end - 1};
}

// The spaces before the first line of a block that its value does not have.
std::size_t block_margin(std::string_view written, std::string_view value) {
  const auto indentation = [](std::string_view text) {
    const std::string_view lead = text.substr(0, text.find_first_not_of(" \r\n"));
    return lead.size() - (lead.find_last_of("\r\n") + 1);
  };
  return indentation(written) - std::min(indentation(written), indentation(value));
}

class ScalarTracer {
 public:
  ScalarTracer(std::string_view value, const TracedText& source, Range content, ScalarStyle style)
      : value_(value),
        source_(source),
        text_(part_of(source.text(), {0, content.end})),
        at_(content.begin),
        style_(style),
        margin_(style == ScalarStyle::kBlock ? block_margin(text_.substr(at_), value)
                : is_toml(style)             ? 0
                                             : SIZE_MAX) {}

  TracedText trace() {
    if (style_ == ScalarStyle::kBlock) {
      skip_line_end(at_);
    }
    while (!value_.empty() && at_ < text_.size()) {
      step();
    }
    if (!value_.empty()) {
      produce(value_.size(), 0);
    }
    return std::move(traced_);
  }

 private:
  void step() {
    const std::string_view rest = text_.substr(at_);
    const bool has_escapes =
        style_ == ScalarStyle::kDoubleQuoted || style_ == ScalarStyle::kTomlBasic;
    if (has_escapes && rest[0] == '\\' && rest.size() > 1) {
      if (is_line_end(rest[1])) {
        skip_line_end(at_ + 1);
      } else {
        produce(character_length(value_), escape_length(rest));
      }
    } else if (style_ == ScalarStyle::kSingleQuoted && rest.starts_with("''")) {
      produce(1, 2);
    } else if (is_line_end(rest[0])) {
      step_over_line_end();
    } else if (const std::size_t spaces = dropped_spaces(rest); spaces > 0) {
      at_ += spaces;
    } else if (const std::size_t same = shared_length(rest); same > 0) {
      traced_.append(source_, {at_, at_ + same});
      value_.remove_prefix(same);
      at_ += same;
    } else if (is_white(value_[0])) {
      produce(1, 0);
    } else {
      at_ += character_length(rest);
    }
  }

  // Folding makes a space of one line end, and drops the first of several.
  void step_over_line_end() {
    const std::size_t end = at_;
    skip_line_end(end);
    const bool another_follows = at_ < text_.size() && is_line_end(text_[at_]);
    const bool dropped = folds_lines(style_) && another_follows && !after_line_end_;
    const bool folded = value_[0] == ' ' && !another_follows && !after_line_end_;
    if (folded || (value_[0] == '\n' && !dropped)) {
      traced_.append_instead(value_.substr(0, 1), source_.origin({end, end}));
      value_.remove_prefix(1);
    }
    after_line_end_ = another_follows;
  }

  // Outside a block, those before a line end.
  std::size_t dropped_spaces(std::string_view rest) const {
    const std::size_t spaces = rest.find_first_not_of(" \t");
    return folds_lines(style_) && spaces != std::string_view::npos && is_line_end(rest[spaces])
               ? spaces
               : 0;
  }

  // Up to the next escape or line end.
  std::size_t shared_length(std::string_view rest) const {
    std::size_t length = 0;
    while (length < std::min(rest.size(), value_.size()) && rest[length] == value_[length] &&
           (length == 0 ||
            !(is_line_end(rest[length]) || rest[length] == '\\' || rest[length] == '\''))) {
      ++length;
    }
    return length;
  }

  void skip_line_end(std::size_t end) {
    at_ = after_line(text_, {end, end});
    for (std::size_t skipped = 0;
         skipped < margin_ && at_ < text_.size() && (text_[at_] == ' ' || text_[at_] == '\t');
         ++skipped) {
      ++at_;
    }
  }

  void produce(std::size_t decoded, std::size_t written) {
    traced_.append_instead(value_.substr(0, decoded), source_.origin({at_, at_ + written}));
    value_.remove_prefix(decoded);
    at_ = std::min(at_ + written, text_.size());
  }

  // What is left of it.
  std::string_view value_;
  const TracedText& source_;
  std::string_view text_;
  std::size_t at_;
  ScalarStyle style_;
  std::size_t margin_;
  bool after_line_end_ = false;
  TracedText traced_;
};

}  // namespace

TracedText trace_scalar(std::string_view value, const TracedText& source, Range written,
                        ScalarStyle style) {
  return ScalarTracer(value, source, scalar_content(source.text(), written, style), style).trace();
}

}  // namespace snipgate::prompts
