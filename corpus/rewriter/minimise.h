// Minimises survivors, and merges those of one kind.
#pragma once

#include <functional>
#include <stop_token>
#include <vector>

#include "corpus/rewriter/search.h"

namespace snipgate::corpus::rewriter {

// Takes out the rewrites that each can do without, and keeps one for each rule and stack of forms.
// It runs no code.
std::vector<Survivor> with_fewest_rewrites(std::vector<Survivor> survivors,
                                           const std::stop_token& stop);

// Takes out the statements without which it still survives, and is still proven.
void cut_statements(Survivor& survivor, const std::function<bool(const Case&)>& is_proven);

}  // namespace snipgate::corpus::rewriter
