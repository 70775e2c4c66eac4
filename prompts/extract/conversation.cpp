#include "prompts/extract/conversation.h"

#include <algorithm>
#include <utility>

#include "prompts/extract/blocks.h"
#include "prompts/extract/python_text.h"
#include "prompts/extract/reply.h"
#include "prompts/extract/text_search.h"

namespace snipgate::prompts {
namespace {

// Each block may have many findings, and a line's are held in memory.
constexpr std::size_t kMostRecordedBlocks = 500;

// These count only where they hold code: `source` may as well name a data set.
constexpr auto kCodeKeys = std::to_array<std::string_view>(
    {"generated_code", "program", "script", "solution", "source", "source_code"});
// Where LangChain and ShareGPT keep the content of a message.
constexpr auto kContentKeys = std::to_array<std::string_view>({"data", "kwargs", "value"});
constexpr auto kSettingKeys =
    std::to_array<std::string_view>({"instructions", "metadata", "system", "tools"});

bool is_code_member(const RecordValue& map, const RecordValue& member) {
  const KeyMeaning meaning = meaning_of_key(member.key());
  const bool may_be_code = is_among(member.key(), kCodeKeys) ||
                           (map.key() == "outputs" && meaning == KeyMeaning::kMaybeCode);
  return meaning == KeyMeaning::kCode || (may_be_code && looks_like_python(member.text()));
}

bool has_items(const std::optional<RecordValue>& list) {
  return list && !list->written_children().empty();
}

bool opens_as_json(std::string_view text) {
  static const RE2 kOpening(R"(^\s*(?:\[\s*)*\{)", RE2::Latin1);
  return has_match(text, kOpening);
}

// Calls `read` with the JSON that the string holds, or else gives why it holds none.
template <typename Read>
std::optional<ReadError> with_json_in(const RecordValue& string, const Read& read) {
  const TracedText text = string.traced();
  const auto parsed = read_json(text);
  if (!parsed) {
    return parsed.error();
  }
  read(RecordValue(*parsed, 0, string.key()));
  return std::nullopt;
}

}  // namespace

template <typename Read>
void ConversationReader::read_each(std::span<const RecordValue> values, bool are_choices,
                                   const Read& read) {
  const std::optional<std::size_t> before = last_cell_;
  // A conversation goes on from the first choice that has code.
  std::optional<std::size_t> after = before;
  for (const RecordValue& value : values) {
    last_cell_ = are_choices ? before : last_cell_;
    read(value);
    after = are_choices && after != before ? after : last_cell_;
  }
  last_cell_ = after;
}

template <typename Read>
void ConversationReader::read_by(Author author, const Read& read) {
  awaits_reply_ = awaits_reply_ || author == Author::kUser;
  if (author == Author::kUser || author == Author::kOther ||
      (author == Author::kUnknown && place_ == Place::kPrompt)) {
    return;
  }
  const Place outer = place_;
  if (author != Author::kNone) {
    place_ = place_ == Place::kPrompt ? Place::kEarlierTurn : place_;
    note_content(false);
  }
  read();
  place_ = outer;
}

void ConversationReader::read_record(const RecordValue& record) {
  const std::optional<ToolCall> call = tool_call_in(record);
  // A log of a function has a name and arguments too, beside its reply.
  if (call && !call->is_declared && has_reply_key(record)) {
    read_by(author_of(record), [&] { read_members(record, false); });
    return;
  }
  read_value(record);
  if (!awaits_reply_ || output_.cells.empty() || record.kind() != NodeKind::kMap) {
    return;
  }
  // The earlier turns must not pass for a last one that stands under a key that is not known.
  for (const RecordValue& member : record.children()) {
    const std::string_view key = member.key();
    if (!is_turns_key(key) && !is_prompt_key(key) && !is_among(key, kSettingKeys) &&
        !holds_unnamed_turns(member)) {
      read_argument(member);
    }
  }
}

void ConversationReader::read_prompt(const RecordValue& prompt) { read_in(Place::kPrompt, prompt); }

void ConversationReader::read_earlier_turn(const RecordValue& turn) {
  read_in(Place::kEarlierTurn, turn);
}

void ConversationReader::read_replies(std::span<const RecordValue> replies, bool are_choices) {
  read_each(replies, are_choices, [&](const RecordValue& it) { read_given(it, are_choices); });
}

RecordedOutput ConversationReader::finish() && {
  has_room(0);
  std::erase_if(output_.unchecked_calls, [this](const UncheckedCall& call) {
    return !call.id.empty() && checked_calls_.contains({call.tool, call.id});
  });
  // Nor must the prompt's turns pass for a reply that was not found.
  if (!output_.has_content) {
    output_.cells.clear();
  }
  return std::move(output_);
}

void ConversationReader::read_in(Place place, const RecordValue& value) {
  const Place outer = std::exchange(place_, place);
  read_given(value, false);
  place_ = outer;
}

void ConversationReader::read_given(const RecordValue& value, bool are_choices) {
  const auto read = [&](const RecordValue& it) {
    return it.kind() == NodeKind::kList && are_choices ? read_list(it, true) : read_value(it);
  };
  if (!has_json_texts_ || !opens_as_json(value.text())) {
    return read(value);
  }
  const std::optional<ReadError> error = with_json_in(
      value, [&](const RecordValue& parsed) { read(holds_messages(parsed) ? parsed : value); });
  if (error && place_ == Place::kReply) {
    output_.error = {error->offset, "the recorded messages are " + error->message};
  }
}

void ConversationReader::read_value(const RecordValue& value) {
  if (has_room(++depth_)) {
    if (value.kind() == NodeKind::kMap) {
      read_map(value);
    } else if (value.kind() == NodeKind::kList) {
      read_list(value, is_choices_key(value.key()));
    } else if (value.kind() == NodeKind::kString && place_ != Place::kPrompt) {
      read_text(value);
    }
  }
  --depth_;
}

void ConversationReader::read_list(const RecordValue& list, bool are_choices) {
  const std::vector<RecordValue> items = list.children();
  // LangChain also writes a message as ["user", "text"].
  const Author author = items.size() == 2 ? author_named(items.front().text()) : Author::kNone;
  if (author != Author::kNone && author != Author::kUnknown) {
    return read_by(author, [&] { read_value(items.back()); });
  }
  // Texts in a list are samples of one prompt, unless they are the parts or turns of something.
  const bool are_samples =
      list.key() != "content" && list.key() != "parts" && !is_turns_key(list.key()) &&
      std::ranges::all_of(items, [](const RecordValue& it) { return !it.text().empty(); });
  // Turns are no choices if another author has one among them.
  const bool are_turns = are_choices && std::ranges::any_of(items, [](const RecordValue& it) {
                           const Author by = author_of(it);
                           return by == Author::kUser || by == Author::kOther;
                         });
  read_each(items, are_samples || (are_choices && !are_turns),
            [this](const RecordValue& item) { read_value(item); });
}

void ConversationReader::read_map(const RecordValue& map) {
  const Author author = author_of(map);
  read_by(author, [&] {
    const std::optional<ToolCall> call = tool_call_in(map);
    if (call && (call->is_declared || place_ != Place::kPrompt)) {
      read_by(Author::kModel, [&] { read_call(*call); });
    } else {
      const std::size_t before = texts_and_calls_;
      read_members(map, author != Author::kNone);
      // The other turns must not pass for one whose shape is not known.
      if (author != Author::kNone && texts_and_calls_ == before) {
        read_argument(map);
      }
    }
  });
}

void ConversationReader::read_members(const RecordValue& map, bool is_message) {
  std::vector<RecordValue> members = map.children();
  // Whatever the order of the keys, the prompt and the earlier turns came first.
  const auto is_prompt = [](const RecordValue& it) {
    return is_prompt_key(it.key()) || holds_unnamed_turns(it);
  };
  std::stable_partition(members.begin(), members.end(), [&](const RecordValue& it) {
    return is_prompt(it) || is_turns_key(it.key());
  });
  earlier_members_.push_back({next_number_, next_number_});
  for (const RecordValue& member : members) {
    const bool is_asked = is_prompt(member);
    if (is_asked) {
      read_in(Place::kPrompt, member);
    } else {
      read_member(map, member, is_message);
    }
    // A later turn that repeats an earlier one is no copy.
    if (is_asked || is_turns_key(member.key())) {
      earlier_members_.back().begin = next_number_;
    }
    earlier_members_.back().end = next_number_;
  }
  earlier_members_.pop_back();
}

void ConversationReader::read_member(const RecordValue& map, const RecordValue& member,
                                     bool is_message) {
  const std::string_view key = member.key();
  // LangChain keeps the provider's form of the calls there, beside its own.
  const bool has_raw_calls = key == "additional_kwargs" && !has_items(map.at("tool_calls"));
  if (is_reply_key(key) || has_raw_calls || (is_message && is_among(key, kContentKeys))) {
    read_value(member);
  } else if (place_ != Place::kPrompt && is_arguments_key(key)) {
    read_arguments(member, nullptr);
  } else if (place_ != Place::kPrompt && is_code_member(map, member)) {
    read_argument(member);
  } else {
    return;
  }
  output_.has_reply = output_.has_reply || place_ == Place::kReply;
}

void ConversationReader::read_call(const ToolCall& call) {
  ++texts_and_calls_;
  note_content(true);
  const std::string tool(call.name);
  if (std::ranges::find(skipped_tools_, tool) != skipped_tools_.end()) {
    if (!is_copy(tool + '\0' + std::string(call.id))) {
      output_.skipped_calls.push_back(tool);
    }
    return;
  }
  const std::size_t finds = finds_;
  bool has_arguments = false;
  for (const RecordValue& member : call.body.children()) {
    if (is_arguments_key(member.key()) || member.key() == "input" ||
        is_code_member(call.body, member)) {
      has_arguments = true;
      read_arguments(member, &call);
    }
  }
  if (!has_arguments) {
    read_members(call.body, false);
  }
  if (finds_ > finds) {
    checked_calls_.emplace(tool, call.id);
  } else if (has_room(depth_) && !is_copy(tool + '\0' + std::string(call.id))) {
    const std::optional<RecordValue> name = call.body.at("name");
    output_.unchecked_calls.push_back(
        {tool, std::string(call.id), name.value_or(call.body).offset()});
  }
}

// OpenAI's are JSON in a string.
void ConversationReader::read_arguments(const RecordValue& arguments, const ToolCall* call) {
  if (!trimmed(arguments.text()).starts_with('{') ||
      meaning_of_key(arguments.key()) != KeyMeaning::kProse) {
    return read_parsed_arguments(arguments, call);
  }
  const std::optional<ReadError> error = with_json_in(
      arguments, [&](const RecordValue& parsed) { read_parsed_arguments(parsed, call); });
  if (error) {
    output_.error = {error->offset, "a tool's arguments are " + error->message};
  }
}

void ConversationReader::read_parsed_arguments(const RecordValue& arguments, const ToolCall* call) {
  const std::size_t finds = finds_;
  const bool is_text = arguments.kind() == NodeKind::kString;
  if (is_text && meaning_of_key(arguments.key()) == KeyMeaning::kProse) {
    read_text(arguments);
  } else {
    read_argument(arguments);
  }
  if (call == nullptr || finds_ > finds) {
    return;
  }
  // A cell such as `rows.shape` does not look like code, but its key or its tool says that it is.
  const std::vector<RecordValue> all =
      is_text ? std::vector{arguments} : arguments.written_children();
  const bool is_for_python =
      all.size() == 1 && lower_case(call->name).find("python") != std::string::npos;
  for (const RecordValue& it : all) {
    if (it.kind() == NodeKind::kString &&
        (is_for_python || meaning_of_key(it.key()) == KeyMeaning::kCode)) {
      ++finds_;
      add(has_a_statement(it.text()) ? std::vector{whole_block(it.traced())}
                                     : std::vector<Block>());
    }
  }
}

// A tool may call its parameter anything.
void ConversationReader::read_argument(const RecordValue& argument) {
  if (has_room(++depth_)) {
    for (const RecordValue& child : argument.written_children()) {
      if (is_arguments_key(child.key()) && child.kind() == NodeKind::kString) {
        read_text(child);
      } else {
        read_argument(child);
      }
    }
  }
  --depth_;
  if (argument.kind() != NodeKind::kString) {
    return;
  }
  const TracedText text = argument.traced();
  if (is_bare_code(meaning_of_key(argument.key()), text.text())) {
    std::vector<Block> found = code_in_reply(text);
    // Comments alone would pass wherever no result is required.
    add(found.empty() && has_a_statement(text.text()) ? std::vector{whole_block(text)}
                                                      : std::move(found));
  } else {
    add(unmarked_blocks(text).blocks);
  }
}

// With structured output, the reply is JSON again.
void ConversationReader::read_text(const RecordValue& text) {
  ++texts_and_calls_;
  note_content(false);
  if (!opens_as_json(text.text()) ||
      with_json_in(text, [this](const RecordValue& parsed) { read_argument(parsed); })) {
    add(code_in_reply(text.traced()));
  }
}

void ConversationReader::add(std::vector<Block> blocks) {
  for (Block& block : blocks) {
    note_content(true);
    ++texts_and_calls_;
    ++finds_;
    const bool is_new =
        !block.findings.empty() || !is_copy(std::string(trimmed(block.code.text())));
    if (is_new && has_room(depth_)) {
      output_.cells.push_back({std::move(block), last_cell_});
      last_cell_ = output_.cells.size() - 1;
    }
  }
}

void ConversationReader::note_content(bool is_code_or_call) {
  awaits_reply_ = false;
  if (place_ == Place::kReply) {
    output_.has_reply = true;
    output_.has_content = true;
    output_.has_code_or_call = output_.has_code_or_call || is_code_or_call;
  }
}

bool ConversationReader::is_copy(std::string found) {
  const auto [entry, is_new] = numbers_.try_emplace(std::move(found), 0);
  const std::size_t number = entry->second;
  if (!is_new && std::ranges::any_of(earlier_members_, [number](Range numbers) {
        return numbers.begin <= number && number < numbers.end;
      })) {
    return true;
  }
  entry->second = next_number_++;
  return false;
}

// Keys with dots, and JSON in strings, nest deeper than the line's own JSON.
bool ConversationReader::has_room(std::size_t depth) {
  if (depth > Document::kDeepest + 1) {
    output_.error = {0, std::string(Document::kTooDeep)};
  } else if (output_.cells.size() + output_.unchecked_calls.size() > kMostRecordedBlocks) {
    output_.error = {0, "the output has more than " + std::to_string(kMostRecordedBlocks) +
                            " blocks of code and calls of tools"};
  }
  return !output_.error;
}

}  // namespace snipgate::prompts
