#include "analyzer/source/number.h"

#include <cstddef>

#include "analyzer/source/identifier.h"

namespace snipgate {
namespace {

// CPython's default for sys.int_max_str_digits, which its compiler obeys too.
constexpr std::size_t kMaxDecimalDigits = 4300;

class NumberReader {
 public:
  NumberReader(std::string_view text, std::uint32_t begin)
      : text_(text), begin_(begin), at_(begin) {}

  tl::expected<Token, SpanFinding> read() {
    const char mark = peek() == '0' ? to_ascii_lower(peek(1)) : '\0';
    if (mark != 'x' && mark != 'o' && mark != 'b') {
      return read_decimal();
    }
    at_ += peek(2) == '_' ? 3 : 2;
    const int base = mark == 'x' ? 16 : mark == 'o' ? 8 : 2;
    return skip_digits(base) == 0 ? malformed() : finish(TokenKind::kInteger);
  }

 private:
  char peek(std::uint32_t ahead = 0) const {
    return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0';
  }

  static bool is_digit_in(int base, char c) {
    if (is_ascii_digit(c)) {
      return c - '0' < base;
    }
    return base == 16 && to_ascii_lower(c) >= 'a' && to_ascii_lower(c) <= 'f';
  }

  std::size_t skip_digits(int base) {
    std::size_t count = 0;
    for (; is_digit_in(base, peek()); ++count) {
      at_ += peek(1) == '_' && is_digit_in(base, peek(2)) ? 2 : 1;
    }
    return count;
  }

  tl::expected<Token, SpanFinding> read_decimal() {
    const std::size_t digits = skip_digits(10);
    const std::string_view whole = text_.substr(begin_, at_ - begin_);
    if (peek() == '.') {
      ++at_;
      skip_digits(10);
    }
    const std::uint32_t exponent = peek(1) == '+' || peek(1) == '-' ? 2 : 1;
    if (to_ascii_lower(peek()) == 'e' && is_ascii_digit(peek(exponent))) {
      at_ += exponent;
      skip_digits(10);
    }
    if (to_ascii_lower(peek()) == 'j') {
      ++at_;
      return finish(TokenKind::kImaginary);
    }
    if (at_ != begin_ + whole.size()) {
      return finish(TokenKind::kFloat);
    }
    if (whole.starts_with('0')) {
      if (whole.find_first_not_of("0_") != std::string_view::npos) {
        return refuse({"A decimal integer cannot start with a zero.",
                       "Drop the leading zeros, or write `0o` before an octal number."});
      }
    } else if (digits > kMaxDecimalDigits) {
      return refuse({"This integer has more digits than Python converts.",
                     "Compute the value instead of writing it out."});
    }
    return finish(TokenKind::kInteger);
  }

  // CPython lets a keyword touch a number, as in `1if x else 2`.
  tl::expected<Token, SpanFinding> finish(TokenKind kind) {
    std::uint32_t length = 0;
    while (is_ascii_word(peek(length))) {
      ++length;
    }
    if (length != 0 && !may_touch_number(classify_word(text_.substr(at_, length)))) {
      at_ += length;
      return malformed();
    }
    return Token{.kind = kind, .span = {begin_, at_}};
  }

  static bool may_touch_number(TokenKind kind) {
    return kind == TokenKind::kAnd || kind == TokenKind::kElse || kind == TokenKind::kFor ||
           kind == TokenKind::kIf || kind == TokenKind::kIn || kind == TokenKind::kIs ||
           kind == TokenKind::kNot || kind == TokenKind::kOr;
  }

  tl::expected<Token, SpanFinding> malformed() const {
    return refuse({"This is not a valid number.",
                   "Write `*` between a number and a name; a name cannot start with a digit."});
  }

  tl::expected<Token, SpanFinding> refuse(const Wording& wording) const {
    return tl::unexpected(make_finding({begin_, at_}, wording));
  }

  std::string_view text_;
  std::uint32_t begin_;
  std::uint32_t at_;
};

}  // namespace

tl::expected<Token, SpanFinding> read_number(std::string_view text, std::uint32_t begin) {
  return NumberReader(text, begin).read();
}

}  // namespace snipgate
