// The spans of OpenTelemetry and the runs of LangSmith. See docs/reference/recorded-outputs.md.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "prompts/extract/conversation.h"

namespace snipgate::prompts {

enum class StepRole : std::uint8_t {
  kModelCall,
  // Such as a chain or an agent, whose output may be a model's.
  kWrapper,
  // Such as a tool or a retriever, whose output is not.
  kOther
};

// A span, a log record or a run.
struct TraceStep {
  StepRole role = StepRole::kOther;
  // For a count of those that are left out, such as "tool run". No text of the record's own.
  std::string noun;
  bool has_failed = false;
  bool is_of_known_kind = true;
};

// Nothing for any other record, unless it `is_in_otlp`.
std::optional<TraceStep> trace_step_of(const RecordValue& record, bool is_in_otlp);

// Reads the earlier turns in the step's input, and then its output.
void read_trace_step(const RecordValue& record, ConversationReader& reader);

}  // namespace snipgate::prompts
