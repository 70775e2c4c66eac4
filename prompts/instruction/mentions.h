// Finds the libraries that a prompt's prose recommends and the policy refuses.
#pragma once

#include <vector>

#include "analyzer/policy/policy.h"
#include "analyzer/source/span_finding.h"
#include "prompts/instruction/sections.h"

namespace snipgate::instruction {

// A warning for each. Fenced code and the `sections` are skipped.
std::vector<SpanFinding> refused_recommendations(const prompts::TracedText& passage,
                                                 const std::vector<Section>& sections,
                                                 const Policy& policy);

}  // namespace snipgate::instruction
