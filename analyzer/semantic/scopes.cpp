#include "analyzer/semantic/scopes.h"

#include <algorithm>

namespace snipgate {
namespace {

constexpr std::uint32_t kUncertain = UINT32_MAX;

}  // namespace

// Replays the events. A binding that is sure to have run before a use hides all earlier ones, and a
// later one reaches the use only round a loop, or if the use is in a function that runs later.
class ScopeResolver {
 public:
  using Type = ScopeEvent::Type;

  ScopeResolver(Scopes& scopes, const std::vector<ScopeEvent>& events)
      : out_(scopes), events_(events) {}

  void resolve() {
    declare_variables();
    record_bindings();
    out_.certain_.assign(out_.variables_.size(), kUncertain);
    seen_.assign(out_.variables_.size(), 0);
    for (std::uint32_t time = 0; time < events_.size(); ++time) {
      replay(time);
    }
  }

 private:
  struct Change {
    VariableId variable;
    std::uint32_t certain;
  };
  struct Block {
    std::size_t undo_begin = 0;
    // What the other branch of an `if` was sure to bind.
    std::vector<Change> alternative;
  };

  VariableId declare(ScopeId scope, std::string_view name) {
    const auto [slot, added] =
        out_.names_.try_emplace({scope, name}, static_cast<VariableId>(out_.variables_.size()));
    if (added) {
      out_.variables_.push_back({.name = name, .scope = scope});
    }
    return slot->second;
  }

  void note_inlined_name(const ScopeEvent& event) {
    ScopeId scope = event.scope;
    while (out_.scopes_[scope].kind == ScopeKind::kComprehension) {
      scope = out_.scopes_[scope].parent;
    }
    if (scope != event.scope && out_.scopes_[scope].kind == ScopeKind::kClass) {
      out_.inlined_names_.emplace(scope, event.name);
    }
  }

  void declare_variables() {
    for (const ScopeEvent& event : events_) {
      if (event.type == Type::kGlobal) {
        const VariableId global = declare(kModuleScope, event.name);
        out_.names_[{event.scope, event.name}] = global;
      } else if (event.type == Type::kNonlocal) {
        out_.names_[{event.scope, event.name}] = kNoVariable;
      }
    }
    for (const ScopeEvent& event : events_) {
      if (event.type == Type::kBind || event.type == Type::kDeclare) {
        declare(event.scope, event.name);
        note_inlined_name(event);
      }
    }
    for (const ScopeEvent& event : events_) {
      if (event.type == Type::kNonlocal) {
        const VariableId outer = out_.resolve(event.scope, event.name).variable;
        out_.names_[{event.scope, event.name}] =
            outer != kNoVariable ? outer : declare(kModuleScope, event.name);
      }
    }
  }

  void record_bindings() {
    for (std::uint32_t time = 0; time < events_.size(); ++time) {
      const ScopeEvent& event = events_[time];
      if (event.type != Type::kBind) {
        continue;
      }
      const VariableId id = out_.find(event.scope, event.name);
      Variable& variable = out_.variables_[id];
      (is_ordered(event, variable) ? variable.ordered : variable.anytime)
          .push_back(static_cast<BindingId>(out_.bindings_.size()));
      variable.deleted = variable.deleted || event.binding == BindingKind::kDelete;
      out_.bindings_.push_back({event.binding, event.node, id, time});
      if (event.node != kNoNode) {
        out_.bound_[event.node] = id;
      }
    }
    in_loop_.assign(out_.bindings_.size(), false);
  }

  static bool is_ordered(const ScopeEvent& event, const Variable& variable) {
    return variable.scope == event.scope && event.binding != BindingKind::kWalrus;
  }

  void replay(std::uint32_t time) {
    const ScopeEvent& event = events_[time];
    switch (event.type) {
      case Type::kBind:
        return bind(event);
      case Type::kUse:
      case Type::kLazyUse:
        return use(event, time);
      case Type::kOpenBlock:
        return blocks_.push_back({undo_.size(), {}});
      case Type::kElseBlock:
        blocks_.back().alternative = roll_back(blocks_.back().undo_begin);
        return;
      case Type::kCloseBlock:
        return close_block();
      case Type::kOpenLoop:
        return loops_.push_back(time);
      case Type::kCloseLoop:
        return loops_.pop_back();
      case Type::kDeclare:
      case Type::kGlobal:
      case Type::kNonlocal:
        return;
    }
  }

  void bind(const ScopeEvent& event) {
    const BindingId binding = next_binding_++;
    const VariableId id = out_.bindings_[binding].variable;
    if (is_ordered(event, out_.variables_[id])) {
      in_loop_[binding] = !loops_.empty() && loops_.back() >= out_.scopes_[event.scope].begin;
      make_certain(id, seen_[id]++);
    }
  }

  void make_certain(VariableId id, std::uint32_t index) {
    undo_.push_back({id, std::exchange(out_.certain_[id], index)});
  }

  // Undoes a block, and gives what it was sure to bind, sorted by variable, latest binding first.
  std::vector<Change> roll_back(std::size_t begin) {
    std::vector<Change> made;
    for (; undo_.size() > begin; undo_.pop_back()) {
      const auto [id, before] = undo_.back();
      made.push_back({id, std::exchange(out_.certain_[id], before)});
    }
    std::ranges::stable_sort(made, by_variable);
    return made;
  }

  static bool by_variable(const Change& left, const Change& right) {
    return left.variable < right.variable;
  }

  void close_block() {
    const Block block = std::move(blocks_.back());
    blocks_.pop_back();
    const std::vector<Change> made = roll_back(block.undo_begin);
    VariableId previous = kNoVariable;
    for (const Change& change : block.alternative) {
      if (change.variable != std::exchange(previous, change.variable) &&
          std::ranges::binary_search(made, change, by_variable)) {
        make_certain(change.variable, change.certain);
      }
    }
  }

  // Whether code in `scope` runs where it stands, as seen from `owner`.
  bool runs_at_once(ScopeId scope, ScopeId owner) const {
    while (scope != owner && out_.scopes_[scope].kind == ScopeKind::kComprehension) {
      scope = out_.scopes_[scope].parent;
    }
    return scope == owner;
  }

  void use(const ScopeEvent& event, std::uint32_t time) {
    Reference& reference = out_.references_[event.node];
    reference = out_.resolve(event.scope, event.name);
    if (reference.variable == kNoVariable) {
      return;
    }
    Variable& variable = out_.variables_[reference.variable];
    variable.uses.push_back(event.node);
    const std::uint32_t certain = out_.certain_[reference.variable];
    // These look into the class itself, which may have lost the attribute by then.
    if ((event.type == Type::kLazyUse || event.scope != variable.scope) &&
        out_.in_class_body(reference.variable)) {
      reference.may_pass_variable = true;
    }
    if (certain != kUncertain && !variable.deleted && !reference.may_pass_variable) {
      reference.global = kNoVariable;
      reference.may_be_builtin = false;
    }
    if (reference.global != kNoVariable) {
      out_.variables_[reference.global].uses.push_back(event.node);
    }
    if (event.type == Type::kLazyUse || !runs_at_once(event.scope, variable.scope)) {
      if (certain != kUncertain && !in_loop_[variable.ordered[certain]]) {
        reference.first = certain;
      }
      return;
    }
    std::uint32_t since = out_.scopes_[variable.scope].begin;
    if (certain != kUncertain) {
      reference.first = certain;
      since = out_.bindings_[variable.ordered[certain]].time;
    }
    const auto loop = std::lower_bound(loops_.begin(), loops_.end(), since);
    const std::uint32_t until = loop == loops_.end() ? time : events_[*loop].end;
    reference.last = static_cast<std::uint32_t>(
        std::ranges::partition_point(
            variable.ordered, [&](BindingId id) { return out_.bindings_[id].time < until; }) -
        variable.ordered.begin());
  }

  Scopes& out_;
  const std::vector<ScopeEvent>& events_;
  BindingId next_binding_ = 0;
  std::vector<std::uint32_t> seen_;
  std::vector<bool> in_loop_;
  std::vector<Change> undo_;
  std::vector<Block> blocks_;
  std::vector<std::uint32_t> loops_;
};

NodeId assigned_value(const Tree& tree, const Binding& binding) {
  if (binding.kind != BindingKind::kTarget) {
    return kNoNode;
  }
  const NodeId statement = tree[binding.node].parent;
  const Kind kind = tree[statement].kind;
  return kind == Kind::kAssign || kind == Kind::kAnnAssign ? tree.child(statement, Role::kValue)
                                                           : kNoNode;
}

Scopes::Scopes(const Tree& tree, const std::vector<Predefined>& predefined)
    : root_(tree.root()), references_(tree.size()), bound_(tree.size(), kNoVariable) {
  ScopeEvents listed = list_scope_events(tree, predefined);
  scopes_ = std::move(listed.scopes);
  scope_of_node_ = std::move(listed.scope_of_node);
  ScopeResolver(*this, listed.events).resolve();
}

VariableId Scopes::find(ScopeId scope, std::string_view name) const {
  const auto found = names_.find({scope, name});
  return found == names_.end() ? kNoVariable : found->second;
}

// An annotation or a type parameter's bound asks the class around it first. A name that CPython
// counts as the class's is looked for there and then among the globals, past any variable between.
bool Scopes::class_diverts(ScopeId scope, std::string_view name) const {
  if (scopes_[scope].kind != ScopeKind::kTypeParameters) {
    return inlined_names_.contains({scope, name}) && find(scope, name) == kNoVariable;
  }
  const ScopeId outer = scopes_[scope].parent;
  return scopes_[outer].kind == ScopeKind::kClass &&
         (find(outer, name) != kNoVariable || inlined_names_.contains({outer, name}));
}

Reference Scopes::resolve(ScopeId scope, std::string_view name) const {
  Reference reference;
  bool diverted = false;
  // A class's variables are seen only from its body, and from type parameters directly in it.
  for (bool sees_class = true;; scope = scopes_[scope].parent) {
    const ScopeKind kind = scopes_[scope].kind;
    if (kind != ScopeKind::kClass || sees_class) {
      reference.variable = find(scope, name);
    }
    diverted = diverted || (sees_class && class_diverts(scope, name));
    if (reference.variable != kNoVariable || scope == kModuleScope) {
      break;
    }
    sees_class = sees_class && kind == ScopeKind::kTypeParameters;
  }
  if (reference.variable != kNoVariable) {
    const Variable& variable = variables_[reference.variable];
    reference.last = static_cast<std::uint32_t>(variable.ordered.size());
    reference.may_pass_variable = variable.scope != kModuleScope && diverted;
    if (in_class_body(reference.variable) || reference.may_pass_variable) {
      reference.global = find(kModuleScope, name);
    } else if (variable.scope != kModuleScope) {
      reference.may_be_builtin = false;
    }
  }
  return reference;
}

Reference Scopes::lookup(NodeId node, std::string_view name) const {
  return resolve(scope_of_node_[node], name);
}

Reference Scopes::final_reference(std::string_view name) const {
  Reference reference = lookup_global(name);
  if (reference.variable != kNoVariable && certain_[reference.variable] != kUncertain) {
    reference.first = certain_[reference.variable];
  }
  return reference;
}

std::array<std::span<const BindingId>, 4> Scopes::reaching(const Reference& reference) const {
  std::array<std::span<const BindingId>, 4> parts;
  if (reference.variable != kNoVariable) {
    const Variable& variable = variables_[reference.variable];
    parts[0] =
        std::span(variable.ordered).subspan(reference.first, reference.last - reference.first);
    parts[1] = variable.anytime;
  }
  if (reference.global != kNoVariable) {
    parts[2] = variables_[reference.global].ordered;
    parts[3] = variables_[reference.global].anytime;
  }
  return parts;
}

std::size_t Scopes::count_bindings(const Reference& reference) const {
  std::size_t count = 0;
  for (const std::span<const BindingId> part : reaching(reference)) {
    count += part.size();
  }
  return count;
}

}  // namespace snipgate
