// The cells of a session, as the analysis of the last one sees them.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "analyzer/syntax/tree.h"

namespace snipgate {

// In the joined tree, each cell is a kModule under the root. Its nodes keep their ids from one
// check to the next.
struct Cell {
  NodeId root = kNoNode;
  // Its nodes come after those of the cell before it, and before this one.
  NodeId end = 0;
  // Bound just before it.
  std::span<const std::string> inputs;
  // Those of them that are functions.
  std::span<const std::string> functions;
  // Otherwise it may have stopped at any point.
  bool completed = true;
};

// What outlasts the code that a check has read, apart from its variables and their values.
struct Lasting {
  // Functions that can only be called by the global name that they were given.
  std::vector<NodeId> named_functions;
  // All other code that may run at any later time.
  std::vector<NodeId> deferred;
  // Names and attributes whose verdict later code can overturn, such as a library's function that
  // may have kept a list.
  std::vector<NodeId> mentions;
  // The variables that expression strings have named: globals, and one binding of each other.
  std::vector<std::string> exposed_globals;
  std::vector<NodeId> exposed_bindings;
  bool exposes_all = false;
  bool class_as_value = false;
  bool builds_paths = false;
  bool uses_register = false;
  // Some code may have bound globals that no statement spells.
  bool binds_any_name = false;
  // Some object may record the calls of its methods, and make them later.
  bool defers_calls = false;
  // The most work that one check has taken.
  std::size_t steps = 0;

  void add(const Lasting& more);
};

struct Cells {
  // The last is the one to check.
  std::span<const Cell> all;
  // From the checks of the others.
  const Lasting& earlier;
  // Also read the named functions that the cell leaves in place, but cannot call.
  bool read_uncalled = true;
};

}  // namespace snipgate
