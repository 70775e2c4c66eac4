// A value in a recorded output, which reads alike however an exporter has spelt it.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "prompts/extract/document.h"

namespace snipgate::prompts {

// A key with dots reads as nested maps, and as a list where its parts are numbers. OTLP's typed
// values and lists of pairs read as the plain values and maps that they stand for. The document
// must outlive this.
class RecordValue {
 public:
  RecordValue(const Document& document, NodeId node, std::string_view key = {});

  NodeKind kind() const { return kind_; }
  // An item of a list has the list's.
  std::string_view key() const { return key_; }
  // Empty unless it is a string.
  std::string_view text() const { return kind_ == NodeKind::kString ? document_->text(node_) : ""; }
  // Only for a string.
  TracedText traced() const { return document_->traced(node_); }
  // A place in the file at or near its start.
  std::size_t offset() const;

  std::vector<RecordValue> children() const;
  // With the dots left in their keys.
  std::vector<RecordValue> written_children() const;

  // `path` is keys with dots between them.
  std::vector<RecordValue> all_at(std::string_view path) const;
  // The first that is a string, a list or a map.
  std::optional<RecordValue> at(std::string_view path) const;
  std::string_view text_at(std::string_view path) const;

 private:
  // Of members whose keys start with `key` and a dot.
  RecordValue(std::string_view key, std::vector<RecordValue> members);
  void add_members(std::string_view key, std::vector<RecordValue>& found) const;

  const Document* document_;
  NodeId node_;
  NodeKind kind_;
  std::string_view key_;
  std::shared_ptr<const std::vector<RecordValue>> group_;
};

template <std::size_t Count>
bool is_among(std::string_view word, const std::array<std::string_view, Count>& words) {
  return std::ranges::find(words, word) != words.end();
}

// The first of `paths` that has a text.
template <std::size_t Count>
std::string_view first_text(const RecordValue& map,
                            const std::array<std::string_view, Count>& paths) {
  for (const std::string_view path : paths) {
    if (const std::string_view text = map.text_at(path); !text.empty()) {
      return text;
    }
  }
  return {};
}

}  // namespace snipgate::prompts
