// Parses YAML, JSON or TOML into a tree whose strings keep their place in the file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <tl/expected.hpp>
#include <vector>

#include "prompts/extract/passages.h"
#include "prompts/extract/scalars.h"

namespace snipgate::prompts {

using NodeId = std::uint32_t;

// Every scalar of YAML is a string.
enum class NodeKind : std::uint8_t { kMap, kList, kString, kOther };

// Nodes are numbered in the order of the text, from the root, 0. The source must outlive this.
class Document {
 public:
  // A limit on depth, because readers walk the tree by recursion.
  static constexpr std::size_t kDeepest = 200;
  static constexpr std::string_view kTooDeep = "values are nested more than 200 deep";
  static constexpr std::size_t kMostValues = 2'000'000;
  static constexpr std::string_view kTooMany = "there are more than 2,000,000 values";

  explicit Document(const TracedText& source) : source_(&source) {}

  std::size_t size() const { return nodes_.size(); }
  NodeKind kind(NodeId node) const { return nodes_[node].kind; }
  bool is_alias(NodeId node) const { return nodes_[node].alias; }
  // Empty outside a map.
  std::string_view key(NodeId node) const { return pooled(nodes_[node].key); }
  // Empty unless it is a string.
  std::string_view text(NodeId node) const { return pooled(nodes_[node].text); }
  TracedText traced(NodeId node) const;
  // Where a string starts in the file, or else its key.
  std::size_t offset(NodeId node) const;
  std::vector<NodeId> children(NodeId node) const;
  // If the key is repeated, the last.
  std::optional<NodeId> member(NodeId map, std::string_view key) const;
  // Empty if there is no such string.
  std::string_view member_text(NodeId map, std::string_view key) const;

  // An error for the first repeated key, since parsers differ in which value they keep.
  std::optional<ReadError> repeated_key() const;

  // For the parsers. A key holds for the next node.
  void set_key(std::string_view key, std::size_t written);
  // False if that is too deep.
  bool open(NodeKind kind);
  void close();
  NodeId add_string(std::string_view value, Range written, ScalarStyle style);
  void add_alias(NodeId string);
  void add_other() { add({}); }

 private:
  // Small, since a line of outputs can hold a node in every other byte.
  struct Node {
    NodeKind kind = NodeKind::kOther;
    ScalarStyle style = ScalarStyle::kPlain;
    bool alias = false;
    // The first node that is not below it.
    NodeId next = 0;
    std::uint32_t key_written = 0;
    Span key;
    Span text;
    Span written;
  };

  NodeId add(Node node);
  Span pool(std::string_view text);
  std::string_view pooled(Span span) const;

  const TracedText* source_;
  // A vector would need three times the memory while it grows.
  std::deque<Node> nodes_;
  std::string pool_;
  std::vector<NodeId> open_;
  Span key_;
  std::uint32_t key_written_ = 0;
};

tl::expected<Document, ReadError> read_json(const TracedText& source);
// The root is the list of the file's documents.
tl::expected<Document, ReadError> read_yaml(const TracedText& source);
tl::expected<Document, ReadError> read_toml(const TracedText& source);

enum class KeyMeaning : std::uint8_t { kProse, kMaybeCode, kCode };

KeyMeaning meaning_of_key(std::string_view key);
// Whether it leads to the arguments of a tool call, which may be JSON in a string.
bool is_arguments_key(std::string_view key);
// Whether a value under a key of that meaning is meant as code. `code: E501` and `script: make` are
// not, and under any other key it must be valid Python.
bool is_bare_code(KeyMeaning key, std::string_view value);

}  // namespace snipgate::prompts
