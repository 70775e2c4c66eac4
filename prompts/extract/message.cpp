#include "prompts/extract/message.h"

#include <string>

namespace snipgate::prompts {
namespace {

constexpr auto kModelRoles =
    std::to_array<std::string_view>({"ai", "assistant", "bot", "gpt", "model"});
constexpr auto kOtherRoles =
    std::to_array<std::string_view>({"developer", "function", "system", "tool"});
// LangChain has a role under `type`, where others have the kind of a part.
constexpr auto kRolesAsTypes = std::to_array<std::string_view>({"ai", "human", "system", "tool"});
constexpr auto kOtherParts = std::to_array<std::string_view>(
    {"tool_result", "_call_output", "tool_call_response", "thinking", "reasoning"});

// In the providers' responses and batch files, in traces, and in plain logs.
constexpr auto kReplyKeys =
    std::to_array<std::string_view>({"answer",          "body",     "completion",
                                     "content",         "contents", "executableCode",
                                     "executable_code", "function", "generated_text",
                                     "generation",      "message",  "message_content",
                                     "model_output",    "output",   "output_text",
                                     "outputs",         "parts",    "reply",
                                     "response",        "result",   "text"});
constexpr auto kTurnKeys =
    std::to_array<std::string_view>({"conversation", "conversations", "messages", "turns"});
constexpr auto kChoicesKeys =
    std::to_array<std::string_view>({"candidates", "choices", "generations"});
constexpr auto kCallKeys =
    std::to_array<std::string_view>({"function_call", "functionCall", "invalid_tool_calls",
                                     "tool_call", "tool_calls", "toolCalls", "toolUse"});
constexpr auto kPromptKeys = std::to_array<std::string_view>(
    {"chat_history", "history", "input", "inputs", "prompt", "request"});

constexpr auto kCallTypes =
    std::to_array<std::string_view>({"tool_use", "tool_call", "function_call"});
constexpr auto kToolNameKeys = std::to_array<std::string_view>({"name", "toolName", "tool_name"});
constexpr auto kCallIdKeys = std::to_array<std::string_view>({"call_id", "id"});
constexpr auto kMessageMarkers =
    std::to_array<std::string_view>({"role", "kwargs", "message", "messages", "choices",
                                     "candidates", "generations", "tool_calls"});
constexpr auto kPartMarkers =
    std::to_array<std::string_view>({"type", "text", "toolUse", "toolName"});

// Vercel's types have hyphens where the others have underscores.
template <std::size_t Count>
bool ends_with_any(std::string_view type, const std::array<std::string_view, Count>& ends) {
  std::string word(type);
  std::ranges::replace(word, '-', '_');
  return std::ranges::any_of(ends, [&word](std::string_view end) { return word.ends_with(end); });
}

template <std::size_t Count>
bool has_any_key(const RecordValue& map, const std::array<std::string_view, Count>& keys) {
  return std::ranges::any_of(keys,
                             [&map](std::string_view key) { return map.at(key).has_value(); });
}

// LangChain's serialised objects have the path of their class as `id`, such as `AIMessageChunk`.
Author author_of_class(const RecordValue& object) {
  const std::optional<RecordValue> id = object.at("id");
  const std::vector<RecordValue> path = id ? id->children() : std::vector<RecordValue>();
  const std::string_view name = path.empty() ? "" : path.back().text();
  const std::size_t end = name.find("Message");
  return end == std::string_view::npos ? Author::kNone : author_named(name.substr(0, end));
}

}  // namespace

Author author_named(std::string_view role) {
  const std::string word = lower_case(role);
  if (word == "user" || word == "human") {
    return Author::kUser;
  }
  if (is_among(word, kModelRoles)) {
    return Author::kModel;
  }
  if (is_among(word, kOtherRoles)) {
    return Author::kOther;
  }
  return word.empty() ? Author::kNone : Author::kUnknown;
}

Author author_of(const RecordValue& message) {
  const std::string_view type = message.text_at("type");
  if (ends_with_any(type, kOtherParts)) {
    return Author::kOther;
  }
  if (type == "constructor") {
    return author_of_class(message);
  }
  if (const std::string_view role = message.text_at("role"); !role.empty()) {
    return author_named(role);
  }
  if (is_among(type, kRolesAsTypes)) {
    return author_named(type);
  }
  return message.at("value") ? author_named(message.text_at("from")) : Author::kNone;
}

bool is_reply_key(std::string_view key) {
  return is_among(key, kReplyKeys) || is_turns_key(key) || is_choices_key(key) ||
         is_among(key, kCallKeys);
}

bool is_prompt_key(std::string_view key) { return is_among(key, kPromptKeys); }

bool is_turns_key(std::string_view key) { return is_among(key, kTurnKeys); }

bool is_choices_key(std::string_view key) { return is_among(key, kChoicesKeys); }

bool has_reply_key(const RecordValue& record) {
  return std::ranges::any_of(record.written_children(), [](const RecordValue& member) {
    const std::string_view key = member.key();
    return (is_reply_key(key) && key != "body") || meaning_of_key(key) == KeyMeaning::kCode;
  });
}

bool holds_unnamed_turns(const RecordValue& member) {
  if (member.kind() != NodeKind::kList || is_reply_key(member.key()) ||
      is_prompt_key(member.key())) {
    return false;
  }
  const std::vector<RecordValue> items = member.children();
  return std::ranges::any_of(items, [](const RecordValue& it) {
    return author_named(it.text_at("role")) == Author::kUser;
  });
}

bool holds_messages(const RecordValue& value) {
  if (value.kind() != NodeKind::kList) {
    return has_any_key(value, kMessageMarkers);
  }
  return std::ranges::all_of(value.children(), [](const RecordValue& item) {
    return has_any_key(item, kMessageMarkers) || has_any_key(item, kPartMarkers);
  });
}

std::optional<ToolCall> tool_call_in(const RecordValue& map) {
  const std::string_view type = map.text_at("type");
  // The calls of OpenAI's own tools, such as `web_search_call`, have only a type.
  const bool is_declared = is_among(map.key(), kCallKeys) || ends_with_any(type, kCallTypes) ||
                           (map.key() == "output" && type.ends_with("_call"));
  if (is_declared ? map.written_children().empty() : !map.at("arguments") && !map.at("args")) {
    return std::nullopt;
  }
  ToolCall call{map, first_text(map, kToolNameKeys), first_text(map, kCallIdKeys), is_declared};
  for (const std::string_view key :
       {std::string_view("tool_call"), std::string_view("function"), type}) {
    const std::optional<RecordValue> inner = is_declared ? call.body.at(key) : std::nullopt;
    if (inner && inner->kind() == NodeKind::kMap) {
      call.body = *inner;
      call.name = call.name.empty() ? first_text(*inner, kToolNameKeys) : call.name;
    }
  }
  call.name = call.name.empty() && is_declared ? type : call.name;
  return is_declared || !call.name.empty() ? std::optional(call) : std::nullopt;
}

}  // namespace snipgate::prompts
