#include "prompts/classify/code.h"

#include <cstdint>
#include <optional>

#include "prompts/classify/dialects.h"
#include "prompts/classify/foreign.h"
#include "prompts/classify/syntax_score.h"

namespace snipgate::pastes {
namespace {

// A mistake or a line of introduction is allowed, and more of them where the language is clear.
bool reads_as_code(const SyntaxScore& score) {
  const std::size_t valid = score.active + score.inner;
  const std::size_t valid_per_invalid = score.foreign ? 20 : score.clues > 0 ? 2 : 5;
  return score.active > 0 && score.invalid * valid_per_invalid <= valid && score.idle <= 3 * valid;
}

std::int64_t total_score(const SyntaxScore& score) {
  return static_cast<std::int64_t>(score.clues) - 2 * static_cast<std::int64_t>(score.invalid);
}

}  // namespace

CodeReading read_code(std::string_view text) {
  CodeReading reading;
  std::optional<SyntaxScore> best;
  bool foreign = false;
  for (const Dialect& dialect : dialects()) {
    const SyntaxScore score = score_syntax(text, dialect);
    foreign |= score.foreign;
    if (reads_as_code(score) && (!best || total_score(score) > total_score(*best))) {
      best = score;
      reading.language = dialect.language;
    }
  }
  if (!best) {
    return {.foreign = foreign};
  }
  // With several clues to this language, the foreign call is more likely inside a string.
  if (best->clues < 3 && uses_foreign_library(text)) {
    return {.foreign = true};
  }
  reading.is_mostly_statements = best->starts_active && best->active + best->inner > best->idle;
  return reading;
}

}  // namespace snipgate::pastes
