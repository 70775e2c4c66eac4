#include "prompts/classify/maths.h"

#include <algorithm>
#include <cstddef>
#include <optional>

#include "prompts/classify/regex.h"
#include "prompts/classify/text.h"

namespace snipgate::pastes {
namespace {

bool is_maths_function(std::string_view word) {
  static const WordSet functions(
      "acos arccos arcsin arctan asin atan atan2 cbrt cos cosh cot csc det erf erfc exp gamma lim "
      "ln log "
      "log10 log2 sec sgn sigmoid sin sinc sinh sqrt tan tanh");
  return functions.has(lower_case(word));
}

// Programs call these too, so they alone make no formula.
bool is_shared_function(std::string_view word) {
  static const WordSet functions("Cov Var abs ceil floor max min mod pow sign sum");
  return functions.has(word);
}

// A letter or two, or a Greek letter's name, with any subscript.
bool is_symbol(std::string_view word) {
  static const WordSet greek(
      "alpha beta delta epsilon gamma lambda omega phi psi rho sigma tau "
      "theta");
  static const WordSet english(
      "am an as be do go he hi if in is it me my no of ok on or so to up "
      "us we");
  const std::string_view stem = word.substr(0, word.find_first_of("_0123456789"));
  return !stem.empty() && stem != "df" &&
         ((stem.size() <= 2 && !english.has(lower_case(stem))) || greek.has(stem));
}

// Beyond ASCII: signs, superscripts, Greek, arrows and operators, but no other letters.
bool is_maths_character(std::string_view character) {
  static const Regex notation(R"(\xC2[\xB1-\xB3\xB7\xB9\xBC-\xBE]|\xC3[\x97\xB7]|[\xCE\xCF].)"
                              R"(|\xE2[\x81\x82\x88-\x8B].|\xE2\x80\xB2|\xE2\x86\x92)");
  return notation.matches(character);
}

bool is_greek(const Token& token) {
  return token.text.starts_with('\xCE') || token.text.starts_with('\xCF');
}

struct MathsLine {
  // Something that no program would hold: a caret, a product without its sign, `f(x) =`.
  bool notation = false;
  bool function = false;
  bool relation = false;
  // Any operator but a hyphen or a slash without spaces, which also join words and dates.
  bool arithmetic = false;
  bool joined = false;
  bool symbol = false;
  bool name = false;
};

class MathsReader {
 public:
  explicit MathsReader(std::span<const Token> tokens) : tokens_(tokens) {}

  std::optional<MathsLine> run() && {
    for (; index_ < tokens_.size(); ++index_) {
      if (!read(tokens_[index_])) {
        return std::nullopt;
      }
    }
    return depth_ == 0 && (!has_snake_case_ || line_.notation) ? std::optional(line_)
                                                               : std::nullopt;
  }

 private:
  Token before() const { return index_ > 0 ? tokens_[index_ - 1] : Token{}; }
  Token after() const { return index_ + 1 < tokens_.size() ? tokens_[index_ + 1] : Token{}; }
  static bool is_term(const Token& token) {
    return token.kind == TokenKind::kWord || token.kind == TokenKind::kNumber;
  }

  bool read(const Token& token) {
    switch (token.kind) {
      case TokenKind::kWord:
        return read_word(token);
      case TokenKind::kNumber:
        return before().kind != TokenKind::kNumber;
      case TokenKind::kOpen:
        ++depth_;
        line_.notation |= token.text == "(" && !token.spaced && line_.arithmetic &&
                          (before().kind == TokenKind::kNumber || before().text == ")");
        // Square brackets and braces hold a program's lists, unless they bound a range or a power.
        return after().kind != TokenKind::kClose &&
               (token.text == "(" || in_range_ || before().text == "^" || before().text == "E" ||
                before().text.ends_with('_'));
      case TokenKind::kClose:
        return depth_-- > 0;
      default:
        return read_operator(token);
    }
  }

  bool read_word(const Token& token) {
    static const WordSet range_words("and for from if in on to where with");
    const std::string_view word = token.text;
    if (range_words.has(word)) {
      in_range_ = true;
      return line_.symbol && (line_.relation || line_.function || line_.notation);
    }
    if (is_maths_function(word) && after().kind != TokenKind::kLineEnd && after().text != "=") {
      line_.function |= after().kind != TokenKind::kWord || is_symbol(after().text);
      return true;
    }
    const bool symbol = is_symbol(word);
    if (after().text == "(" && !after().spaced) {
      // The name that the line defines may be any word.
      const bool vector_of_r = word == "c" && before().text == "=";
      return (symbol || is_shared_function(word) || (index_ == 0 && has_equals())) && !vector_of_r;
    }
    if (symbol) {
      line_.symbol = true;
      coefficient_ |= before().kind == TokenKind::kNumber && !token.spaced;
      // `n = n + 1` is false as an equation.
      return !(line_.relation && word == tokens_[0].text && tokens_[1].text == "=" &&
               before().text == "=");
    }
    line_.name = true;
    // Short products such as `nRT` and `mgh` pass as names.
    const bool beside_term =
        (is_term(before()) && token.spaced && !range_words.has(before().text)) ||
        (is_term(after()) && !range_words.has(after().text));
    has_snake_case_ |= contains(word, "_");
    return !beside_term && (index_ == 0 || word != tokens_[0].text);
  }

  bool has_equals() const {
    std::size_t depth = 0;
    for (const Token& token : tokens_) {
      depth += token.kind == TokenKind::kOpen ? 1 : 0;
      depth -= token.kind == TokenKind::kClose ? 1 : 0;
      if (depth == 0 && token.text == "=") {
        return true;
      }
    }
    return false;
  }

  bool read_operator(const Token& token) {
    static const WordSet relations("= < > <= >=");
    const std::string_view sign = token.text;
    const bool between =
        before().kind != TokenKind::kLineEnd && after().kind != TokenKind::kLineEnd;
    if (relations.has(sign)) {
      line_.notation |= sign == "=" && !line_.relation &&
                        (before().text == ")" || line_.arithmetic || line_.joined);
      line_.arithmetic |= sign != "=" && line_.symbol;
      line_.relation = true;
      // Inside a call, it names an argument.
      return between && (depth_ == 0 || sign != "=" || line_.notation || in_braces());
    }
    if (sign == "-" || sign == "/") {
      const bool binary = is_term(before()) || before().kind == TokenKind::kClose;
      line_.joined |= binary;
      line_.arithmetic |= binary && token.spaced && (sign == "/" || !line_.name);
      return after().kind != TokenKind::kLineEnd && (index_ > 0 || !after().spaced);
    }
    if (sign == "+" || sign == "*" || sign == "**" || sign == "^") {
      line_.arithmetic = true;
      line_.notation |= sign == "^" || coefficient_;
      return between &&
             (before().kind != TokenKind::kOperator || !is_ascii(before().text.front()) ||
              is_one_of(before().text.front(), "'|!%"));
    }
    if (!is_ascii(sign.front())) {
      line_.symbol |= is_greek(token);
      line_.notation |= !is_greek(token) && !line_.name;
      line_.arithmetic |= !is_greek(token) && between;
      return is_maths_character(sign);
    }
    if (sign == "," || sign == ";") {
      // `a, b = 1, 2` unpacks.
      return between && (depth_ > 0 || line_.relation);
    }
    if (sign == "'" || sign == "!") {
      return !token.spaced && index_ > 0 && before().text != "=" && before().text != "(" &&
             !(after().kind == TokenKind::kWord && !after().spaced);
    }
    line_.joined |= sign == "|";
    return sign == "|" || (sign == "%" && before().kind == TokenKind::kNumber) ||
           (in_range_ && sign == ".") || sign == "..." || (sign == "->" && line_.function);
  }

  bool in_braces() const { return index_ >= 2 && tokens_[index_ - 2].text == "{"; }

  std::span<const Token> tokens_;
  std::size_t index_ = 0;
  std::size_t depth_ = 0;
  bool in_range_ = false;
  bool coefficient_ = false;
  bool has_snake_case_ = false;
  MathsLine line_;
};

bool has_coefficient(std::span<const Token> tokens) {
  const auto product = [](const Token& left, const Token& right) {
    return left.kind == TokenKind::kNumber && right.kind == TokenKind::kWord && !right.spaced &&
           right.text.size() == 1;
  };
  return std::ranges::adjacent_find(tokens, product) != tokens.end();
}

// The usual variable makes a formula of `y = x` and `1/x`, where other letters would not.
bool is_of_x(std::span<const Token> tokens, const MathsLine& line) {
  return !line.name && (line.joined || tokens[0].text == "y") &&
         std::ranges::find(tokens, "x", &Token::text) != tokens.end();
}

// `F = ma`: a capital, and a few letters that multiply.
bool is_letter_product(std::span<const Token> tokens) {
  return tokens.size() == 3 && tokens[0].text.size() <= 2 && is_upper(tokens[0].text.front()) &&
         tokens[2].kind == TokenKind::kWord && tokens[2].text.size() <= 3 && tokens[2].text != "df";
}

}  // namespace

bool is_mathematics(std::span<const Token> tokens) {
  bool states = false;
  bool notation = false;
  bool sets_constant = false;
  while (!tokens.empty()) {
    const std::span<const Token> words(
        tokens.begin(), std::ranges::find(tokens, TokenKind::kLineEnd, &Token::kind));
    tokens = tokens.subspan(words.size() + 1);
    if (words.empty()) {
      continue;
    }
    const std::optional<MathsLine> line = MathsReader(words).run();
    if (!line) {
      return false;
    }
    const bool scaled = line->relation && (has_coefficient(words) || is_letter_product(words));
    const bool computes = line->notation || line->function || line->arithmetic || scaled ||
                          (line->joined && line->relation) || is_of_x(words, *line);
    if (!computes && !line->relation) {
      return false;
    }
    states |= computes;
    notation |= line->notation || scaled;
    sets_constant |= !computes;
  }
  // Lines that set constants and then compute with them are a program.
  return states && (notation || !sets_constant);
}

}  // namespace snipgate::pastes
