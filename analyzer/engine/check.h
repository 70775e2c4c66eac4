// Checks one snippet: reads it, parses it, analyses it and applies the rules.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analyzer/engine/rule.h"
#include "analyzer/policy/policy.h"
#include "snipgate/finding.h"

namespace snipgate {

struct CheckOptions {
  // Variables that the host predefines.
  std::vector<std::string> inputs;
  // The Python 3.x that will run the snippet, if it is older than the policy's.
  std::optional<int> python;
};

struct Checked {
  bool allowed() const;

  // In source order.
  std::vector<Finding> findings;
  // Source::text(); empty if the bytes could not be read as a source.
  std::string text;
  // The modules that it uses, by their names in the tables or the policy.
  std::vector<std::string> modules;
};

// What is wrong with the policy's `[rules]`, if anything.
std::optional<std::string> error_in_rule_settings(const Policy& policy,
                                                  std::span<const Rule> rules);

Checked check(std::string_view bytes, const Policy& policy, std::span<const Rule> rules,
              const CheckOptions& options = {});

}  // namespace snipgate
