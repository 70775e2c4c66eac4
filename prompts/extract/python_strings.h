// Works out the text of the string expressions in a Python program, without running it.
#pragma once

#include <cstdint>
#include <map>
#include <string_view>
#include <utility>
#include <vector>

#include "analyzer/source/token.h"
#include "analyzer/syntax/tree.h"
#include "prompts/extract/budget.h"
#include "prompts/extract/traced_text.h"

namespace snipgate::prompts {

// The function or method that a call names, or "".
std::string_view called_name(const Tree& tree, NodeId call);

// Follows literals, f-strings, `+`, `+=`, `*`, `%`, `format`, `join`, `replace`, `strip`, `dedent`
// and names that are bound once. Any other value is a placeholder.
class PythonStrings {
 public:
  PythonStrings(const TracedText& source, const Tree& tree, const std::vector<Token>& tokens,
                Budget& budget);

  bool is_text(NodeId node);
  // With what later statements add to it.
  TracedText text_of(NodeId node);

  // Whether `text_of` has read the node as part of the expression around it.
  bool is_operand(NodeId node) const { return uses_[node] == Use::kOperand; }
  // Whether `text_of` has put it into a text that is written elsewhere.
  bool is_inserted(NodeId node) const { return uses_[node] == Use::kInserted; }

 private:
  enum class Use : std::uint8_t { kNone, kInserted, kOperand };
  enum class Known : std::uint8_t { kNotYet, kText, kOther };
  struct Binding {
    // The last that was assigned.
    NodeId value = kNoNode;
    int count = 0;
  };

  void bind_names(NodeId node, NodeId scope);
  void note_addition(NodeId name, NodeId addition);
  // What a name stands for, or the node itself.
  NodeId resolved(NodeId node) const;
  bool is_text_call(NodeId call);
  std::vector<NodeId> joined_elements(NodeId call) const;

  void append(TracedText& text, NodeId node, Use use);
  void append_value(TracedText& text, NodeId node);
  void append_literal(TracedText& text, NodeId node);
  void append_operation(TracedText& text, NodeId node);
  void append_call(TracedText& text, NodeId call);
  void append_formatted(TracedText& text, const TracedText& format, NodeId arguments, bool percent);
  void append_replaced(TracedText& text, const TracedText& subject, NodeId call);
  NodeId argument_for(NodeId arguments, std::string_view field, std::size_t& position) const;
  TracedText operand(NodeId node);

  const TracedText& source_;
  const Tree& tree_;
  const std::vector<Token>& tokens_;
  Budget& budget_;
  std::vector<Use> uses_;
  std::vector<Known> known_;
  // For each node, the function, class or module that it is in.
  std::vector<NodeId> scopes_;
  std::map<std::pair<NodeId, std::string_view>, Binding> bindings_;
  // For an assigned value, what `+=` and `append` add to it.
  std::map<NodeId, std::vector<NodeId>> additions_;
  std::size_t depth_ = 0;
  // Whether the node that is being read is written elsewhere.
  bool is_inserting_ = false;
};

}  // namespace snipgate::prompts
