#include "prompts/classify/tokens.h"

#include <algorithm>
#include <cstddef>

#include "prompts/classify/dialects.h"
#include "prompts/classify/text.h"

namespace snipgate::pastes {
namespace {

// A token that never closes takes all that was read in search of its end, so that no byte is read
// again and again.
class Scanner {
 public:
  Scanner(std::string_view text, std::string_view language)
      : rest_(text),
        python_(language == kPython),
        javascript_(language == kJavaScript),
        r_(language == kR),
        maths_(language.empty()) {}

  std::vector<Token> run() && {
    while (!rest_.empty()) {
      if (const std::size_t ignored = ignored_length(); ignored > 0) {
        rest_.remove_prefix(ignored);
        spaced_ = true;
      } else {
        scan();
      }
    }
    tokens_.emplace_back();
    return std::move(tokens_);
  }

 private:
  char at(std::size_t index) const { return index < rest_.size() ? rest_[index] : '\0'; }
  bool starts_line() const { return tokens_.empty() || tokens_.back().kind == TokenKind::kLineEnd; }
  std::size_t line_length() const {
    return std::ranges::find_if(rest_, is_line_end) - rest_.begin();
  }

  void emit(TokenKind kind, std::size_t length) {
    tokens_.push_back({rest_.substr(0, length), kind, spaced_});
    rest_.remove_prefix(tokens_.back().text.size());
    spaced_ = false;
  }

  std::size_t ignored_length() const {
    const char c = at(0);
    if (is_space(c)) {
      return is_line_end(c) ? 0 : 1;
    }
    // Web pages indent with no-break spaces.
    if (rest_.starts_with("\xC2\xA0")) {
      return 2;
    }
    if (python_ && c == '\\' && is_line_end(at(1))) {
      return rest_.starts_with("\\\r\n") ? 3 : 2;
    }
    if (javascript_ && rest_.starts_with("/*")) {
      return std::min(rest_.find("*/", 2), rest_.size() - 2) + 2;
    }
    const bool magic = python_ && starts_line() && is_one_of(c, "%!") && is_ascii_letter(at(1));
    const bool comment =
        javascript_ ? rest_.starts_with("//") || rest_.starts_with("#!") : !maths_ && c == '#';
    return magic || comment ? line_length() : 0;
  }

  void scan() {
    const char c = at(0);
    if (is_line_end(c)) {
      emit(TokenKind::kLineEnd, 1);
    } else if (is_ascii_digit(c) || (c == '.' && is_ascii_digit(at(1)))) {
      emit(TokenKind::kNumber, number_length());
    } else if (in_word(c) || (javascript_ && c == '#' && is_ascii_letter(at(1)))) {
      scan_word();
    } else if (!maths_ && (c == '"' || c == '\'' || (c == '`' && !python_))) {
      scan_string(0);
    } else if (is_one_of(c, "([{")) {
      emit(TokenKind::kOpen, 1);
    } else if (is_one_of(c, ")]}")) {
      emit(TokenKind::kClose, 1);
    } else if (javascript_ && c == '/' && expects_operand()) {
      scan_pattern();
    } else if (javascript_ && c == '<' && (is_ascii_letter(at(1)) || is_one_of(at(1), "/>")) &&
               !tokens_.empty() && expects_operand()) {
      // The rest of the line is JSX.
      emit(TokenKind::kString, line_length());
    } else {
      emit(TokenKind::kOperator, operator_length());
    }
  }

  bool in_word(char c) const {
    return is_ascii_letter(c) || is_ascii_digit(c) || c == '_' || (!is_ascii(c) && !maths_) ||
           (javascript_ && c == '$') || (r_ && c == '.');
  }

  bool expects_operand() const {
    return starts_line() || tokens_.back().kind == TokenKind::kOperator ||
           tokens_.back().kind == TokenKind::kOpen || tokens_.back().text == "return";
  }

  std::size_t number_length() const {
    const bool based = !maths_ && at(0) == '0' && is_one_of(at(1), "xXbo");
    std::size_t end = based ? 2 : 0;
    while (is_ascii_digit(at(end)) || at(end) == '_' || (based && is_ascii_letter(at(end)))) {
      ++end;
    }
    if (at(end) == '.' && at(end + 1) != '.') {
      for (++end; is_ascii_digit(at(end));) {
        ++end;
      }
    }
    const std::size_t exponent = end + (is_one_of(at(end + 1), "+-") ? 2 : 1);
    if (is_one_of(at(end), "eE") && is_ascii_digit(at(exponent))) {
      for (end = exponent; is_ascii_digit(at(end));) {
        ++end;
      }
    }
    return end + (is_one_of(at(end), python_ ? "j" : javascript_ ? "n" : r_ ? "Li" : "") ? 1 : 0);
  }

  void scan_word() {
    static const WordSet prefixes("b B br f F fr r R rb rf u U");
    std::size_t end = 1;
    while (in_word(at(end))) {
      ++end;
    }
    if ((python_ && is_one_of(at(end), "'\"") && prefixes.has(rest_.substr(0, end))) ||
        (javascript_ && at(end) == '`')) {
      scan_string(end);
    } else {
      emit(TokenKind::kWord, end);
    }
  }

  void scan_string(std::size_t start) {
    const char mark = at(start);
    const bool triple = python_ && at(start + 1) == mark && at(start + 2) == mark;
    const std::string_view quote = rest_.substr(start, triple ? 3 : 1);
    // R's single quotes may span lines too, but an apostrophe is far likelier.
    const bool spans_lines = triple || mark == '`' || (r_ && mark == '"');
    std::size_t end = start + quote.size();
    while (end < rest_.size() && (spans_lines || !is_line_end(rest_[end]))) {
      if (rest_.substr(end).starts_with(quote)) {
        emit(TokenKind::kString, end + quote.size());
        return;
      }
      end += rest_[end] == '\\' ? 2 : 1;
    }
    // The sample may end inside a long string of data.
    const bool cut_short = end >= rest_.size() && (triple || end > kLongString);
    emit(cut_short ? TokenKind::kString : TokenKind::kUnclosed, end);
  }

  void scan_pattern() {
    bool in_class = false;
    std::size_t end = 1;
    while (end < rest_.size() && !is_line_end(rest_[end]) && (in_class || rest_[end] != '/')) {
      in_class = rest_[end] == '[' || (in_class && rest_[end] != ']');
      end += rest_[end] == '\\' ? 2 : 1;
    }
    if (at(end) != '/') {
      emit(TokenKind::kUnclosed, end);
      return;
    }
    for (++end; is_one_of(at(end), "dgimsuy");) {
      ++end;
    }
    emit(TokenKind::kString, end);
  }

  std::size_t operator_length() const {
    static const WordSet shared(
        "** <= >= == != << >> -> := += -= *= /= %= &= |= ^= **= <<= >>= "
        "... && || =>");
    static const WordSet of_python("// //=");
    static const WordSet of_javascript("=== !== ++ -- ?. ?? >>> >>>= &&= ||= ?\?=");
    static const WordSet of_r("<- <<- ->> |> :: :::");
    constexpr std::size_t kLongestOperator = 4;
    constexpr std::size_t kLongestInfix = 12;
    if (r_ && at(0) == '%') {
      const std::size_t end = rest_.substr(0, kLongestInfix).find_first_of("% \r\n", 1);
      return at(end) == '%' ? end + 1 : 1;
    }
    std::size_t length = 1;
    while (length < kLongestOperator && !is_ascii(at(0)) && is_continuation_byte(at(length))) {
      ++length;
    }
    const WordSet& own = python_ ? of_python : javascript_ ? of_javascript : of_r;
    for (std::size_t size = 2; size <= kLongestOperator && is_one_of(at(size - 1), "*/=<>-+.&|?:");
         ++size) {
      if (shared.has(rest_.substr(0, size)) || own.has(rest_.substr(0, size))) {
        length = size;
      }
    }
    return length;
  }

  static constexpr std::size_t kLongString = 30'000;

  std::string_view rest_;
  bool python_;
  bool javascript_;
  bool r_;
  bool maths_;
  bool spaced_ = false;
  std::vector<Token> tokens_;
};

}  // namespace

std::vector<Token> tokenize(std::string_view text, std::string_view language) {
  return Scanner(text, language).run();
}

}  // namespace snipgate::pastes
