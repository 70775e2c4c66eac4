#include "analyzer/syntax/skeleton.h"

#include <cstddef>
#include <utility>

#include "analyzer/source/identifier.h"

namespace snipgate {
namespace {

class SkeletonWriter {
 public:
  SkeletonWriter(std::string_view text, const std::vector<Token>& tokens)
      : text_(text), tokens_(tokens) {}

  Skeleton run() && {
    out_.text.reserve(tokens_.size() * 2);
    out_.pieces.reserve(tokens_.size() + tokens_.size() / 8);
    out_.pieces_before.reserve(tokens_.size());
    for (; at_ < tokens_.size(); ++at_) {
      out_.pieces_before.push_back(static_cast<std::uint32_t>(out_.pieces.size()));
      if (!token()) {
        put("$");
        break;
      }
      previous_ = kind(at_);
    }
    out_.text += '\n';
    return std::move(out_);
  }

 private:
  enum class Bracket : std::uint8_t { kPlain, kTypeParameters, kWithItems };

  // The text outside brackets, or inside one pair.
  struct Level {
    Bracket bracket = Bracket::kPlain;
    // Lambdas whose colon is still to come.
    std::uint32_t lambdas = 0;
    // Where the piece of the latest string stands.
    std::size_t string_at = 0;
  };

  struct Line {
    std::uint32_t first = 0;
    bool awaits_colon = false;
    bool is_match = false;
    // The token after the colon that ends a header.
    std::uint32_t body = 0;
  };

  TokenKind kind(std::size_t index) const {
    return index < tokens_.size() ? tokens_[index].kind : TokenKind::kEnd;
  }
  std::string_view spelling() const {
    const Span span = tokens_[at_].span;
    return text_.substr(span.begin, span.end - span.begin);
  }

  static bool is_separator(char c) {
    return c == '(' || c == ')' || c == '[' || c == ']' || c == '{' || c == '}' || c == ',' ||
           c == ';' || c == ' ' || c == '\n';
  }

  static bool would_merge(char left, char right) {
    return !is_separator(left) && !is_separator(right) &&
           (is_ascii_word(left) == is_ascii_word(right) || (left == '0' && right == '.') ||
            (left == '.' && right == '0'));
  }

  void put(std::string_view piece) {
    if (!out_.text.empty() && would_merge(out_.text.back(), piece.front())) {
      out_.text += ' ';
    }
    const auto begin = static_cast<std::uint32_t>(out_.text.size());
    for (const char c : piece) {
      out_.text.push_back(c);
    }
    out_.pieces.push_back({{begin, static_cast<std::uint32_t>(out_.text.size())}, at_});
  }

  void break_line(std::size_t indentation) {
    out_.text += '\n';
    out_.text.append(indentation, ' ');
  }

  bool token() {
    const TokenKind current = kind(at_);
    if (previous_ == TokenKind::kNewline && awaits_block_ != (current == TokenKind::kIndent)) {
      return false;
    }
    switch (current) {
      case TokenKind::kEnd:
        return true;
      case TokenKind::kInvalid:
      case TokenKind::kStray:
        return false;
      case TokenKind::kNewline:
        end_line();
        return true;
      case TokenKind::kIndent:
        match_blocks_.push_back(line_.is_match);
        return true;
      case TokenKind::kDedent:
        match_blocks_.pop_back();
        return true;
      default:
        break;
    }
    if (starts_line()) {
      start_line();
    } else if (at_ == line_.body) {
      // On its own line, the body cannot be read as more of a return annotation.
      break_line(match_blocks_.size() + 1);
    }
    if (starts_line() || at_ == line_.body || previous_ == TokenKind::kSemicolon) {
      statement_ = at_;
    }
    return code(current);
  }

  bool starts_line() const {
    return previous_ == TokenKind::kNewline || previous_ == TokenKind::kIndent ||
           previous_ == TokenKind::kDedent;
  }

  void start_line() {
    break_line(match_blocks_.size());
    line_ = {.first = at_};
    levels_.front() = {};
    switch (kind(at_)) {
      case TokenKind::kName:
        line_.is_match = spelling() == "match" && starts_match();
        line_.awaits_colon = line_.is_match || (spelling() == "case" && !match_blocks_.empty() &&
                                                match_blocks_.back());
        break;
      default:
        line_.awaits_colon = opens_block(kind(at_));
    }
  }

  // No other line that starts with a name can end with a colon.
  bool starts_match() const {
    std::size_t end = at_;
    while (kind(end) != TokenKind::kNewline && kind(end) != TokenKind::kEnd) {
      ++end;
    }
    return is_atom(kind(at_ + 1)) ||
           (kind(end - 1) == TokenKind::kColon && starts_expression(kind(at_ + 1)));
  }

  // The grammar lets an expression run on over a line break, but not over a semicolon.
  void end_line() {
    awaits_block_ = at_ == line_.body;
    const bool is_decorator = kind(line_.first) == TokenKind::kAt && ends_operand(previous_);
    if (!awaits_block_ && !is_decorator && previous_ != TokenKind::kSemicolon) {
      put(";");
    }
  }

  bool code(TokenKind current) {
    switch (current) {
      case TokenKind::kName:
        name();
        break;
      case TokenKind::kInteger:
      case TokenKind::kFloat:
      case TokenKind::kImaginary:
      case TokenKind::kTrue:
      case TokenKind::kFalse:
      case TokenKind::kNone:
        put("0");
        break;
      case TokenKind::kEllipsis:
        put(kind(statement_) == TokenKind::kFrom ? "." : "0");
        break;
      case TokenKind::kAwait:  // which the grammar also takes for a name
        put("~");
        break;
      case TokenKind::kAsync:  // likewise
        if (kind(at_ + 1) != TokenKind::kDef && kind(at_ + 1) != TokenKind::kFor &&
            kind(at_ + 1) != TokenKind::kWith) {
          return false;
        }
        put("async");
        break;
      case TokenKind::kWith:
        put("with");
        put_lead_item();
        break;
      case TokenKind::kLambda:
        ++levels_.back().lambdas;
        put("lambda");
        break;
      case TokenKind::kColon:
        colon();
        break;
      case TokenKind::kAssign:
        // The grammar has no defaults for type parameters, but takes any number of bounds.
        put(levels_.back().bracket == Bracket::kTypeParameters && levels_.back().lambdas == 0
                ? ":"
                : "=");
        break;
      case TokenKind::kComma:
        // The grammar has no trailing comma in a list of exception types.
        if (kind(line_.first) != TokenKind::kExcept || levels_.size() > 1 || !line_.awaits_colon ||
            kind(at_ + 1) != TokenKind::kColon) {
          put(",");
        }
        break;
      case TokenKind::kStar:
        // The grammar misplaces an unpacking star, or refuses it. Lowering puts it back.
        if (previous_ == TokenKind::kImport || kind(at_ + 1) == TokenKind::kComma ||
            follows_operand()) {
          put("*");
        }
        break;
      case TokenKind::kDoubleStar:
        // The grammar starts a dict comprehension only with a pair.
        if (previous_ == TokenKind::kOpenBrace) {
          put("0");
          put(":");
        } else {
          put("**");
        }
        break;
      case TokenKind::kPlus:  // which the grammar lacks as the sign of a number in a pattern
        put("-");
        break;
      case TokenKind::kOpenParen:
      case TokenKind::kOpenBracket:
      case TokenKind::kOpenBrace:
        levels_.push_back({.bracket = classify_bracket()});
        put_bracket();
        break;
      case TokenKind::kCloseParen:
      case TokenKind::kCloseBracket:
      case TokenKind::kCloseBrace:
        put_bracket();
        levels_.pop_back();
        break;
      default:
        if (current >= TokenKind::kString && current <= TokenKind::kFieldEnd) {
          string_part(current);
        } else {
          put(spelling());
        }
    }
    return true;
  }

  bool follows_operand() const { return ends_operand(previous_) && at_ != after_soft_keyword_; }

  void name() {
    // The grammar has no `lazy`. Lowering finds it among the tokens.
    if (at_ == statement_ &&
        (kind(at_ + 1) == TokenKind::kImport || kind(at_ + 1) == TokenKind::kFrom) &&
        spelling() == "lazy") {
      ++statement_;
      return;
    }
    const bool is_alias =
        at_ == statement_ && kind(at_ + 1) == TokenKind::kName && spelling() == "type";
    if (is_alias || (at_ == line_.first && line_.awaits_colon)) {
      after_soft_keyword_ = at_ + 1;
      put(spelling());
      if (line_.is_match) {
        put_lead_item();
      }
      return;
    }
    // In an annotation the grammar commits `x[` to a generic type, which has no slices or calls.
    const bool is_subscripted = kind(at_ + 1) == TokenKind::kOpenBracket &&
                                previous_ != TokenKind::kDot && !is_declared_name(at_);
    put(is_subscripted ? "0" : "x");
  }

  bool is_declared_name(std::uint32_t index) const {
    return index > 0 && kind(index) == TokenKind::kName &&
           (kind(index - 1) == TokenKind::kDef || kind(index - 1) == TokenKind::kClass ||
            (index == after_soft_keyword_ && !line_.awaits_colon));
  }

  // After `with` or `match`, a bracket is ambiguous to the grammar; after a first item, it is not.
  void put_lead_item() {
    put("0");
    put(",");
  }

  void colon() {
    put(":");
    if (levels_.back().lambdas > 0) {
      --levels_.back().lambdas;
    } else if (levels_.size() == 1 && line_.awaits_colon) {
      line_.awaits_colon = false;
      line_.body = at_ + 1;
    }
  }

  Bracket classify_bracket() const {
    if (kind(at_) == TokenKind::kOpenBracket && at_ > 0 && is_declared_name(at_ - 1)) {
      return Bracket::kTypeParameters;
    }
    const bool after_with = previous_ == TokenKind::kWith && levels_.size() == 1;
    return after_with && kind(at_) == TokenKind::kOpenParen && encloses_with_items()
               ? Bracket::kWithItems
               : Bracket::kPlain;
  }

  // CPython tries `with (a, b):` as a list of items before it tries it as an expression.
  bool encloses_with_items() const {
    std::size_t depth = 1;
    std::ptrdiff_t lambdas = 0;
    std::size_t index = at_ + 1;
    for (; depth > 0 && kind(index) != TokenKind::kEnd; ++index) {
      const TokenKind inner = kind(index);
      if (depth == 1) {
        lambdas += (inner == TokenKind::kLambda ? 1 : 0) - (inner == TokenKind::kColon ? 1 : 0);
        const bool starts_item =
            lambdas == 0 && (index == at_ + 1 || kind(index - 1) == TokenKind::kComma);
        if (inner == TokenKind::kFor || inner == TokenKind::kYield || inner == TokenKind::kWalrus ||
            (inner == TokenKind::kStar && starts_item)) {
          return false;
        }
      }
      depth += opens_bracket(inner) ? 1 : 0;
      depth -= closes_bracket(inner) ? 1 : 0;
    }
    return index > at_ + 2 && kind(index) == TokenKind::kColon;
  }

  void put_bracket() {
    if (levels_.back().bracket != Bracket::kWithItems) {
      put(spelling());
    }
  }

  // Adjacent literals are one `0`, which turns into the `{` of a set at their first field.
  void string_part(TokenKind current) {
    if (previous_ == TokenKind::kFieldBreak) {
      put(",");
    }
    if (starts_string(current) && previous_ != TokenKind::kString &&
        previous_ != TokenKind::kFormatEnd) {
      put("0");
      levels_.back().string_at = out_.text.size() - 1;
    }
    if (current == TokenKind::kFieldStart) {
      out_.text[levels_.back().string_at] = '{';
      put("(");
      levels_.emplace_back();
    } else if (current == TokenKind::kFieldBreak) {
      levels_.pop_back();
      put(")");
    } else if ((current == TokenKind::kString || current == TokenKind::kFormatEnd) &&
               !starts_string(kind(at_ + 1)) && out_.text[levels_.back().string_at] == '{') {
      put("}");
    }
  }

  std::string_view text_;
  const std::vector<Token>& tokens_;
  std::uint32_t at_ = 0;
  TokenKind previous_ = TokenKind::kNewline;
  Line line_;
  std::uint32_t statement_ = 0;
  std::uint32_t after_soft_keyword_ = 0;
  bool awaits_block_ = false;
  // For each open block, whether it is the body of a `match`.
  std::vector<bool> match_blocks_;
  std::vector<Level> levels_{Level{}};
  Skeleton out_;
};

}  // namespace

Skeleton write_skeleton(std::string_view text, const std::vector<Token>& tokens) {
  return SkeletonWriter(text, tokens).run();
}

}  // namespace snipgate
