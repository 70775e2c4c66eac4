// The cells that a history holds.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "analyzer/engine/check.h"
#include "analyzer/semantic/cells.h"
#include "analyzer/syntax/tree.h"

namespace snipgate {

// One allowed cell, and a link to those before it, which histories share.
struct CheckedCells {
  CheckedCells() = default;
  CheckedCells(const CheckedCells&) = delete;
  CheckedCells& operator=(const CheckedCells&) = delete;
  ~CheckedCells();

  CellHistory before;
  std::string policy_digest;
  std::string text;
  Tree tree;
  std::vector<std::string> inputs;
  std::vector<std::string> functions;
  // Where its text stands in the joined tree's spans.
  std::uint32_t begin = 0;
  // What its check added.
  Lasting lasting;
};

}  // namespace snipgate
