// Writes the instruction: a policy described in words for a model. See
// docs/reference/prompts.md#the-policy-in-a-prompt.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "analyzer/policy/policy.h"
#include "prompts/instruction/sentences.h"

namespace snipgate::instruction {

// What the code is: a whole snippet, or one of a session's cells.
enum class Unit : std::uint8_t { kSnippet, kCell };

// `inputs` are the host's variables.
std::vector<Sentence> sentences_for(const Policy& policy, const std::vector<std::string>& inputs,
                                    Unit unit = Unit::kSnippet);
// An opening sentence, and then one list item a line.
std::vector<std::string> lines_for(const Policy& policy, const std::vector<std::string>& inputs);
// The same without the tips.
std::vector<std::string> rule_lines_for(const Policy& policy,
                                        const std::vector<std::string>& inputs);

}  // namespace snipgate::instruction
