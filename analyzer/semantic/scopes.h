// Variables, and for each use of a name the bindings that can reach it.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "analyzer/semantic/scope_events.h"
#include "analyzer/syntax/tree.h"

namespace snipgate {

using VariableId = std::uint32_t;
using BindingId = std::uint32_t;
inline constexpr VariableId kNoVariable = UINT32_MAX;

struct Binding {
  BindingKind kind = BindingKind::kTarget;
  NodeId node = kNoNode;
  VariableId variable = kNoVariable;
  // The index of its event.
  std::uint32_t time = 0;
};

// The right-hand side of `name = value`, if the binding is made that way; otherwise kNoNode.
NodeId assigned_value(const Tree& tree, const Binding& binding);

struct Variable {
  std::string_view name;
  ScopeId scope = kModuleScope;
  // Made by statements of its own scope, in order.
  std::vector<BindingId> ordered;
  // Made at times that we do not follow: by `:=`, or through `global` or `nonlocal`.
  std::vector<BindingId> anytime;
  std::vector<NodeId> uses;
  bool deleted = false;
};

// What one use of a name may mean.
struct Reference {
  VariableId variable = kNoVariable;
  // The part of Variable::ordered that can reach the use.
  std::uint32_t first = 0;
  std::uint32_t last = 0;
  // A class body looks here if its own variable has no value.
  VariableId global = kNoVariable;
  bool may_be_builtin = true;
  // The global or the builtin may be read although `variable` is sure to have been bound.
  bool may_pass_variable = false;
};

// Names that Python would mangle are taken as written; the reserved-name rule refuses them.
class Scopes {
 public:
  // The predefined names and the cells must outlive the scopes. A snippet has no cells.
  Scopes(const Tree& tree, const std::vector<Predefined>& predefined, std::span<const Cell> cells);

  // For a kName that is loaded, or that an augmented assignment reads.
  const Reference& reference(NodeId name) const { return references_[name]; }
  // What `name` may mean at any time, seen from the scope of `node`.
  Reference lookup(NodeId node, std::string_view name) const;
  Reference lookup_global(std::string_view name) const { return lookup(root_, name); }
  // What a global may hold when the snippet ends.
  Reference final_reference(std::string_view name) const;

  template <typename Visit>
  void for_each_binding(const Reference& reference, const Visit& visit) const {
    for (const std::span<const BindingId> part : reaching(reference)) {
      for (const BindingId binding : part) {
        visit(binding);
      }
    }
  }
  std::size_t count_bindings(const Reference& reference) const;

  bool has_cells() const { return !cells_.empty(); }
  // 0 in a snippet.
  std::size_t cell_of(NodeId node) const;
  bool in_last_cell(NodeId node) const { return cell_of(node) + 1 >= cells_.size(); }
  // Whether one of a variable's uses may get what `target` binds to it. The answer is no only for a
  // global, from one cell to another.
  bool may_read(NodeId use, NodeId target) const;
  // The same use of a global, if its latest binding in a cell that may have failed was made.
  Reference as_if_completed(Reference reference) const;
  // Whether a global may still hold what a statement of the module binds: when the last cell
  // begins, and when that has run to its end.
  bool reaches_last_cell(NodeId target) const { return survives(target, certain_before_last_); }
  bool outlasts_last_cell(NodeId target) const { return survives(target, certain_); }

  const std::vector<Binding>& bindings() const { return bindings_; }
  std::size_t count_variables() const { return variables_.size(); }
  const Variable& variable(VariableId id) const { return variables_[id]; }
  // The variable that a target, parameter, import or definition binds, or kNoVariable.
  VariableId bound_by(NodeId node) const { return bound_[node]; }
  const Scope& scope(ScopeId id) const { return scopes_[id]; }
  const Scope& scope_of(NodeId node) const { return scopes_[scope_of_node_[node]]; }
  bool in_class_body(VariableId id) const {
    return scopes_[variables_[id].scope].kind == ScopeKind::kClass;
  }

 private:
  friend class ScopeResolver;

  struct KeyHash {
    std::size_t operator()(const std::pair<ScopeId, std::string_view>& key) const {
      return std::hash<std::string_view>()(key.second) * 31 + key.first;
    }
  };

  std::array<std::span<const BindingId>, 4> reaching(const Reference& reference) const;
  bool survives(NodeId target, const std::vector<std::uint32_t>& certain) const;
  VariableId find(ScopeId scope, std::string_view name) const;
  bool class_diverts(ScopeId scope, std::string_view name) const;
  Reference resolve(ScopeId scope, std::string_view name) const;

  NodeId root_;
  std::span<const Cell> cells_;
  std::vector<Scope> scopes_;
  std::vector<ScopeId> scope_of_node_;
  std::vector<Variable> variables_;
  std::vector<Binding> bindings_;
  std::vector<Reference> references_;
  std::vector<VariableId> bound_;
  // For each variable, the last binding in `ordered` that is sure to have run when its scope ends.
  std::vector<std::uint32_t> certain_;
  // Only with cells: the same as the last one begins, and the binding that each target makes.
  std::vector<std::uint32_t> certain_before_last_;
  std::vector<BindingId> binding_of_;
  // A name declared `global` or `nonlocal` leads to the outer variable.
  std::unordered_map<std::pair<ScopeId, std::string_view>, VariableId, KeyHash> names_;
  // The targets of the comprehensions in each class body. Since Python 3.12 they count as the
  // class's own names.
  std::unordered_set<std::pair<ScopeId, std::string_view>, KeyHash> inlined_names_;
};

}  // namespace snipgate
