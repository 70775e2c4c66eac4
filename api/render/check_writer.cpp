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
}

}  // namespace snipgate
