// Finds the code in the turns of one recorded output. See docs/reference/recorded-outputs.md.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "prompts/extract/block.h"
#include "prompts/extract/message.h"

namespace snipgate::prompts {

struct RecordedCell {
  // It has no mark.
  Block block;
  // The index of the cell that ran before it. Choices share theirs.
  std::optional<std::size_t> previous;
};

struct UncheckedCall {
  std::string tool;
  std::string id;
  std::size_t offset = 0;
};

struct RecordedOutput {
  // Where it is in its line.
  std::size_t offset = 0;
  std::vector<RecordedCell> cells;
  // The calls in which no Python was found.
  std::vector<UncheckedCall> unchecked_calls;
  // The tool of each call that was left out.
  std::vector<std::string> skipped_calls;
  std::optional<ReadError> error;

  // These are about the reply, without the earlier turns in the prompt.
  // A place for a reply was found.
  bool has_reply = false;
  // A text, a call or a turn of the model's was there.
  bool has_content = false;
  bool has_code_or_call = false;
};

// Each call reads what came after that of the calls before.
class ConversationReader {
 public:
  explicit ConversationReader(std::span<const std::string> skipped_tools)
      : skipped_tools_(skipped_tools) {}

  // A whole line, with its prompt and its reply under their usual keys.
  void read_record(const RecordValue& record);
  // What the model was asked. Only the model's own turns are read.
  void read_prompt(const RecordValue& prompt);
  void read_earlier_turn(const RecordValue& turn);
  // With `are_choices`, they answer one prompt, so none sees another's names.
  void read_replies(std::span<const RecordValue> replies, bool are_choices);
  // From here on, a string that is handed in may be messages as JSON, as traces have them.
  void expect_json_texts() { has_json_texts_ = true; }

  RecordedOutput finish() &&;

 private:
  // In a prompt, a text counts only inside a turn that names the model as its author.
  enum class Place : std::uint8_t { kReply, kPrompt, kEarlierTurn };

  void read_in(Place place, const RecordValue& value);
  void read_given(const RecordValue& value, bool are_choices);
  void read_value(const RecordValue& value);
  void read_list(const RecordValue& list, bool are_choices);
  template <typename Read>
  void read_each(std::span<const RecordValue> values, bool are_choices, const Read& read);
  template <typename Read>
  void read_by(Author author, const Read& read);
  void read_map(const RecordValue& map);
  void read_members(const RecordValue& map, bool is_message);
  void read_member(const RecordValue& map, const RecordValue& member, bool is_message);
  void read_call(const ToolCall& call);
  void read_arguments(const RecordValue& arguments, const ToolCall* call);
  void read_parsed_arguments(const RecordValue& arguments, const ToolCall* call);
  void read_argument(const RecordValue& argument);
  void read_text(const RecordValue& text);
  void add(std::vector<Block> blocks);
  void note_content(bool is_code_or_call);
  bool is_copy(std::string found);
  bool has_room(std::size_t depth);

  std::span<const std::string> skipped_tools_;
  bool has_json_texts_ = false;
  RecordedOutput output_;
  Place place_ = Place::kReply;
  std::size_t depth_ = 0;
  std::optional<std::size_t> last_cell_;
  // Whether the user has had the last word so far.
  bool awaits_reply_ = false;
  std::size_t texts_and_calls_ = 0;
  // How often code was found, copies included.
  std::size_t finds_ = 0;
  // The tool and the id of each call that had code.
  std::set<std::pair<std::string, std::string>> checked_calls_;

  // A message may hold the same code or call under several keys. Each that is found gets a number,
  // and `earlier_members_` has the numbers under the earlier keys of each map that is being read.
  std::map<std::string, std::size_t> numbers_;
  std::size_t next_number_ = 0;
  std::vector<Range> earlier_members_;
};

}  // namespace snipgate::prompts
