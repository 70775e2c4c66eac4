#include "analyzer/policy/spelling.h"

#include <algorithm>
#include <cstddef>
#include <numeric>
#include "analyzer/source/identifier.h"

namespace snipgate {
namespace {

constexpr std::size_t kLongestWord = 64;

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), std::size_t{0});
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t at = 1; at <= to.size(); ++at) {
      const std::size_t replaced = diagonal + (letter == to[at - 1] ? 0 : 1);
      diagonal = row[at];
      row[at] = std::min({replaced, row[at] + 1, row[at - 1] + 1});
    }
  }
  return row.back();
}

bool differs_by_case(std::string_view word, std::string_view other) {
  return std::ranges::equal(word, other, {}, to_ascii_lower, to_ascii_lower);
}

bool differs_by_a_swap(std::string_view word, std::string_view other) {
  const std::size_t at =
      std::mismatch(word.begin(), word.end(), other.begin(), other.end()).first - word.begin();
  return word.size() == other.size() && at + 1 < word.size() && word[at] == other[at + 1] &&
         word[at + 1] == other[at] && word.substr(at + 2) == other.substr(at + 2);
}

}  // namespace

std::string_view nearest_spelling(std::string_view word,
                                  const std::vector<std::string_view>& candidates) {
  if (word.size() > kLongestWord) {
    return {};
  }
  std::string_view best;
  std::size_t least = std::min<std::size_t>(2, word.size() / 3);
  for (const std::string_view candidate : candidates) {
    if (std::max(word.size(), candidate.size()) - std::min(word.size(), candidate.size()) > least) {
      continue;
    }
    const std::size_t distance = edit_distance(word, candidate);
    if (distance < least || (distance == least && (best.empty() || candidate < best))) {
      best = candidate;
      least = distance;
    }
  }
  return best;
}

bool is_one_slip_from(std::string_view word, std::string_view meant) {
  constexpr std::size_t kLongWord = 5;
  return differs_by_case(word, meant) || differs_by_a_swap(word, meant) ||
         (meant.size() >= kLongWord && word.size() <= kLongestWord &&
          edit_distance(word, meant) == 1);
}

std::string_view likely_meant(std::string_view word,
                              const std::vector<std::string_view>& candidates) {
  for (const std::string_view candidate : candidates) {
    if (differs_by_case(word, candidate) || differs_by_a_swap(word, candidate)) {
      return candidate;
    }
  }
  return nearest_spelling(word, candidates);
}

}  // namespace snipgate
