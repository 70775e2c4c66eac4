// Finds the snippets that would pass only with a grant that lint calls risky.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "review/init/draft.h"
#include "review/init/init.h"
#include "review/init/needs.h"

namespace snipgate::init {

struct RefusedSnippet {
  std::string path;
  // Each with its line.
  std::vector<std::pair<Subject, std::uint32_t>> findings;
};

// One for each snippet, with an empty reason unless it is risky. `base` made the findings.
std::vector<RiskySnippet> risks_of(const std::vector<RefusedSnippet>& snippets, const Policy& base);

}  // namespace snipgate::init
