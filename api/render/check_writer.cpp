#include "api/render/check_writer.h"

namespace snipgate {

PartOutcome outcome_of(const CheckedPart& part) {
  const std::string_view first =
      part.findings.empty() ? std::string_view() : part.findings.front().rule;
  if (first == kBrokenLineFinding) {
    return PartOutcome::kBroken;
  }
  if (first == kNoCodeFinding) {
    return PartOutcome::kNoCode;
  }
  return part.allowed ? PartOutcome::kApproved : PartOutcome::kRefused;
}

void LeftOut::add(const LeftOut& more) {
  for (const auto& [name, count] : more.tool_calls) {
    tool_calls[name] += count;
  }
  for (const auto& [kind, count] : more.records) {
    records[kind] += count;
  }
  for (const auto& [tool, count] : more.unchecked_calls) {
    add_unchecked(tool, count);
  }
}

// A model chooses these names, so their number and length are bounded.
void LeftOut::add_unchecked(std::string_view tool, std::size_t calls) {
  constexpr std::size_t kMostTools = 100;
  constexpr std::size_t kLongestName = 128;
  const std::string name(tool.empty() ? "?" : tool.substr(0, kLongestName));
  const bool has_room = unchecked_calls.size() < kMostTools || unchecked_calls.contains(name);
  unchecked_calls[has_room ? name : "..."] += calls;
}

}  // namespace snipgate
