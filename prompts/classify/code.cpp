#include "prompts/classify/code.h"

#include <cstdint>
#include <optional>

#include "prompts/classify/dialects.h"
#include "prompts/classify/foreign.h"
#include "prompts/classify/syntax_tally.h"

namespace snipgate::pastes {
namespace {

// A slip or a line of introduction is forgiven, and more of them where the language is plain.
bool reads_as_code(const SyntaxTally& tally) {
  const std::size_t sound = tally.active + tally.inner;
  const std::size_t sound_per_fault = tally.foreign ? 20 : tally.marks > 0 ? 2 : 5;
  return tally.active > 0 && tally.faulty * sound_per_fault <= sound && tally.idle <= 3 * sound;
}

std::int64_t merit(const SyntaxTally& tally) {
  return static_cast<std::int64_t>(tally.marks) - 2 * static_cast<std::int64_t>(tally.faulty);
}

}  // namespace

CodeReading read_code(std::string_view text) {
  CodeReading reading;
  std::optional<SyntaxTally> best;
  bool foreign = false;
  for (const Dialect& dialect : dialects()) {
    const SyntaxTally tally = tally_syntax(text, dialect);
    foreign |= tally.foreign;
    if (reads_as_code(tally) && (!best || merit(tally) > merit(*best))) {
      best = tally;
      reading.language = dialect.language;
    }
  }
  if (!best) {
    return {.foreign = foreign};
  }
  // With several marks of its own, the foreign call is more likely inside a string.
  if (best->marks < 3 && uses_foreign_library(text)) {
    return {.foreign = true};
  }
  reading.outranks_table = best->starts_active && best->active + best->inner > best->idle;
  return reading;
}

}  // namespace snipgate::pastes
