#include "prompts/classify/formula.h"

#include <cstddef>
#include <span>
#include <vector>

#include "prompts/classify/maths.h"
#include "prompts/classify/pattern.h"
#include "prompts/classify/text.h"
#include "prompts/classify/tokens.h"

namespace snipgate::pastes {
namespace {

bool is_spreadsheet_formula(std::string_view text) {
  static const Pattern with_sign(
      R"((?s)^\{?= ?[-+(]*(?:[A-Za-z][\w.]*\(|\$?[A-Za-z]{1,3}\$?\d+\b|(?:\w+|'[^']+')!|\w*\[[@\w])"
      R"(|"[^"]*" ?&|[\w.%]+ ?[-+*/^&] ?[\w($]))");
  static const Pattern with_range(
      R"([A-Z][A-Z.]+\(.*\$?[A-Z]{1,3}\$?\d*:\$?[A-Z]{1,3}\$?\d*\b.*\))");
  return with_sign.is_in(text) || with_range.is(text);
}

bool is_latex(std::string_view text) {
  static const Pattern command(
      R"(\\(?:[dt]?frac|sqrt|sum|prod|o?i+nt|lim|infty|partial|nabla|cdot|times|pm|[lg]eq?|neq)"
      R"(|approx|sim|left|right|hat|bar|vec|math[a-z]+|binom|sin|cos|tan|log|ln|exp|alpha|beta)"
      R"(|[gG]amma|[dD]elta|epsilon|[tT]heta|[lL]ambda|mu|[pP]i|rho|[sS]igma|tau|[pP]hi|[pP]si)"
      R"(|[oO]mega|forall|in|text|begin\{(?:equation|align|cases|gather|[pbv]?matrix)\w*))"
      R"((?:[^A-Za-z]|$))");
  static const Pattern delimited(R"((?s)\$\$.+\$\$|\$[^$]*[=^_+][^$]*\$|\\\[.+\\\]|\\\(.+\\\))");
  // Three words running outside braces, a string, a comment, or the path of a file.
  static const Pattern other(
      R"((?m)(?:^|\})[^{\n]*?(?:^| )[A-Za-z]{2,} [A-Za-z]{2,} [A-Za-z]{3,}\b|"|[(=] ?r?'|^ *#|\w:\\)"
      R"(|^[A-Za-z]{3,} [A-Za-z]{2,} |\\begin\{tabular)");
  return (command.is_in(text) || delimited.is(text)) && !other.is_in(text);
}

// Terms joined by operators, with a tilde outside all brackets.
bool is_model_formula(std::span<const Token> tokens) {
  static const WordSet operators("+ - * / : ^ ** | || ~ %");
  std::size_t depth = 0;
  bool tilde = false;
  bool predictor = false;
  bool follows_term = false;
  for (const Token& token : tokens) {
    if (token.sort == Sort::kOpen) {
      ++depth;
    } else if (token.sort == Sort::kClose) {
      if (depth-- == 0) {
        return false;
      }
      follows_term = true;
    } else if (token.sort == Sort::kWord || token.sort == Sort::kNumber || token.text == ".") {
      if (depth == 0 && follows_term && token.spaced) {
        return false;
      }
      predictor |= tilde && (token.sort != Sort::kNumber || token.text == "1");
      follows_term = true;
    } else if (depth == 0 && token.sort == Sort::kSign) {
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

std::optional<Verdict> read_formula(std::string_view text) {
  text = trim(text);
  const auto formula = [](std::string_view reason) { return Verdict{Kind::kFormula, reason}; };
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
