#include "analyzer/semantic/scopes.h"

#include <algorithm>
#include <tuple>

namespace snipgate {
namespace {

constexpr std::uint32_t kUncertain = UINT32_MAX;

// Whether two statements plainly give a name the same value: one import, or one text.
bool bind_the_same(const Tree& tree, const Binding& first, const Binding& second) {
  if (first.kind == BindingKind::kImport && second.kind == BindingKind::kImport) {
    const auto key = [&tree](const Node& alias) {
      return std::tuple(tree[alias.parent].text, alias.text, alias.first_child == kNoNode);
    };
    return key(tree[first.node]) == key(tree[second.node]);
  }
  const auto is_text = [&tree](NodeId value) {
    return value != kNoNode && tree[value].kind == Kind::kString && !tree[value].inexact;
  };
  const NodeId one = assigned_value(tree, first);
  const NodeId other = assigned_value(tree, second);
  return is_text(one) && is_text(other) && tree[one].text == tree[other].text;
}

}  // namespace

// Replays the events. A binding that is sure to have run before a use hides all earlier ones, and a
// later one reaches the use only round a loop, or if the use is in a function that runs later.
class ScopeResolver {
 public:
  using Type = ScopeEvent::Type;

  ScopeResolver(Scopes& scopes, const Tree& tree, const ScopeEvents& listed)
      : out_(scopes), tree_(tree), events_(listed.events), cell_begins_(listed.cell_begins) {}

  void resolve() {
    declare_variables();
    record_bindings();
    out_.certain_.assign(out_.variables_.size(), kUncertain);
    seen_.assign(out_.variables_.size(), 0);
    std::uint32_t time = 0;
    if (!cell_begins_.empty()) {
      for (; time < cell_begins_.back(); ++time) {
        replay(time);
      }
      out_.certain_before_last_ = out_.certain_;
    }
    for (; time < events_.size(); ++time) {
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
      const Binding binding{event.binding, event.node, id, time};
      std::vector<BindingId>& made =
          is_ordered(event, variable) ? variable.ordered : variable.anytime;
      if (!repeats_earlier_cell(event, binding)) {
        made.push_back(static_cast<BindingId>(out_.bindings_.size()));
        out_.bindings_.push_back(binding);
      }
      variable.deleted = variable.deleted || event.binding == BindingKind::kDelete;
      if (event.node != kNoNode) {
        out_.bound_[event.node] = id;
        if (out_.has_cells()) {
          out_.binding_of_[event.node] = made.back();
        }
      }
    }
    in_loop_.assign(out_.bindings_.size(), false);
  }

  // Such a statement makes the last binding again instead of a new one. Otherwise a function would
  // see one more for each time that an import is run.
  bool repeats_earlier_cell(const ScopeEvent& event, const Binding& binding) const {
    const Variable& variable = out_.variables_[binding.variable];
    if (!out_.has_cells() || event.scope != kModuleScope || variable.ordered.empty()) {
      return false;
    }
    const Binding& last = out_.bindings_[variable.ordered.back()];
    return bind_the_same(tree_, last, binding) && cell_at(last.time) != cell_at(binding.time);
  }

  // How many cells have begun by then.
  std::size_t cell_at(std::uint32_t time) const {
    return static_cast<std::size_t>(std::ranges::upper_bound(cell_begins_, time) -
                                    cell_begins_.begin());
  }

  static bool is_ordered(const ScopeEvent& event, const Variable& variable) {
    return variable.scope == event.scope && event.binding != BindingKind::kWalrus;
  }

  void replay(std::uint32_t time) {
    const ScopeEvent& event = events_[time];
    switch (event.type) {
      case Type::kBind:
        return bind(event, time);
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

  void bind(const ScopeEvent& event, std::uint32_t time) {
    const bool repeats =
        next_binding_ == out_.bindings_.size() || out_.bindings_[next_binding_].time != time;
    const BindingId binding = repeats ? out_.binding_of_[event.node] : next_binding_++;
    const VariableId id = out_.bindings_[binding].variable;
    if (is_ordered(event, out_.variables_[id])) {
      in_loop_[binding] = in_loop_[binding] ||
                          (!loops_.empty() && loops_.back() >= out_.scopes_[event.scope].begin);
      make_certain(id, repeats ? seen_[id] - 1 : seen_[id]++);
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

  // A `del` counts from the cell of the binding that is sure to have run to the cell of the use.
  bool may_be_deleted(const Variable& variable, std::uint32_t certain, std::uint32_t time) const {
    if (!variable.deleted || !out_.has_cells() || variable.scope != kModuleScope) {
      return variable.deleted;
    }
    const auto before = [this](std::size_t cell) {
      return [this, cell](BindingId id) { return cell_at(out_.bindings_[id].time) < cell; };
    };
    const auto deletes = [this](BindingId id) {
      return out_.bindings_[id].kind == BindingKind::kDelete;
    };
    const std::size_t first = cell_at(out_.bindings_[variable.ordered[certain]].time);
    return std::ranges::any_of(variable.anytime, deletes) ||
           std::any_of(std::ranges::partition_point(variable.ordered, before(first)),
                       std::ranges::partition_point(variable.ordered, before(cell_at(time) + 1)),
                       deletes);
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
    const bool at_once = event.type != Type::kLazyUse && runs_at_once(event.scope, variable.scope);
    if (certain != kUncertain && !reference.may_pass_variable &&
        !may_be_deleted(variable, certain, at_once ? time : UINT32_MAX)) {
      reference.global = kNoVariable;
      reference.may_be_builtin = false;
    }
    if (reference.global != kNoVariable) {
      out_.variables_[reference.global].uses.push_back(event.node);
    }
    if (!at_once) {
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
  const Tree& tree_;
  const std::vector<ScopeEvent>& events_;
  const std::vector<std::uint32_t>& cell_begins_;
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

Scopes::Scopes(const Tree& tree, const std::vector<Predefined>& predefined,
               std::span<const Cell> cells)
    : root_(tree.root()),
      cells_(cells),
      references_(tree.size()),
      bound_(tree.size(), kNoVariable),
      binding_of_(cells.empty() ? 0 : tree.size()) {
  ScopeEvents listed = list_scope_events(tree, predefined, cells);
  scopes_ = std::move(listed.scopes);
  scope_of_node_ = std::move(listed.scope_of_node);
  ScopeResolver(*this, tree, listed).resolve();
}

std::size_t Scopes::cell_of(NodeId node) const {
  return static_cast<std::size_t>(
      std::ranges::partition_point(cells_, [node](const Cell& cell) { return cell.end <= node; }) -
      cells_.begin());
}

bool Scopes::may_read(NodeId use, NodeId target) const {
  const Reference& reference = references_[use];
  if (cells_.empty() || reference.variable != bound_[target] ||
      variables_[reference.variable].scope != kModuleScope) {
    return true;
  }
  const auto holds = [&](std::span<const BindingId> part) {
    return std::ranges::binary_search(part, binding_of_[target]);
  };
  return std::ranges::any_of(reaching(reference), holds) || cell_of(use) == cell_of(target);
}

Reference Scopes::as_if_completed(Reference reference) const {
  if (reference.variable == kNoVariable || variables_[reference.variable].scope != kModuleScope) {
    return reference;
  }
  for (std::uint32_t end = reference.last; end > reference.first; --end) {
    const NodeId node = bindings_[variables_[reference.variable].ordered[end - 1]].node;
    if (node != kNoNode && has_cells() && !cells_[cell_of(node)].completed) {
      reference.first = end - 1;
      reference.may_be_builtin = false;
      break;
    }
  }
  return reference;
}

bool Scopes::survives(NodeId target, const std::vector<std::uint32_t>& certain) const {
  const VariableId id = bound_[target];
  return certain[id] == kUncertain || variables_[id].ordered[certain[id]] <= binding_of_[target];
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
