#include "analyzer/semantic/formula.h"

#include <utility>

namespace snipgate {
namespace {

using FormulaTokens = std::vector<ExpressionToken>;

// Turns each `Q("name")` into the name that it looks up.
bool unquote(Expression& formula, const Pattern& quoting) {
  FormulaTokens plain;
  const FormulaTokens& tokens = formula.tokens;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    plain.push_back(tokens[at]);
    if (tokens[at].type != ExpressionToken::Type::kPath || !formula.paths[tokens[at].path].called ||
        !quoting.matches(formula.paths[tokens[at].path].root)) {
      continue;
    }
    if (at + 3 >= tokens.size() || tokens[at + 2].type != ExpressionToken::Type::kString ||
        tokens[at + 2].text.find('\\') != std::string::npos || !tokens[at + 3].is(')')) {
      return false;
    }
    const std::string& quoted = tokens[at + 2].text;
    plain.back().path = formula.paths.size();
    formula.paths.push_back({.root = quoted.substr(1, quoted.size() - 2)});
    at += 3;
  }
  formula.tokens = std::move(plain);
  return true;
}

// Finds the tokens that start and end a term. Outside Python's brackets, these split terms.
class TermFinder {
 public:
  explicit TermFinder(const FormulaTokens& tokens)
      : tokens_(tokens), closer_(tokens.size()), splits_(tokens.size()) {}

  bool pair_brackets() {
    std::vector<std::size_t> open;
    for (std::size_t at = 0; at < tokens_.size(); ++at) {
      const ExpressionToken& token = tokens_[at];
      const bool in_python = !open.empty() && !splits_[open.back()];
      if (token.is('(') || token.is('[') || token.is('{')) {
        splits_[at] =
            !in_python && token.is('(') && starts_term(at) && (at == 0 || !tokens_[at - 1].is(')'));
        open.push_back(at);
      } else if (token.is(')') || token.is(']') || token.is('}')) {
        if (open.empty()) {
          return false;
        }
        closer_[open.back()] = at;
        splits_[at] = splits_[open.back()];
        open.pop_back();
      } else {
        splits_[at] = !in_python && token.type == ExpressionToken::Type::kSymbol &&
                      token.text.find_first_of("~+-*/:") == 0;
      }
    }
    // Whatever follows a group without an operator would make Python of it.
    for (std::size_t at = 0; at < tokens_.size(); ++at) {
      if (splits_[at] && tokens_[at].is(')') && !ends_term(at)) {
        return false;
      }
    }
    return open.empty();
  }

  FormulaPlace place(std::size_t at) const {
    if (starts_term(at) && ends_term(at)) {
      return FormulaPlace::kTerm;
    }
    const bool wrapped = at >= 2 && at + 1 < tokens_.size() && tokens_[at - 1].is('(') &&
                         tokens_[at - 2].type == ExpressionToken::Type::kPath &&
                         starts_term(at - 2) && ends_term(closer_[at - 1]) &&
                         (tokens_[at + 1].is(')') || tokens_[at + 1].is(','));
    return wrapped ? FormulaPlace::kWrapped : FormulaPlace::kAnywhere;
  }

 private:
  bool starts_term(std::size_t at) const { return at == 0 || splits_[at - 1]; }
  bool ends_term(std::size_t at) const { return at + 1 == tokens_.size() || splits_[at + 1]; }

  const FormulaTokens& tokens_;
  std::vector<std::size_t> closer_;
  std::vector<bool> splits_;
};

}  // namespace

std::optional<std::vector<FormulaName>> parse_formula(std::string_view text,
                                                      const Pattern& quoting) {
  std::optional<Expression> formula = parse_expression_string(text, true);
  if (!formula || !unquote(*formula, quoting)) {
    return std::nullopt;
  }
  TermFinder terms(formula->tokens);
  if (!terms.pair_brackets()) {
    return std::nullopt;
  }
  std::vector<FormulaName> names;
  for (ExpressionPath& path : formula->paths) {
    names.push_back({std::move(path)});
  }
  for (std::size_t at = 0; at < formula->tokens.size(); ++at) {
    if (formula->tokens[at].type != ExpressionToken::Type::kPath) {
      continue;
    }
    FormulaName& name = names[formula->tokens[at].path];
    name.place = name.path.attributes.empty() ? terms.place(at) : FormulaPlace::kAnywhere;
    if (name.place == FormulaPlace::kWrapped) {
      name.wrapper = formula->tokens[at - 2].path;
    }
    // Handed on, it could be called with any name.
    if (name.place != FormulaPlace::kTerm && quoting.matches(name.path.root)) {
      return std::nullopt;
    }
  }
  return names;
}

}  // namespace snipgate
