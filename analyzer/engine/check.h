// Checks one snippet: reads it, parses it, analyses it and applies the rules.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analyzer/engine/rule.h"
#include "analyzer/policy/policy.h"
#include "snipgate/finding.h"

namespace snipgate {

struct CheckedCells;

// The cells that have run in one namespace; by default, none.
struct CellHistory {
  // Checked::cells of the last one.
  std::shared_ptr<const CheckedCells> cells = {};
  // The last one ran to its end. Otherwise it may have stopped at any point.
  bool completed = false;
};

struct CheckOptions {
  // Variables that the host predefines: for a cell, those that it binds just before this one.
  std::vector<std::string> inputs;
  // The Python 3.x that will run the snippet, if it is older than the policy's.
  std::optional<int> python;
  // With this, the source is a cell that runs after those. If another policy allowed them,
  // the check throws std::invalid_argument.
  std::optional<CellHistory> history = {};
  // Those of the inputs that are the host's functions, and so no text.
  std::vector<std::string> functions = {};
};

struct Checked {
  bool allowed() const;

  // In source order.
  std::vector<Finding> findings;
  // Source::text(); empty if the bytes could not be read as a source.
  std::string text;
  // The modules that it uses, by their names in the tables or the policy.
  std::vector<std::string> modules;
  // Null unless it is a cell, and allowed.
  std::shared_ptr<const CheckedCells> cells = {};
};

// What is wrong with the policy's `[rules]`, if anything.
std::optional<std::string> error_in_rule_settings(const Policy& policy,
                                                  std::span<const Rule> rules);

Checked check(std::string_view bytes, const Policy& policy, std::span<const Rule> rules,
              const CheckOptions& options = {});

// Only reads and parses, for Python 3.<python>. No other finding depends on the version.
Checked check_syntax(std::string_view bytes, const Policy& policy, int python);

}  // namespace snipgate
