#include "prompts/extract/document.h"

#include <set>
#include <utility>

#include "analyzer/source/lines.h"
#include "prompts/extract/python_text.h"

namespace snipgate::prompts {

TracedText Document::traced(NodeId node) const {
  const Node& it = nodes_[node];
  return trace_scalar(text(node), *source_, {it.written.begin, it.written.end}, it.style);
}

std::size_t Document::offset(NodeId node) const {
  const Node& it = nodes_[node];
  return source_->origin({it.kind == NodeKind::kString ? it.written.begin : it.key_written, 0})
      .begin;
}

std::vector<NodeId> Document::children(NodeId node) const {
  std::vector<NodeId> found;
  for (NodeId child = node + 1; child < nodes_[node].next; child = nodes_[child].next) {
    found.push_back(child);
  }
  return found;
}

std::optional<NodeId> Document::member(NodeId map, std::string_view key) const {
  std::optional<NodeId> found;
  for (NodeId child = map + 1; child < nodes_[map].next; child = nodes_[child].next) {
    if (this->key(child) == key) {
      found = child;
    }
  }
  return found;
}

std::string_view Document::member_text(NodeId map, std::string_view key) const {
  const std::optional<NodeId> found = member(map, key);
  return found ? text(*found) : std::string_view();
}

std::optional<ReadError> Document::repeated_key() const {
  for (NodeId map = 0; map < size(); ++map) {
    if (kind(map) != NodeKind::kMap) {
      continue;
    }
    std::set<std::string_view> keys;
    for (const NodeId child : children(map)) {
      if (!keys.insert(key(child)).second) {
        return ReadError{source_->origin({nodes_[child].key_written, 0}).begin,
                         "this key is given twice, and programs differ in which value they take"};
      }
    }
  }
  return std::nullopt;
}

void Document::set_key(std::string_view key, std::size_t written) {
  key_ = pool(key);
  key_written_ = static_cast<std::uint32_t>(written);
}

bool Document::open(NodeKind kind) {
  open_.push_back(add({.kind = kind}));
  return open_.size() <= kDeepest;
}

void Document::close() {
  nodes_[open_.back()].next = static_cast<NodeId>(nodes_.size());
  open_.pop_back();
}

NodeId Document::add_string(std::string_view value, Range written, ScalarStyle style) {
  return add({.kind = NodeKind::kString,
              .style = style,
              .text = pool(value),
              .written = to_span(written)});
}

void Document::add_alias(NodeId string) { nodes_[add(nodes_[string])].alias = true; }

NodeId Document::add(Node node) {
  const auto id = static_cast<NodeId>(nodes_.size());
  node.key = std::exchange(key_, {});
  node.key_written = key_written_;
  node.next = id + 1;
  nodes_.push_back(node);
  return id;
}

Span Document::pool(std::string_view text) {
  pool_.append(text);
  return to_span({pool_.size() - text.size(), pool_.size()});
}

std::string_view Document::pooled(Span span) const {
  return part_of(pool_, {span.begin, span.end});
}

KeyMeaning meaning_of_key(std::string_view key) {
  std::string word = lower_case(key);
  std::erase_if(word, [](char c) { return c == '_' || c == '-'; });
  if (word == "code" || word == "python" || word == "pythoncode" || word == "snippet") {
    return KeyMeaning::kCode;
  }
  word.resize(word.size() - (word.ends_with('s') ? 1 : 0));
  for (const std::string_view end :
       {"code", "snippet", "script", "source", "program", "solution"}) {
    if (word.ends_with(end)) {
      return KeyMeaning::kMaybeCode;
    }
  }
  return KeyMeaning::kProse;
}

bool is_arguments_key(std::string_view key) { return key == "arguments" || key == "args"; }

bool is_bare_code(KeyMeaning key, std::string_view value) {
  value = trimmed(value);
  const bool has_lines = value.find_first_of("\r\n") != std::string_view::npos;
  if (key == KeyMeaning::kProse) {
    return (has_lines || opens_as_python(value) || is_an_expression(value)) &&
           is_python_program(value);
  }
  return looks_like_python(value) ||
         (key == KeyMeaning::kCode && (has_lines || value.find('(') != std::string_view::npos ||
                                       value.find(" = ") != std::string_view::npos));
}

}  // namespace snipgate::prompts
