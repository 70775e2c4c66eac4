// The mentions and arguments that need a capability which the policy lacks.
#pragma once

#include <vector>

#include "analyzer/engine/rule.h"

namespace snipgate {

struct UnmetNeed {
  Span span;
  // "`name`", or "With this argument, `name`".
  Message subject;
  // The first one that is missing.
  Capability capability;
  Label hint;
  Label name;
};

std::vector<UnmetNeed> unmet_needs(const RuleContext& context);

// The hint for data that cannot be fetched.
Message instead_of_reading(const Policy& policy);

// The hint for handing values back without a file or a chart.
Message how_to_return(const Policy& policy);

}  // namespace snipgate
