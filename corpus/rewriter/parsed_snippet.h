// A parsed snippet, with what the rewrites need to know about it. It does not use the semantic
// analysis, since that is what they test.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analyzer/policy/policy.h"
#include "analyzer/source/token.h"
#include "analyzer/syntax/tree.h"

namespace snipgate::corpus::rewriter {

class ParsedSnippet {
 public:
  // A text that does not parse is kept as it is, with no nodes and no tokens. The policy and the
  // inputs, which count as bound names, must outlive this.
  ParsedSnippet(std::string_view source, const Policy& policy,
                const std::map<std::string, std::string>& inputs = {});

  const std::string& text() const { return text_; }
  std::string_view text(Span span) const {
    return std::string_view(text_).substr(span.begin, span.end - span.begin);
  }
  const Tree& tree() const { return tree_; }
  const Node& operator[](NodeId id) const { return tree_[id]; }
  const std::vector<Token>& tokens() const { return tokens_; }
  bool is_parsed() const { return tree_.size() > 0; }

  // The innermost statement that holds the node, or the node itself.
  NodeId statement_of(NodeId id) const;
  // The innermost function, lambda, class or comprehension around the node, or else the module.
  Kind scope_of(NodeId id) const;
  bool is_beneath(NodeId id, Kind kind) const;
  // Whether `test` holds for the node or for one beneath it.
  template <typename Test>
  bool any_node(NodeId id, const Test& test) const {
    if (test(tree_[id])) {
      return true;
    }
    for (const NodeId child : tree_.children(id)) {
      if (any_node(child, test)) {
        return true;
      }
    }
    return false;
  }

  // Where the first token of each logical line stands.
  const std::vector<std::uint32_t>& line_heads() const { return line_heads_; }
  // The statement's whole lines, from its first token to its last line end. Nothing if it does not
  // start a line, or if no other statement may stand before it.
  std::optional<Span> lines_of(NodeId statement) const;
  std::string_view indent_at(std::uint32_t head) const;
  // Where a new first statement may go: after a docstring and `__future__` imports.
  std::uint32_t top() const { return top_; }

  // The variable that a target, parameter, definition or import binds, or "".
  static std::string_view name_bound_by(const Node& node);
  std::string_view name_bound_by(NodeId id) const { return name_bound_by(tree_[id]); }
  // In any scope.
  std::size_t count_bindings(std::string_view name) const;
  bool is_builtin(std::string_view name) const;
  // Whether the snippet binds a name that also stands for a builtin or an import.
  bool rebinds(std::string_view name) const;
  // What a kAlias imports, or the whole of a dotted path that starts at an import or at an alias
  // of such a path. Otherwise "".
  std::string library_path(NodeId id) const;
  bool is_library_path(NodeId id) const { return !library_path(id).empty(); }
  // Whether the tables put a condition on using this path, or one that it goes through.
  bool is_restricted(std::string_view path) const;
  // Whether what a call of this path gives may not be kept.
  bool must_be_discarded(std::string_view path) const;
  // Whether it mentions a member that can look any of its variables up, as `np.r_` does.
  bool may_name_variables() const;
  // Whether a part of the text is the name of an option that is refused wherever it stands.
  bool can_be_cut_into_an_option(std::string_view text) const;
  // The module that this kName is sure to mean, or "".
  std::string_view module_named(NodeId id) const;
  // The `index`th name that the snippet does not use.
  std::string fresh_name(std::size_t index) const;

 private:
  void index_lines();
  void index_names(const Policy& policy);
  std::uint32_t line_end_after(std::uint32_t offset) const;

  const Catalog* catalog_;
  std::string text_;
  Tree tree_;
  std::vector<Token> tokens_;
  std::vector<std::uint32_t> line_heads_;
  std::vector<std::uint32_t> line_ends_;
  std::uint32_t top_ = 0;
  std::map<std::string_view, std::size_t> bindings_;
  std::map<std::string_view, std::string_view> modules_;
  std::map<std::string_view, std::string> library_names_;
};

constexpr bool is_statement(Kind kind) {
  return kind >= Kind::kFunctionDef && kind <= Kind::kContinue;
}

}  // namespace snipgate::corpus::rewriter
