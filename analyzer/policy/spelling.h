// Finds the name that was probably meant, for "did you mean" hints.
#pragma once

#include <string_view>
#include <vector>

namespace snipgate {

// The candidate that `word` most likely misspells, or "" if none is close.
std::string_view nearest_spelling(std::string_view word,
                                  const std::vector<std::string_view>& candidates);

// The same, but also for a wrong case, or two swapped letters in a short word.
std::string_view likely_meant(std::string_view word,
                              const std::vector<std::string_view>& candidates);

// A wrong case, two swapped letters, or in a long word one letter that is wrong, missing or extra.
bool is_one_slip_from(std::string_view word, std::string_view meant);

}  // namespace snipgate
