#include "prompts/extract/template_tags.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "prompts/extract/python_text.h"
#include "prompts/extract/string_literal.h"
#include "prompts/extract/text_search.h"

namespace snipgate::prompts {
namespace {

constexpr auto kStatementWords = std::to_array<std::pair<std::string_view, PieceKind>>({
    {"if", PieceKind::kIf},
    {"unless", PieceKind::kIf},
    {"for", PieceKind::kLoop},
    {"elif", PieceKind::kElseIf},
    {"elsif", PieceKind::kElseIf},
    {"else", PieceKind::kElse},
    {"endif", PieceKind::kEnd},
    {"endunless", PieceKind::kEnd},
    {"endfor", PieceKind::kEnd},
    {"macro", PieceKind::kCapture},
    {"endmacro", PieceKind::kEndCapture},
    {"endset", PieceKind::kEndCapture},
    {"include", PieceKind::kValue},
});

PieceKind kind_of_statement(std::string_view inside) {
  const std::string_view word = inside.substr(0, inside.find_first_of(" \t\r\n(:"));
  for (const auto& [name, kind] : kStatementWords) {
    if (name == word) {
      return kind;
    }
  }
  const bool captures = word == "set" && inside.find('=') == std::string_view::npos;
  return captures ? PieceKind::kCapture : PieceKind::kSilent;
}

bool is_control_sign(char c) { return c == '-' || c == '~'; }

class TemplateLexer {
 public:
  TemplateLexer(std::string_view text, bool is_declared, Budget& budget)
      : text_(text), is_declared_(is_declared), budget_(budget) {}

  tl::expected<std::vector<TemplatePiece>, ReadError> run() && {
    static const RE2 kOpening(R"(\{[{%#])", RE2::Latin1);
    std::size_t at = 0;
    while (const std::optional<Range> opening = next_match(text_, kOpening, at)) {
      if (!budget_.spend(Budget::kLook)) {
        break;
      }
      const std::optional<TemplatePiece> tag = tag_at(opening->begin);
      if (!tag && is_declared_) {
        return tl::unexpected(ReadError{opening->begin, "this template tag is never closed"});
      }
      at = tag ? add_tag(*tag) : opening->begin + 1;
    }
    pieces_.push_back({PieceKind::kText, {text_begin_, text_.size()}});
    return std::move(pieces_);
  }

 private:
  static constexpr std::size_t kLongestUndeclared = 400;

  std::optional<TemplatePiece> tag_at(std::size_t begin) {
    const std::string_view text =
        is_declared_
            ? text_
            : text_.substr(0, line_from(text_.substr(0, begin + kLongestUndeclared), begin).end);
    const char sign = text[begin + 1];
    const std::size_t close = sign == '#'
                                  ? text.find("#}", begin + 2)
                                  : end_of_expression(text, begin + 2, sign == '%' ? "%}" : "}}");
    if (close == std::string_view::npos) {
      return std::nullopt;
    }
    Range inside{begin + 2, close};
    const auto is_sign = [&](std::size_t at) {
      return inside.begin < inside.end && (is_control_sign(text[at]) || text[at] == '+');
    };
    inside.begin += is_sign(inside.begin) ? 1 : 0;
    inside.end -= is_sign(inside.end - 1) ? 1 : 0;
    inside = trimmed_range(text, inside);
    const std::string_view words = part_of(text, inside);
    const PieceKind kind = sign == '#'   ? PieceKind::kComment
                           : sign == '%' ? kind_of_statement(words)
                                         : kind_of_expression(words);
    // A format template doubles the braces of a dict or a set.
    static const RE2 kDisplay(R"(^\{\{(?:[^ -]| *["'][^"']*["'] *[:,]))", RE2::Latin1);
    const bool may_be_code =
        !is_declared_ &&
        (kind == PieceKind::kComment
             ? looks_like_python(words)
             : kind == PieceKind::kValue && has_match(part_of(text, {begin, close}), kDisplay));
    if (may_be_code || (sign == '{' && has_an_import(words))) {
      return std::nullopt;
    }
    return TemplatePiece{kind, {begin, close + 2}, inside};
  }

  static std::size_t end_of_expression(std::string_view text, std::size_t at,
                                       std::string_view closer) {
    for (int depth = 0; at < text.size() && depth >= 0 && text[at] != '`';) {
      if (depth == 0 && text.substr(at).starts_with(closer)) {
        return at;
      }
      if (text[at] == '"' || text[at] == '\'') {
        const std::optional<QuotedString> string = quoted_at(text, at, true);
        at = string ? string->end : text.size();
      } else {
        depth += text[at] == '{' ? 1 : text[at] == '}' ? -1 : 0;
        ++at;
      }
    }
    return std::string_view::npos;
  }

  // Handlebars and Go write their statements between `{{` and `}}`.
  PieceKind kind_of_expression(std::string_view inside) {
    static const RE2 kOpens(R"(^(?:[#^] *\w|(?:if|range|with) +[\w.$(]))", RE2::Latin1);
    if (has_match(inside, kOpens)) {
      ++open_sections_;
      return PieceKind::kIf;
    }
    if (open_sections_ > 0 && (inside == "end" || inside.starts_with('/'))) {
      --open_sections_;
      return PieceKind::kEnd;
    }
    if (open_sections_ > 0 && (inside == "else" || inside.starts_with("else "))) {
      return inside == "else" ? PieceKind::kElse : PieceKind::kElseIf;
    }
    return PieceKind::kValue;
  }

  // Gives where the search for tags goes on.
  std::size_t add_tag(const TemplatePiece& tag) {
    static const RE2 kEndRaw(R"(\{%[-+]?\s*endraw\s*[-+]?%\})", RE2::Latin1);
    Range before{text_begin_, tag.range.begin};
    text_begin_ = tag.range.end;
    if (!(tag.kind == PieceKind::kComment && part_of(text_, tag.inside).starts_with("snipgate"))) {
      remove_white_space(tag, before);
    }
    pieces_.push_back({PieceKind::kText, before});
    pieces_.push_back(tag);
    if (tag.kind == PieceKind::kSilent && part_of(text_, tag.inside) == "raw") {
      return next_match(text_, kEndRaw, text_begin_).value_or(Range{text_.size()}).begin;
    }
    return text_begin_;
  }

  // A statement alone on its line takes that line with it, as under Jinja's `trim_blocks` and
  // `lstrip_blocks`; without them, the line is blank, which Python ignores. No line is joined to a
  // fence, a tag or a comment, where its code would be hidden.
  void remove_white_space(const TemplatePiece& tag, Range& before) {
    const bool strips_before = is_control_sign(text_[tag.range.begin + 2]);
    const bool strips_after = is_control_sign(text_[tag.range.end - 3]);
    const std::string_view lead = part_of(text_, before);
    const std::size_t next = std::min(text_.find_first_not_of(" \t", text_begin_), text_.size());
    const std::size_t margin = before.begin + lead.find_last_not_of(" \t") + 1;
    const bool starts_line = margin == 0 || is_line_end(text_[margin - 1]);
    if (strips_before) {
      const std::string_view kept = lead.substr(0, lead.find_last_not_of(" \t\r\n") + 1);
      const std::string_view line = kept.substr(kept.find_last_of("\r\n") + 1);
      const bool would_hide =
          line.find_first_of("`~#") != std::string_view::npos || line.ends_with('>');
      before.end = would_hide && starts_line ? margin : before.begin + kept.size();
    }
    if (strips_after) {
      const std::size_t word = std::min(text_.find_first_not_of(" \t\r\n", next), text_.size());
      text_begin_ = text_.substr(word, 1).find_first_of("`~<") == 0 ? text_begin_ : word;
    }
    if (!strips_before && !strips_after && tag.kind != PieceKind::kValue && starts_line &&
        (next == text_.size() || is_line_end(text_[next]))) {
      before.end = margin;
      text_begin_ = after_line(text_, {next, next});
    }
  }

  std::string_view text_;
  bool is_declared_;
  Budget& budget_;
  std::size_t text_begin_ = 0;
  std::size_t open_sections_ = 0;
  std::vector<TemplatePiece> pieces_;
};

}  // namespace

bool has_template_tags(std::string_view text) {
  static const RE2 kStatement(
      R"(\{%[-+]?\s*(?:if|unless|for|raw|set|include|block|macro|extends)\b|)"
      R"(\{\{[-~]? *(?:[#^]\w|(?:if|range) +[\w.$(])|\{#-? *snipgate|)"
      R"(\{\{-? +(?:"[^"\n]*"|'[^'\n]*') +-?\}\})",
      RE2::Latin1);
  return text.find('{') != std::string_view::npos && has_match(text, kStatement);
}

tl::expected<std::vector<TemplatePiece>, ReadError> template_pieces(std::string_view text,
                                                                    bool is_declared,
                                                                    Budget& budget) {
  return TemplateLexer(text, is_declared, budget).run();
}

}  // namespace snipgate::prompts
