#include "prompts/classify/formula.h"

#include <cstddef>
#include <span>
#include <vector>

#include "prompts/classify/maths.h"
#include "prompts/classify/regex.h"
#include "prompts/classify/text.h"
#include "prompts/classify/tokens.h"

namespace snipgate::pastes {
namespace {

bool is_spreadsheet_formula(std::string_view text) {
  static const Regex with_sign(
      R"((?s)^\{?= ?[-+(]*(?:[A-Za-z][\w.]*\(|\$?[A-Za-z]{1,3}\$?\d+\b|(?:\w+|'[^']+')!|\w*\[[@\w])"
      R"(|"[^"]*" ?&|[\w.%]+ ?[-+*/^&] ?[\w($]))");
  static const Regex with_range(R"([A-Z][A-Z.]+\(.*\$?[A-Z]{1,3}\$?\d*:\$?[A-Z]{1,3}\$?\d*\b.*\))");
  return with_sign.found_in(text) || with_range.matches(text);
}

bool is_latex(std::string_view text) {
  static const Regex command(
      R"(\\(?:[dt]?frac|sqrt|sum|prod|o?i+nt|lim|infty|partial|nabla|cdot|times|pm|[lg]eq?|neq)"
      R"(|approx|sim|left|right|hat|bar|vec|math[a-z]+|binom|sin|cos|tan|log|ln|exp|alpha|beta)"
      R"(|[gG]amma|[dD]elta|epsilon|[tT]heta|[lL]ambda|mu|[pP]i|rho|[sS]igma|tau|[pP]hi|[pP]si)"
      R"(|[oO]mega|forall|in|text|begin\{(?:equation|align|cases|gather|[pbv]?matrix)\w*))"
      R"((?:[^A-Za-z]|$))");
  static const Regex delimited(R"((?s)\$\$.+\$\$|\$[^$]*[=^_+][^$]*\$|\\\[.+\\\]|\\\(.+\\\))");
  // Three words running outside braces, a string, a comment, or the path of a file.
  static const Regex other(
      R"((?m)(?:^|\})[^{\n]*?(?:^| )[A-Za-z]{2,} [A-Za-z]{2,} [A-Za-z]{3,}\b|"|[(=] ?r?'|^ *#|\w:\\)"
      R"(|^[A-Za-z]{3,} [A-Za-z]{2,} |\\begin\{tabular)");
  return (command.found_in(text) || delimited.matches(text)) && !other.found_in(text);
}

// Terms joined by operators, with a tilde outside all brackets.
bool is_model_formula(std::span<const Token> tokens) {
  static const WordSet operators("+ - * / : ^ ** | || ~ %");
  std::size_t depth = 0;
  bool tilde = false;
  bool predictor = false;
  bool follows_term = false;
  for (const Token& token : tokens) {
    if (token.kind == TokenKind::kOpen) {
      ++depth;
    } else if (token.kind == TokenKind::kClose) {
      if (depth-- == 0) {
        return false;
      }
      follows_term = true;
    } else if (token.kind == TokenKind::kWord || token.kind == TokenKind::kNumber ||
               token.text == ".") {
      if (depth == 0 && follows_term && token.spaced) {
        return false;
      }
      predictor |= tilde && (token.kind != TokenKind::kNumber || token.text == "1");
      follows_term = true;
    } else if (depth == 0 && token.kind == TokenKind::kOperator) {
      // A home folder starts with a tilde and a slash.
      if (!operators.has(token.text) || (!follows_term && token.text == "/")) {
        return false;
      }
      tilde |= token.text == "~";
      follows_term = false;
    }
  }
  return depth == 0 && predictor && follows_term;
}

}  // namespace

std::optional<Classification> read_formula(std::string_view text) {
  text = trim(text);
  const auto formula = [](const char* reason) {
    return Classification{PasteKind::kFormula, "", reason};
  };
  if (is_spreadsheet_formula(text)) {
    return formula("spreadsheet");
  }
  if (is_latex(text)) {
    return formula("latex");
  }
  const std::vector<Token> tokens = tokenize(text, "");
  if (is_model_formula(tokens)) {
    return formula("model");
  }
  if (is_mathematics(tokens)) {
    return formula("mathematics");
  }
  return std::nullopt;
}

}  // namespace snipgate::pastes
