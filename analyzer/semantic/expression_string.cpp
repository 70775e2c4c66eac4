#include "analyzer/semantic/expression_string.h"

#include <re2/re2.h>

#include <algorithm>
#include <utility>

#include "analyzer/semantic/value.h"
#include "analyzer/source/encoding.h"
#include "analyzer/source/identifier.h"

namespace snipgate {
namespace {

// Stands in for a number's spelling while the text is scanned as UTF-8.
constexpr char kHoleMark = '\x01';

struct TokenPatterns {
  RE2 ascii_word{R"([A-Za-z0-9_\x01]+)"};
  RE2 space{R"([ \t\n]+)"};
  RE2 symbol{R"([-+*/%&|^~<>=!,:()\[\]{}])"};
  // No line break of any kind, no backtick, and no backslash before a quote or a backslash.
  RE2 quoted{R"re('(?:[^'`\\\n\v\f\r\x1c-\x1e\x{85}\x{2028}\x{2029}]|\\[ !#-&(-\[\]-_a-~])*'|)re"
             R"re("(?:[^"`\\\n\v\f\r\x1c-\x1e\x{85}\x{2028}\x{2029}]|\\[ !#-&(-\[\]-_a-~])*")re"};
  RE2 backticked{R"re(`[^`'"\\\n\v\f\r\x1c-\x1e\x{85}\x{2028}\x{2029}]*`)re"};
};

// The Unicode classes take longer to compile than a snippet takes to check.
const RE2& word_pattern(const TokenPatterns& tokens, bool ascii) {
  if (ascii) {
    return tokens.ascii_word;
  }
  static const RE2 kWord(R"([\pL\p{Nl}\p{Mn}\p{Mc}\p{Nd}\p{Pc}\x01]+)");
  return kWord;
}

class ExpressionScanner {
 public:
  ExpressionScanner(std::string_view text, bool bare_variables)
      : rest_(text), bare_variables_(bare_variables), ascii_(std::ranges::all_of(text, is_ascii)) {}

  std::optional<Expression> scan() && {
    while (!rest_.empty()) {
      if (!token()) {
        return std::nullopt;
      }
    }
    return Expression{std::move(paths_), std::move(tokens_)};
  }

 private:
  using Type = ExpressionToken::Type;
  enum class After : std::uint8_t { kOther, kName, kDot, kMark };

  std::string_view take(const RE2& pattern) {
    re2::StringPiece input(rest_.data(), rest_.size());
    const std::size_t length = RE2::Consume(&input, pattern) ? rest_.size() - input.size() : 0;
    const std::string_view taken = rest_.substr(0, length);
    rest_.remove_prefix(length);
    return taken;
  }

  bool token() {
    static const TokenPatterns kTokens;
    if (const std::string_view text = take(kTokens.space); !text.empty()) {
      // Each line is an expression of its own: `1.` does not make an attribute of the next name.
      if (text.find('\n') != std::string_view::npos) {
        return std::exchange(after_, After::kOther) != After::kMark;
      }
      return true;
    }
    if (const std::string_view text = take(word_pattern(kTokens, ascii_)); !text.empty()) {
      return word(text);
    }
    if (const std::string_view text = take(kTokens.backticked); !text.empty()) {
      return !bare_variables_ && after_ != After::kDot && after_ != After::kMark &&
             name(text.substr(1, text.size() - 2));
    }
    if (rest_.starts_with('.') || rest_.starts_with('@')) {
      return punctuation();
    }
    if (rest_.starts_with("'''") || rest_.starts_with(R"(""")") || after_ == After::kMark) {
      return false;
    }
    if (after_ == After::kName && rest_.starts_with('(') && paths_.back().attributes.empty()) {
      paths_.back().called = true;
    }
    after_ = After::kOther;
    const std::string_view quoted = take(kTokens.quoted);
    tokens_.push_back({quoted.empty() ? Type::kSymbol : Type::kString,
                       std::string(quoted.empty() ? take(kTokens.symbol) : quoted)});
    return !tokens_.back().text.empty();
  }

  bool punctuation() {
    const After before = after_;
    if (rest_.front() == '@') {
      after_ = After::kMark;
      tokens_.push_back({Type::kSymbol, "@"});
    } else {
      after_ = After::kDot;
      if (before != After::kName) {
        tokens_.push_back({Type::kSymbol, "."});
        paths_.emplace_back();
      }
    }
    rest_.remove_prefix(1);
    return before != After::kMark && (after_ != After::kMark || before != After::kDot);
  }

  bool word(std::string_view text) {
    if (rest_.starts_with('\'') || rest_.starts_with('"')) {
      // A string's prefix, perhaps after a number that Python would split off.
      const bool interpolates = text.find_first_of("fFtT\x01") != std::string_view::npos;
      if (interpolates && text != "not" && text != "if") {
        return false;
      }
    }
    const bool number = is_ascii_digit(text.front());
    if (text.find(kHoleMark) != std::string_view::npos) {
      // A number can be spelt `nan` or `1`, so it must not end up in a name that we look up.
      const bool looked_up = after_ == After::kMark || after_ == After::kDot || bare_variables_;
      after_ = After::kOther;
      return !looked_up && !normalise_identifier(text).starts_with('_');
    }
    if (number && after_ != After::kMark) {
      tokens_.push_back({Type::kNumber});
      after_ = After::kOther;
      return true;
    }
    return !number && name(text);
  }

  bool name(std::string_view text) {
    std::string normal = normalise_identifier(text);
    if (after_ == After::kDot) {
      paths_.back().attributes.push_back(std::move(normal));
    } else {
      tokens_.push_back({.type = Type::kPath, .path = paths_.size()});
      paths_.push_back({.root = std::move(normal), .marked = after_ == After::kMark});
    }
    after_ = After::kName;
    return true;
  }

  std::string_view rest_;
  bool bare_variables_;
  bool ascii_;
  After after_ = After::kOther;
  std::vector<ExpressionPath> paths_;
  std::vector<ExpressionToken> tokens_;
};

}  // namespace

std::optional<Expression> parse_expression_string(std::string_view text, bool bare_variables) {
  std::string marked(text);
  std::ranges::replace(marked, kNumberHole, kHoleMark);
  return ExpressionScanner(marked, bare_variables).scan();
}

}  // namespace snipgate
