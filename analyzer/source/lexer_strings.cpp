// String literals, with f-strings and t-strings read as PEP 701 defines them.
#include <algorithm>

#include "analyzer/source/identifier.h"
#include "analyzer/source/lexer_state.h"

namespace snipgate {
namespace {

// CPython's own ceilings.
constexpr std::size_t kMaxFormatStrings = 149;
constexpr int kMaxSpecDepth = 2;

constexpr int kFreeFormFields = 12;
constexpr std::string_view kComputeFirst = "Compute the value in a variable first.";
constexpr Wording kUnclosedField{
    "This f-string field is not closed by `}`.",
    "Write a field as `{value}` or `{value:format}`, and a literal brace as `{{`."};

}  // namespace

// The cursor is at the opening quote.
bool Lexer::string(const Quoting& quoting) {
  const Literal literal{quoting, at_ - quoting.prefix_length};
  const auto quote_length = static_cast<std::uint32_t>(quoting.quote.size());
  at_ += quote_length;
  if (quoting.formatted) {
    return format_string(literal);
  }
  if (!skip_plain_body(quoting)) {
    return unterminated(literal);
  }
  at_ += quote_length;
  emit(TokenKind::kString, literal.begin);
  return true;
}

// Moves to the closing quote. Gives false, with no finding recorded, if there is none.
bool Lexer::skip_plain_body(const Quoting& quoting) {
  for (; !at_end(); ++at_) {
    const char c = text_[at_];
    if (c == quoting.quote.front() && rest().starts_with(quoting.quote)) {
      return true;
    }
    if (c == '\n' && quoting.quote.size() == 1) {
      break;
    }
    if (c == '\\' && peek(1) != '\0') {
      ++at_;
    }
  }
  return false;
}

bool Lexer::unterminated(const Literal& literal) {
  const auto line_end = std::min(text_.find('\n', literal.begin), text_.size());
  const Span span{literal.begin, static_cast<std::uint32_t>(line_end)};
  const Wording wording =
      literal.quoting.quote.size() == 3
          ? Wording{"This triple-quoted string is never closed.",
                    "Add the closing quotes, and check that the code is not cut short."}
          : Wording{"This string is not closed on its line.",
                    "Add the closing quote; write a line break as `\\n`, and escape inner quotes."};
  if (options_.python < kFreeFormFields) {
    return fail(make_finding(span, wording), Precedence::kOverrides);
  }
  return fail(span, wording);
}

bool Lexer::format_string(const Literal& literal) {
  const Span start{literal.begin, at_};
  if (literal.quoting.is_template && !require(start, {"A t-string", 14, "Use an f-string."})) {
    return false;
  }
  if (++open_format_strings_ > kMaxFormatStrings) {
    return fail(
        make_finding(start, {"F-strings are nested too deeply.", kComputeFirst}, rule_id::kNesting),
        Precedence::kOverrides);
  }
  emit(TokenKind::kFormatStart, literal.begin);
  if (!format_text(literal, 0)) {
    return false;
  }
  --open_format_strings_;
  take(TokenKind::kFormatEnd, static_cast<std::uint32_t>(literal.quoting.quote.size()));
  return true;
}

// Text and fields, up to the closing quote or, in a format spec, up to the closing brace.
bool Lexer::format_text(const Literal& literal, int spec_depth) {
  const std::string_view quote = literal.quoting.quote;
  std::uint32_t begin = at_;
  const auto flush = [&] {
    if (at_ != begin) {
      emit(TokenKind::kFormatText, begin);
    }
  };
  while (true) {
    const char c = peek();
    if (at_end() || (c == '\n' && quote.size() == 1)) {
      return unterminated(literal);
    }
    if (c == quote.front() && rest().starts_with(quote)) {
      flush();
      return spec_depth == 0 || fail({at_, at_ + 1}, kUnclosedField);
    }
    if (c == '\\') {
      skip_format_escape(literal.quoting);
    } else if (c != '{' && c != '}') {
      ++at_;
    } else if (spec_depth == 0 && peek(1) == c) {
      ++at_;
      flush();
      begin = ++at_;
    } else if (c == '}') {
      flush();
      return spec_depth > 0 || fail({at_, at_ + 1}, {"This `}` closes no f-string field.",
                                                     "Write a literal brace as `}}`."});
    } else {
      flush();
      if (!field(literal, spec_depth)) {
        return false;
      }
      begin = at_;
    }
  }
}

void Lexer::skip_format_escape(const Quoting& quoting) {
  ++at_;
  if (!quoting.raw && rest().starts_with("N{")) {
    // The braces of a character's name are no field. A malformed name is refused on decoding.
    at_ += 2;
    while (is_ascii_word(peek()) || peek() == ' ' || peek() == '-') {
      ++at_;
    }
    at_ += peek() == '}' ? 1 : 0;
  } else if (!at_end() && peek() != '{' && peek() != '}') {
    ++at_;
  }
}

bool Lexer::field(const Literal& literal, int spec_depth) {
  const Span brace{at_, at_ + 1};
  if (spec_depth > kMaxSpecDepth) {
    return fail(brace, {"Fields are nested too deeply in this format spec.", kComputeFirst});
  }
  if (spec_depth == kMaxSpecDepth &&
      !require(brace, {"A field two format specs deep", kFreeFormFields, kComputeFirst})) {
    return false;
  }
  if (!open(TokenKind::kFieldStart) || !field_expression(literal)) {
    return false;
  }
  if (peek() == '!' && !field_conversion()) {
    return false;
  }
  if (peek() == ':') {
    take(TokenKind::kFieldSpec, 1);
    if (!format_text(literal, spec_depth + 1)) {
      return false;
    }
  }
  if (peek() != '}') {
    return fail({at_, at_}, kUnclosedField);
  }
  return close(TokenKind::kFieldEnd, '{');
}

// The expression and its `=`.
bool Lexer::field_expression(const Literal& literal) {
  const std::uint32_t begin = at_;
  const std::size_t depth = brackets_.size();
  const std::size_t first_token = result_.list.size();
  const auto at_break = [&] {
    return brackets_.size() == depth &&
           (peek() == '}' || peek() == ':' || ((peek() == '!' || peek() == '=') && peek(1) != '='));
  };
  bool read = skip_space();
  while (read && !at_end() && !at_break()) {
    read = token() && skip_space();
  }
  if (!read || at_end()) {
    // Without its `}`, a field takes the closing quote for the start of another string.
    const bool ran_on =
        read || (result_.finding->rule == rule_id::kSyntax &&
                 text_.substr(result_.finding->span.begin).starts_with(literal.quoting.quote));
    return ran_on && fail({begin - 1, begin}, kUnclosedField);
  }
  if (result_.list.size() == first_token) {
    return fail({at_, at_ + 1},
                {"This f-string field has no expression.",
                 "Put a value between the braces, or write them as `{{` and `}}`."});
  }
  emit(TokenKind::kFieldBreak, at_);
  if (peek() == '=') {
    const std::uint32_t equals = at_++;
    if (!skip_space()) {
      return false;
    }
    emit(TokenKind::kFieldEcho, equals);
  }
  return options_.python >= kFreeFormFields || fits_old_field_rules(literal, begin);
}

bool Lexer::field_conversion() {
  if ((peek(1) != 'r' && peek(1) != 's' && peek(1) != 'a') || is_ascii_word(peek(2))) {
    return fail({at_, at_ + 1}, {"An f-string conversion must be `!r`, `!s` or `!a`.",
                                 "Use one of these, or put the format after a `:`."});
  }
  ++at_;
  take(TokenKind::kFieldConversion, 1);
  const std::uint32_t end = at_;
  return skip_space() &&
         (at_ == end || require({end, at_}, {"Space after an f-string conversion", kFreeFormFields,
                                             "Remove the space."}));
}

// Before PEP 701, the end of the string was found first and its fields were cut out afterwards.
// The field's text runs from `begin` to the cursor.
bool Lexer::fits_old_field_rules(const Literal& literal, std::uint32_t begin) {
  const Span span{begin, at_};
  const std::string_view written = text_.substr(begin, at_ - begin);
  const auto holds = [&](auto part) { return written.find(part) != std::string_view::npos; };
  if (holds(literal.quoting.quote)) {
    return require(span, {"Reusing an f-string's own quotes inside a field", kFreeFormFields,
                          "Use the other kind of quotes inside the braces."});
  }
  if (holds('\\')) {
    return require(span, {"A backslash inside an f-string field", kFreeFormFields, kComputeFirst});
  }
  if (holds('\n') && literal.quoting.quote.size() == 1) {
    return require(span, {"A line break inside an f-string field", kFreeFormFields,
                          "Keep the field on one line."});
  }
  // A `#` is a comment unless it lies in a nested string.
  std::uint32_t end = at_;
  for (auto token = result_.list.rbegin(); end > begin; ++token) {
    const bool is_echo = token->kind == TokenKind::kFieldEcho;
    const std::uint32_t from = is_echo ? token->span.begin : token->span.end;
    if (text_.substr(from, end - from).find('#') != std::string_view::npos) {
      return require(span, {"A comment inside an f-string field", kFreeFormFields,
                            "Move the comment out of the string."});
    }
    end = token->span.begin;
  }
  return true;
}

}  // namespace snipgate
