#include "prompts/extract/record.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "prompts/extract/blocks.h"
#include "prompts/extract/document.h"
#include "prompts/extract/python_text.h"
#include "prompts/extract/reply.h"

namespace snipgate::prompts {
namespace {

// Each block may have many findings, and a line's are held in memory.
constexpr std::size_t kMostBlocks = 100;

// The keys that lead to a reply in the providers' responses and batch files, and in plain logs.
constexpr auto kReplyKeys = std::to_array<std::string_view>(
    {"answer",         "body",           "candidates", "choices",       "completion",
     "content",        "executableCode", "function",   "function_call", "functionCall",
     "generated_text", "generation",     "message",    "messages",      "model_output",
     "output",         "output_text",    "outputs",    "parts",         "reply",
     "response",       "result",         "text",       "toolUse",       "tool_calls"});
// These count only where they hold code: `source` may as well name a data set.
constexpr auto kCodeKeys = std::to_array<std::string_view>(
    {"generated_code", "program", "script", "solution", "source", "source_code"});
// Any other role is taken for the model's, so that its code is not passed over.
constexpr auto kOtherRoles =
    std::to_array<std::string_view>({"developer", "function", "human", "system", "tool", "user"});
constexpr auto kToolResults =
    std::to_array<std::string_view>({"tool_result", "function_call_output"});
constexpr auto kReasoningParts = std::to_array<std::string_view>({"thinking", "reasoning"});

template <std::size_t Count>
bool is_among(std::string_view word, const std::array<std::string_view, Count>& words) {
  return std::ranges::find(words, word) != words.end();
}

std::vector<NodeId> nodes_at(const Document& record, const FieldPath& field) {
  std::vector<NodeId> nodes = {0};
  for (const std::string& step : field) {
    std::ptrdiff_t index = 0;
    const auto [end, code] = std::from_chars(step.data(), step.data() + step.size(), index);
    const bool is_index = code == std::errc() && end == step.data() + step.size();
    std::vector<NodeId> next;
    for (const NodeId node : nodes) {
      const std::vector<NodeId> children = record.children(node);
      const std::ptrdiff_t wanted = index < 0 ? index + std::ssize(children) : index;
      for (std::ptrdiff_t at = 0; at < std::ssize(children); ++at) {
        if (step == "*" ||
            (record.kind(node) == NodeKind::kList ? is_index && at == wanted
                                                  : record.key(children[at]) == step)) {
          next.push_back(children[at]);
        }
      }
    }
    nodes = std::move(next);
  }
  return nodes;
}

class RecordReader {
 public:
  std::vector<Block> blocks;
  // Whether there was a place for a reply, with or without code.
  bool has_reply = false;
  std::optional<ReadError> error;

  void read_reply(const Document& record, NodeId node) {
    if (record.kind(node) == NodeKind::kMap) {
      read_message(record, node);
    } else if (record.kind(node) == NodeKind::kList) {
      // What comes before the user's last turn is the prompt, with its examples.
      const std::vector<NodeId> items = record.children(node);
      const auto turn = std::find_if(items.rbegin(), items.rend(),
                                     [&](NodeId item) { return is_user_turn(record, item); });
      std::for_each(turn.base(), items.end(), [&](NodeId item) { read_reply(record, item); });
    } else if (record.kind(node) == NodeKind::kString) {
      has_reply = true;
      read_text(record.traced(node));
    }
  }

 private:
  // LangChain has it under `type`, where others have the kind of a part.
  static std::string role_of(const Document& record, NodeId message) {
    const std::string_view type = record.member_text(message, "type");
    const bool names_a_role = type == "human" || type == "system" || type == "tool";
    const std::string_view role = record.member_text(message, "role");
    return lower_case(role.empty() && names_a_role ? type : role);
  }

  static bool is_user_turn(const Document& record, NodeId message) {
    const std::string role = role_of(record, message);
    if (role != "user" && role != "human") {
      return false;
    }
    const std::vector<NodeId> parts =
        record.children(record.member(message, "content").value_or(message));
    return std::ranges::none_of(parts, [&](NodeId part) {
      return is_among(record.member_text(part, "type"), kToolResults);
    });
  }

  void read_message(const Document& record, NodeId map) {
    const std::string_view type = record.member_text(map, "type");
    const std::string role = role_of(record, map);
    if (is_among(role, kOtherRoles) || is_among(type, kToolResults) ||
        is_among(type, kReasoningParts)) {
      return;
    }
    has_reply = has_reply || !role.empty();
    // Elsewhere, `input` is what the model was asked.
    const bool is_call =
        type.ends_with("tool_use") || type.ends_with("tool_call") || record.key(map) == "toolUse";
    for (const NodeId child : record.children(map)) {
      const std::string_view key = record.key(child);
      if (key == "arguments" || key == "args" || (is_call && key == "input")) {
        has_reply = true;
        read_arguments(record, child);
      } else if (is_among(key, kReplyKeys)) {
        has_reply = true;
        read_reply(record, child);
      } else if (meaning_of_key(key) == KeyMeaning::kCode ||
                 (is_among(key, kCodeKeys) && looks_like_python(record.text(child)))) {
        has_reply = true;
        read_argument(record, child);
      }
    }
  }

  // OpenAI's are JSON in a string.
  void read_arguments(const Document& record, NodeId node) {
    if (!trimmed(record.text(node)).starts_with('{')) {
      return record.kind(node) == NodeKind::kString ? read_reply(record, node)
                                                    : read_argument(record, node);
    }
    const TracedText text = record.traced(node);
    if (const auto arguments = read_json(text)) {
      read_argument(*arguments, 0);
    } else {
      error = {arguments.error().offset, "a tool's arguments are " + arguments.error().message};
    }
  }

  // A tool may call its parameter anything.
  void read_argument(const Document& call, NodeId node) {
    for (const NodeId child : call.children(node)) {
      read_argument(call, child);
    }
    if (is_bare_code(meaning_of_key(call.key(node)), call.text(node))) {
      const TracedText text = call.traced(node);
      std::vector<Block> found = code_in_reply(text);
      // Comments alone would pass wherever no result is required.
      add(found.empty() && !may_be_python(text.text()) ? std::vector{whole_block(text)}
                                                       : std::move(found));
    } else if (call.kind(node) == NodeKind::kString) {
      add(unmarked_blocks(call.traced(node)).blocks);
    }
  }

  // With structured output, the reply is JSON again.
  void read_text(const TracedText& text) {
    if (trimmed(text.text()).starts_with('{')) {
      if (const auto structured = read_json(text)) {
        return read_argument(*structured, 0);
      }
    }
    add(code_in_reply(text));
  }

  void add(std::vector<Block> found) {
    if (blocks.size() + found.size() > kMostBlocks) {
      error = {0, "the reply has more than " + std::to_string(kMostBlocks) + " blocks of code"};
      return;
    }
    std::move(found.begin(), found.end(), std::back_inserter(blocks));
  }
};

}  // namespace

std::optional<FieldPath> read_field_path(std::string_view written) {
  written.remove_prefix(written.starts_with("$.") ? 1 : 0);
  FieldPath path(1);
  for (const char c : written) {
    if (c == '.' || c == '[') {
      path.emplace_back();
    } else if (c != ']') {
      path.back() += c;
    }
  }
  if (path.size() > 1 && path.front().empty()) {
    path.erase(path.begin());
  }
  return std::count(path.begin(), path.end(), "") == 0 ? std::optional(path) : std::nullopt;
}

tl::expected<std::vector<Block>, ReadError> code_in_record(std::string_view line,
                                                           const FieldPath& field) {
  if (line.size() > kLongestRecord) {
    return tl::unexpected(
        ReadError{0, "the line is longer than " + std::to_string(kLongestRecord >> 20) + " MiB"});
  }
  if (std::optional<ReadError> error = error_in_bytes(line)) {
    return tl::unexpected(*std::move(error));
  }
  const TracedText text = without_bom(line);
  const auto record = read_json(text);
  if (!record) {
    return tl::unexpected(record.error());
  }
  if (std::optional<ReadError> error = record->repeated_key()) {
    return tl::unexpected(*std::move(error));
  }
  const std::vector<NodeId> nodes = nodes_at(*record, field);
  RecordReader reader;
  for (const NodeId node : nodes) {
    reader.read_reply(*record, node);
  }
  if (reader.error) {
    return tl::unexpected(*std::move(reader.error));
  }
  if (nodes.empty()) {
    return tl::unexpected(ReadError{0, "the line has nothing at the path of --field"});
  }
  if (field.empty() && !reader.has_reply) {
    return tl::unexpected(ReadError{0, "no reply was found; name its path with --field"});
  }
  return std::move(reader.blocks);
}

}  // namespace snipgate::prompts
