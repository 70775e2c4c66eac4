// Finds, compares and updates the sections of a prompt that hold the policy's instruction.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <tl/expected.hpp>
#include <vector>

#include "analyzer/source/span_finding.h"
#include "prompts/extract/passages.h"

namespace snipgate::instruction {

inline constexpr std::string_view kOpening = "<!-- snipgate-policy -->";
inline constexpr std::string_view kClosing = "<!-- /snipgate-policy -->";

// In bytes of its passage.
struct Section {
  Range opening;
  Range body;
};

// A marker without its partner is an error.
tl::expected<std::vector<Section>, SpanFinding> sections_in(const prompts::TracedText& passage);

// Where the section's words differ from `lines`. Spaces and line breaks do not count.
std::vector<SpanFinding> drift_of(const prompts::TracedText& passage, const Section& section,
                                  const std::vector<std::string>& lines);

// For a Python or TOML file: the first section whose string could not hold `lines` as they are.
std::optional<prompts::ReadError> error_in_string_literals(std::string_view file, bool is_toml,
                                                           const std::vector<std::string>& lines);

// The file with `lines` in each section, and nothing else changed.
tl::expected<std::string, prompts::ReadError> with_sections_updated(
    std::string_view file, prompts::FileKind kind, const std::vector<std::string>& lines);

}  // namespace snipgate::instruction
