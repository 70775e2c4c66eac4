#include "prompts/extract/trace.h"

#include <utility>
#include <vector>

namespace snipgate::prompts {
namespace {

// The attributes are those of OpenTelemetry's conventions, OpenInference, OpenLLMetry, LangSmith's
// exporter and Vercel's AI SDK.
constexpr auto kKindAttributes = std::to_array<std::string_view>(
    {"gen_ai.operation.name", "openinference.span.kind", "langsmith.span.kind",
     "traceloop.span.kind", "llm.request.type"});
constexpr auto kInputAttributes = std::to_array<std::string_view>(
    {"gen_ai.input.messages", "gen_ai.prompt", "llm.input_messages", "ai.prompt.messages"});
constexpr auto kOutputAttributes = std::to_array<std::string_view>(
    {"gen_ai.output.messages", "gen_ai.completion", "llm.output_messages", "llm.choices",
     "ai.response.text", "ai.response.toolCalls"});
// What any function returned. It repeats the messages, if there are any.
constexpr auto kResultAttributes =
    std::to_array<std::string_view>({"output.value", "traceloop.entity.output"});
constexpr auto kEventAttributes =
    std::to_array<std::string_view>({"message", "content", "tool_calls", "gen_ai.event.content"});

constexpr auto kEventNameKeys =
    std::to_array<std::string_view>({"eventName", "event_name", "attributes.event.name", "name"});
constexpr auto kSpanKeys =
    std::to_array<std::string_view>({"context.span_id", "spanId", "parentSpanId",
                                     "startTimeUnixNano", "timeUnixNano", "observed_timestamp"});
constexpr auto kFailureKeys = std::to_array<std::string_view>(
    {"error", "attributes.error.type", "status.message", "status.description"});

constexpr auto kModelKinds = std::to_array<std::string_view>(
    {"chat", "chat_model", "completion", "generate_content", "llm", "text_completion"});
constexpr auto kWrapperKinds =
    std::to_array<std::string_view>({"agent", "chain", "invoke_agent", "task", "workflow"});
constexpr auto kOtherKinds = std::to_array<std::string_view>(
    {"create_agent", "embedding", "embeddings", "evaluator", "execute_tool", "guardrail", "parser",
     "prompt", "rerank", "reranker", "retrieval", "retriever", "tool"});

constexpr std::string_view kChoiceEvent = "gen_ai.choice";

// Some exporters put the attributes in the record itself.
RecordValue attributes_of(const RecordValue& record) {
  return record.at("attributes").value_or(record.at("span_attributes").value_or(record));
}

template <std::size_t Count>
void add_values_at(const RecordValue& map, const std::array<std::string_view, Count>& paths,
                   std::vector<RecordValue>& values) {
  for (const std::string_view path : paths) {
    for (RecordValue& value : map.all_at(path)) {
      values.push_back(std::move(value));
    }
  }
}

// The record itself may be an event, and so may each of its `events`.
std::vector<RecordValue> with_events(const RecordValue& record) {
  const std::optional<RecordValue> list = record.at("events");
  std::vector<RecordValue> events = list ? list->children() : std::vector<RecordValue>();
  events.insert(events.begin(), record);
  return events;
}

void add_event_content(const RecordValue& event, std::vector<RecordValue>& values) {
  if (const std::optional<RecordValue> body = event.at("body")) {
    values.push_back(*body);
  }
  add_values_at(attributes_of(event), kEventAttributes, values);
}

std::vector<RecordValue> replies_of(const RecordValue& span) {
  std::vector<RecordValue> replies;
  for (const RecordValue& event : with_events(span)) {
    add_values_at(attributes_of(event), kOutputAttributes, replies);
    if (first_text(event, kEventNameKeys) == kChoiceEvent) {
      add_event_content(event, replies);
    }
  }
  return replies;
}

std::optional<TraceStep> step_of_kind(const std::string& kind, std::string_view what) {
  const std::string noun = kind + " " + std::string(what);
  if (is_among(kind, kModelKinds)) {
    return TraceStep{StepRole::kModelCall, noun};
  }
  if (is_among(kind, kWrapperKinds)) {
    return TraceStep{StepRole::kWrapper, noun};
  }
  return is_among(kind, kOtherKinds) ? std::optional(TraceStep{StepRole::kOther, noun})
                                     : std::nullopt;
}

std::optional<TraceStep> step_of_span(const RecordValue& record, bool is_in_otlp) {
  const RecordValue attributes = attributes_of(record);
  const bool has_attributes = attributes.key().ends_with("attributes");
  const bool is_plain = has_reply_key(record);
  const std::string kind = lower_case(first_text(attributes, kKindAttributes));
  if (std::optional<TraceStep> step = step_of_kind(kind, "span")) {
    return step;
  }
  if (kind.empty() && (!replies_of(record).empty() || attributes.at("gen_ai.request.model"))) {
    return TraceStep{StepRole::kModelCall, "span"};
  }
  const bool is_span =
      is_in_otlp || !kind.empty() || !first_text(record, kSpanKeys).empty() ||
      (!record.at("body") && record.at("name") && (has_attributes || record.at("span_id"))) ||
      first_text(record, kEventNameKeys).starts_with("gen_ai.");
  if (!is_span || is_plain) {
    return std::nullopt;
  }
  return TraceStep{.role = StepRole::kWrapper,
                   .noun = record.at("body") ? "log record" : "other span",
                   .is_of_known_kind = false};
}

bool step_has_failed(const RecordValue& record) {
  return !first_text(record, kFailureKeys).empty() ||
         record.text_at("status.code").ends_with("ERROR") ||
         record.text_at("status.status_code") == "ERROR" ||
         record.text_at("status_code") == "ERROR";
}

void read_span(const RecordValue& span, ConversationReader& reader) {
  for (const RecordValue& event : with_events(span)) {
    std::vector<RecordValue> values;
    add_values_at(attributes_of(event), kInputAttributes, values);
    for (const RecordValue& prompt : std::exchange(values, {})) {
      reader.read_prompt(prompt);
    }
    if (first_text(event, kEventNameKeys) == "gen_ai.assistant.message") {
      add_event_content(event, values);
    }
    for (const RecordValue& turn : values) {
      reader.read_earlier_turn(turn);
    }
  }
  std::vector<RecordValue> replies = replies_of(span);
  const bool has_messages = !replies.empty();
  if (!has_messages) {
    for (const RecordValue& prompt : attributes_of(span).all_at("input.value")) {
      reader.read_prompt(prompt);
    }
    add_values_at(attributes_of(span), kResultAttributes, replies);
  }
  reader.read_replies(replies, has_messages);
}

}  // namespace

std::optional<TraceStep> trace_step_of(const RecordValue& record, bool is_in_otlp) {
  std::optional<TraceStep> step = step_of_kind(lower_case(record.text_at("run_type")), "run");
  if (!step) {
    step = step_of_span(record, is_in_otlp);
  }
  if (step) {
    step->has_failed = step_has_failed(record);
  }
  return step;
}

void read_trace_step(const RecordValue& record, ConversationReader& reader) {
  reader.expect_json_texts();
  const std::vector<RecordValue> outputs = record.all_at("outputs");
  if (record.at("run_type") && !outputs.empty()) {
    for (const RecordValue& prompt : record.all_at("inputs")) {
      reader.read_prompt(prompt);
    }
    reader.read_replies(outputs, false);
    return;
  }
  read_span(record, reader);
  if (has_reply_key(record)) {
    reader.read_record(record);
  }
}

}  // namespace snipgate::prompts
