#include "analyzer/source/lexer.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "analyzer/source/encoding.h"
#include "analyzer/source/identifier.h"
#include "analyzer/source/lexer_state.h"
#include "analyzer/source/magics.h"
#include "analyzer/source/number.h"
#include "analyzer/source/text.h"

namespace snipgate {
namespace {

// CPython's own ceilings.
constexpr std::size_t kMaxBrackets = 200;
constexpr std::size_t kMaxBlocks = 99;

Wording describe_character(char32_t c) {
  if ((c >= 0x2018 && c <= 0x201F) || c == 0x00AB || c == 0x00BB) {
    return {"A typographic quotation mark does not delimit a string.",
            "Use the straight quotes `\"` or `'`."};
  }
  if ((c >= 0x2010 && c <= 0x2015) || c == 0x2212) {
    return {"A typographic dash is not a minus sign.", "Use the ASCII `-`."};
  }
  if (c < 0x20 || (c >= 0x7F && c <= 0xA0) || c == 0xAD || (c >= 0x2000 && c <= 0x200D) ||
      (c >= 0x2028 && c <= 0x202F) || c == 0x2060 || c == 0x3000 || c == 0xFEFF) {
    return {"There is an invisible character or a special space here.",
            "Remove it, or replace it with an ordinary space."};
  }
  return {"This character is allowed only in strings and comments.",
          "Use ASCII operators and punctuation, and letters, digits and `_` in names."};
}

SpanFinding too_deep(Span span, std::string_view what, std::size_t limit) {
  return {rule_id::kNesting, span, fmt::format("{} are nested more than {} deep.", what, limit),
          "Move the inner parts into variables or functions of their own.",
          passed_cap(limit + 1, limit)};
}

}  // namespace

Tokens tokenize(std::string_view text, const SourceOptions& options) {
  return Lexer(text, options).run();
}

std::vector<MagicLine> find_magic_lines(std::string_view text) {
  std::vector<MagicLine> magics;
  const SourceOptions options{.max_nesting = SIZE_MAX};
  Lexer(text, options, &magics).run();
  return magics;
}

Tokens Lexer::run() && {
  result_.list.reserve(text_.size() / 4 + 2);
  while (!at_end() && line()) {
  }
  if (result_.finding) {
    const std::uint32_t last = result_.list.empty() ? 0 : result_.list.back().span.end;
    at_ = std::max(last, result_.finding->span.begin);
    emit(TokenKind::kInvalid, at_);
    return std::move(result_);
  }
  // What is missing at the end is reported on the last line, not after it.
  at_ = static_cast<std::uint32_t>(text_.size() - (text_.ends_with('\n') ? 1 : 0));
  for (; blocks_.size() > 1; blocks_.pop_back()) {
    emit(TokenKind::kDedent, at_);
  }
  emit(TokenKind::kEnd, at_);
  return std::move(result_);
}

bool Lexer::fail(SpanFinding finding, Precedence precedence) {
  result_.finding = std::move(finding);
  result_.precedence = precedence;
  return false;
}

bool Lexer::fail(Span span, const Wording& wording) {
  // CPython lets errors inside an f-string wait their turn.
  return fail(make_finding(span, wording),
              open_format_strings_ == 0 ? Precedence::kOverrides : Precedence::kInOrder);
}

bool Lexer::require(Span span, const Feature& feature) {
  return options_.python >= feature.since ||
         fail(newer_syntax(span, feature, options_.python), Precedence::kInOrder);
}

// One logical line, or one line without code.
bool Lexer::line() {
  const std::uint32_t first_start = at_;
  std::uint32_t start = at_;
  Indentation indentation;
  // The first backslash that is indented at all fixes the indentation.
  std::size_t continued = 0;
  while (true) {
    if (peek() == ' ' || peek() == '\t') {
      indentation.wide += peek() == ' ' ? 1 : 8 - indentation.wide % 8;
      ++indentation.narrow;
      ++at_;
    } else if (peek() == '\f') {
      indentation = {};
      ++at_;
    } else if (peek() == '\\') {
      continued = continued == 0 ? indentation.wide : continued;
      if (!continuation()) {
        return false;
      }
      start = at_;
    } else {
      break;
    }
  }
  skip_comment();
  if (at_end() || peek() == '\n') {
    ++at_;
    return true;
  }
  if (magics_ != nullptr && peek() == '%' && start == first_start) {
    skip_magic(indentation);
    return true;
  }
  line_head_ = at_;
  if (!is_no_magic() ||
      !indent_to(continued == 0 ? indentation : Indentation{continued, continued}, start)) {
    return false;
  }
  const std::size_t first_token = result_.list.size();
  while (!at_end() && peek() != '\n') {
    if (!token() || !skip_space()) {
      return false;
    }
  }
  if (!brackets_.empty()) {
    return fail(
        make_finding({brackets_.back(), brackets_.back() + 1},
                     {"This bracket is never closed.",
                      "Add the closing bracket, and check that the code is not cut short."}),
        Precedence::kUnclosed);
  }
  emit(TokenKind::kNewline, at_);
  note_definition(first_token);
  ++at_;
  return true;
}

void Lexer::note_definition(std::size_t first_token) {
  if (magics_ == nullptr || (definition_ && blocks_.back().wide > *definition_)) {
    return;
  }
  const std::vector<Token>& tokens = result_.list;
  const TokenKind kind =
      tokens[first_token + (tokens[first_token].kind == TokenKind::kAsync ? 1 : 0)].kind;
  definition_.reset();
  if (kind == TokenKind::kDef || kind == TokenKind::kClass) {
    definition_ = blocks_.back().wide;
  }
}

Span Lexer::rest_of_line(std::uint32_t begin) const { return to_span(line_from(text_, begin)); }

void Lexer::skip_magic(Indentation indentation) {
  const std::vector<Token>& tokens = result_.list;
  const Span span = rest_of_line(at_);
  magics_->push_back({span,
                      tokens.size() >= 2 && tokens[tokens.size() - 2].kind == TokenKind::kColon,
                      definition_ && indentation.wide > *definition_});
  at_ = span.end;
}

// Called where an operand must start, so that `%` is no operator.
bool Lexer::is_no_magic() {
  // IPython also takes `pip install` without its `%`.
  if (peek() != '%' && peek() != '!' && !rest().starts_with("pip") &&
      !rest().starts_with("conda")) {
    return true;
  }
  // One long line can have many such places, and the command's first words are enough.
  constexpr std::size_t kEnough = 80;
  std::string_view start = rest().substr(0, kEnough);
  const std::optional<Wording> refusal = refusal_of_magic(take_field(start, "\n"));
  return !refusal ||
         fail(make_finding(rest_of_line(at_), *refusal, rule_id::kMagic), Precedence::kInOrder);
}

// Called at a `?`, which no Python has.
bool Lexer::is_no_question() {
  const Span span = rest_of_line(line_head_);
  const std::optional<Wording> refusal =
      refusal_of_question(part_of(text_, {span.begin, span.end}));
  // Its other marks would ask the same again.
  line_head_ = span.end;
  return !refusal || fail(make_finding(span, *refusal, rule_id::kMagic), Precedence::kOverrides);
}

bool Lexer::indent_to(Indentation indentation, std::uint32_t line_start) {
  const Span span{line_start, at_};
  const bool deeper = indentation.wide > blocks_.back().wide;
  std::size_t depth = blocks_.size();
  while (indentation.wide < blocks_[depth - 1].wide) {
    --depth;
  }
  const Indentation outer = blocks_[depth - 1];
  if (!deeper && indentation.wide != outer.wide) {
    return fail(make_finding(span, {"The indentation of this line matches no enclosing block.",
                                    "Line it up with the block that it belongs to."}),
                Precedence::kInOrder);
  }
  if (deeper ? indentation.narrow <= outer.narrow : indentation.narrow != outer.narrow) {
    return fail(make_finding(span, {"The indentation mixes tabs and spaces inconsistently.",
                                    "Indent every line with spaces only."}),
                Precedence::kInOrder);
  }
  for (; blocks_.size() > depth; blocks_.pop_back()) {
    emit(TokenKind::kDedent, at_);
  }
  if (deeper) {
    if (const std::size_t limit = std::min(options_.max_nesting, kMaxBlocks); depth > limit) {
      return fail(too_deep(span, "Blocks", limit), Precedence::kOverrides);
    }
    blocks_.push_back(indentation);
    emit(TokenKind::kIndent, line_start);
  }
  return true;
}

bool Lexer::continuation() {
  if (peek(1) != '\n' || peek(2) == '\0') {
    return fail(
        make_finding({at_, at_ + 1},
                     {"Outside a string, a backslash must end its line and have another line "
                      "after it.",
                      "Remove it, and use real line breaks; brackets continue a line."}),
        Precedence::kInOrder);
  }
  at_ += 2;
  return true;
}

void Lexer::skip_comment() {
  if (peek() == '#') {
    at_ = static_cast<std::uint32_t>(std::min(text_.find('\n', at_), text_.size()));
  }
}

bool Lexer::skip_space() {
  while (true) {
    const char c = peek();
    if (c == ' ' || c == '\t' || c == '\f' || (c == '\n' && !brackets_.empty())) {
      ++at_;
    } else if (c == '#') {
      skip_comment();
    } else if (c != '\\') {
      return true;
    } else if (!continuation()) {
      return false;
    }
  }
}

bool Lexer::token() {
  const char c = peek();
  if (is_ascii_digit(c) || (c == '.' && is_ascii_digit(peek(1)))) {
    return number();
  }
  if (is_ascii_word(c) || !is_ascii(c) || c == '"' || c == '\'') {
    return word();
  }
  if (c == '?' && !is_no_question()) {
    return false;
  }
  // As in `files = !ls`.
  if ((c == '%' || c == '!') && brackets_.empty() && !result_.list.empty()) {
    const TokenKind before = result_.list.back().kind;
    if ((before == TokenKind::kAssign || before == TokenKind::kSemicolon ||
         before == TokenKind::kColon) &&
        !is_no_magic()) {
      return false;
    }
  }
  return punctuation();
}

// A name, a keyword, or a string with its prefix.
bool Lexer::word() {
  const std::uint32_t begin = at_;
  while (true) {
    if (is_ascii_word(peek())) {
      ++at_;
      continue;
    }
    if (is_ascii(peek())) {
      break;
    }
    const CodePoint next = first_code_point(rest());
    if (!(at_ == begin ? starts_identifier(next.value) : continues_identifier(next.value))) {
      return fail({at_, at_ + next.length}, describe_character(next.value));
    }
    at_ += next.length;
  }
  if (peek() == '"' || peek() == '\'') {
    if (const std::optional<Quoting> quoting = read_quoting(text_.substr(begin))) {
      return string(*quoting);
    }
  }
  emit(classify_word(text_.substr(begin, at_ - begin)), begin);
  return true;
}

bool Lexer::number() {
  const tl::expected<Token, SpanFinding> read = read_number(text_, at_);
  if (!read) {
    return fail(read.error(), Precedence::kOverrides);
  }
  take(read->kind, read->span.end - at_);
  return true;
}

bool Lexer::punctuation() {
  const char c = peek();
  const bool doubled = peek(1) == c;
  const bool before_equals = peek(1) == '=';
  const auto plain = [this](TokenKind kind, std::uint32_t length = 1) {
    take(kind, length);
    return true;
  };
  switch (c) {
    case '(':
      return open(TokenKind::kOpenParen);
    case '[':
      return open(TokenKind::kOpenBracket);
    case '{':
      return open(TokenKind::kOpenBrace);
    case ')':
      return close(TokenKind::kCloseParen, '(');
    case ']':
      return close(TokenKind::kCloseBracket, '[');
    case '}':
      return close(TokenKind::kCloseBrace, '{');
    case ',':
      return plain(TokenKind::kComma);
    case ';':
      return plain(TokenKind::kSemicolon);
    case '~':
      return plain(TokenKind::kTilde);
    case '.':
      return doubled && peek(2) == '.' ? plain(TokenKind::kEllipsis, 3) : plain(TokenKind::kDot);
    case ':':
      return before_equals ? plain(TokenKind::kWalrus, 2) : plain(TokenKind::kColon);
    case '=':
      return before_equals ? plain(TokenKind::kComparison, 2) : plain(TokenKind::kAssign);
    case '!':
      return before_equals ? plain(TokenKind::kComparison, 2) : plain(TokenKind::kStray);
    case '<':
    case '>':
      return doubled ? arithmetic(c == '<' ? TokenKind::kShiftLeft : TokenKind::kShiftRight, 2)
                     : plain(TokenKind::kComparison, before_equals ? 2 : 1);
    case '-':
      return peek(1) == '>' ? plain(TokenKind::kArrow, 2) : arithmetic(TokenKind::kMinus, 1);
    case '*':
      return doubled ? arithmetic(TokenKind::kDoubleStar, 2) : arithmetic(TokenKind::kStar, 1);
    case '/':
      return doubled ? arithmetic(TokenKind::kDoubleSlash, 2) : arithmetic(TokenKind::kSlash, 1);
    case '+':
      return arithmetic(TokenKind::kPlus, 1);
    case '@':
      return arithmetic(TokenKind::kAt, 1);
    case '%':
      return arithmetic(TokenKind::kPercent, 1);
    case '|':
      return arithmetic(TokenKind::kBar, 1);
    case '^':
      return arithmetic(TokenKind::kCaret, 1);
    case '&':
      return arithmetic(TokenKind::kAmpersand, 1);
    case '$':
    case '?':
    case '`':
      return plain(TokenKind::kStray);
    default:
      return fail({at_, at_ + 1}, describe_character(static_cast<char32_t>(c)));
  }
}

bool Lexer::arithmetic(TokenKind kind, std::uint32_t length) {
  if (peek(length) == '=') {
    take(TokenKind::kAugmented, length + 1);
    result_.list.back().operation = kind;
  } else {
    take(kind, length);
  }
  return true;
}

bool Lexer::open(TokenKind kind) {
  if (const std::size_t limit = std::min(options_.max_nesting, kMaxBrackets);
      brackets_.size() >= limit) {
    return fail(too_deep({at_, at_ + 1}, "Brackets", limit), Precedence::kOverrides);
  }
  brackets_.push_back(at_);
  take(kind, 1);
  return true;
}

bool Lexer::close(TokenKind kind, char opener) {
  if (brackets_.empty()) {
    return fail({at_, at_ + 1}, {"This closing bracket has no opening bracket.",
                                 "Remove it, or add the opening bracket."});
  }
  if (text_[brackets_.back()] != opener) {
    return fail({at_, at_ + 1}, {"This closing bracket does not match the bracket that is open.",
                                 "Close the brackets in the reverse order of their opening."});
  }
  brackets_.pop_back();
  take(kind, 1);
  return true;
}

}  // namespace snipgate
