// Who wrote a recorded message, and which tool it calls, in the shapes of the providers and of
// LangChain.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "prompts/extract/record_value.h"

namespace snipgate::prompts {

enum class Author : std::uint8_t {
  kNone,
  kModel,
  kUser,
  // The system or a tool. A model's reasoning counts too, as it is not run.
  kOther,
  // A role that is not known. In a reply it is taken for the model's, so that no code is missed.
  kUnknown
};

Author author_named(std::string_view role);
Author author_of(const RecordValue& message);

// Whether the key leads to a reply, to what the model was asked, to the turns of a conversation,
// or to several replies to one prompt.
bool is_reply_key(std::string_view key);
bool is_prompt_key(std::string_view key);
bool is_turns_key(std::string_view key);
bool is_choices_key(std::string_view key);
// Whether a member is a reply or code. `body` does not count, since every log record has one.
bool has_reply_key(const RecordValue& record);

// Whether it is a list of messages with roles, under a key that is not known.
bool holds_unnamed_turns(const RecordValue& member);

// Whether JSON that stood in a string is messages, and not the text of one.
bool holds_messages(const RecordValue& value);

struct ToolCall {
  // The map that has the arguments, if there are any.
  RecordValue body;
  std::string_view name;
  std::string_view id;
  // Whether its type or its place says that it is a call, and not only a name beside arguments.
  bool is_declared = false;
};

std::optional<ToolCall> tool_call_in(const RecordValue& map);

}  // namespace snipgate::prompts
