// How many data literals one expression holds.
#pragma once

#include <cstddef>
#include <unordered_map>
#include <vector>

#include "analyzer/semantic/facts.h"
#include "analyzer/semantic/values.h"

namespace snipgate {

// Sums stop at a billion.
LiteralCount operator+(LiteralCount left, LiteralCount right);

inline std::size_t total(LiteralCount count) { return count.numbers + count.texts; }

inline bool is_sequence(Kind kind) {
  return kind == Kind::kList || kind == Kind::kTuple || kind == Kind::kSet;
}

class LiteralTally {
 public:
  LiteralTally(AnalysisState& analysis, Values& values)
      : analysis_(analysis), tree_(analysis.tree), values_(values) {}

  // One for a number or a text, also if arithmetic or a call of constants spells it.
  LiteralCount constant(NodeId id);
  LiteralCount constants(const std::vector<NodeId>& nodes);
  // The constants that are directly the elements of a display.
  LiteralCount own(NodeId display);
  // The literals in the container that an expression gives.
  LiteralCount held(NodeId id);
  // Records what a call holds, for the expressions around it.
  LiteralCount hold(NodeId id, LiteralCount count) { return held_[id] = count; }
  LiteralCount repeated(NodeId sequence, NodeId factor);

 private:
  using Measure = LiteralCount (LiteralTally::*)(NodeId);

  LiteralCount constant_call(NodeId id);
  LiteralCount compute_held(NodeId id);
  LiteralCount held_in_display(NodeId id);
  LiteralCount through_variable(NodeId name, Measure measure);

  AnalysisState& analysis_;
  const Tree& tree_;
  Values& values_;
  std::unordered_map<NodeId, LiteralCount> held_;
  std::unordered_map<VariableId, LiteralCount> held_by_busy_variable_;
  std::size_t depth_ = 0;
};

}  // namespace snipgate
