// Libraries that a prompt's prose recommends.
#pragma once

#include <vector>

#include "analyzer/policy/policy.h"
#include "prompts/instruction/remark.h"
#include "prompts/instruction/sections.h"

namespace snipgate::instruction {

// A warning for each that the policy refuses. Fenced code and the `sections` are passed over.
std::vector<Remark> refused_recommendations(const prompts::TracedText& passage,
                                            const std::vector<Section>& sections,
                                            const Policy& policy);

}  // namespace snipgate::instruction
