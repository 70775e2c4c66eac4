#include "analyzer/semantic/families.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "analyzer/semantic/call_site.h"
#include "analyzer/semantic/methods.h"
#include "analyzer/semantic/usage.h"

namespace snipgate {
namespace {

bool takes_an_operand(std::string_view name) {
  return name.starts_with("__") && name.ends_with("__") && name != "__init__" &&
         name != "__post_init__" && name != "__repr__" && name != "__str__" && name != "__call__";
}

bool is_exception(const Symbol* base) {
  constexpr std::array kEndings = {"Error", "Exception", "Warning",  "Group",
                                   "Exit",  "Interrupt", "Iteration"};
  return std::ranges::any_of(kEndings,
                             [base](const char* ending) { return base->path.ends_with(ending); });
}

// `__exit__` and a list of caught warnings are handed the class of an exception.
bool exposes_methods(const Family& family) {
  return std::ranges::any_of(family.bases, is_exception) &&
         std::ranges::any_of(family.methods,
                             [](std::string_view name) { return !name.starts_with('_'); });
}

class FamilyFinder {
 public:
  explicit FamilyFinder(AnalysisState& analysis) : analysis_(analysis), tree_(analysis.tree) {}

  Families find() && {
    for (NodeId id = 0; id < tree_.size(); ++id) {
      if (tree_[id].kind == Kind::kClassDef) {
        out_.index[id] = definitions_.size();
        definitions_.push_back(id);
      }
    }
    if (definitions_.empty()) {
      return {};
    }
    out_.all.resize(definitions_.size());
    join_relatives();
    for (const NodeId definition : definitions_) {
      read_header(definition);
    }
    for (VariableId id = 0; id < analysis_.scopes.count_variables(); ++id) {
      read_variable(id);
    }
    analysis_.defines_union =
        out_.class_variables.contains("__or__") || out_.class_variables.contains("__ror__");
    for (const Binding& binding : analysis_.scopes.bindings()) {
      read_binding(binding);
    }
    for (NodeId id = 0; id < tree_.size(); ++id) {
      read_use(id);
    }
    read_uses_of_classes();
    for (Family& each : out_.all) {
      each.methods_escape =
          each.methods_escape || has_untracked_class_method_ || exposes_methods(each);
    }
    return std::move(out_);
  }

 private:
  Family& family(NodeId definition) { return out_.all[out_.index.at(definition)]; }

  NodeId unsubscripted(NodeId base) const {
    return tree_[base].kind == Kind::kSubscript ? tree_[base].first_child : base;
  }

  void join_relatives() {
    std::vector<std::size_t> leader(definitions_.size());
    std::iota(leader.begin(), leader.end(), 0);
    const auto head = [&leader](std::size_t at) {
      while (leader[at] != at) {
        at = leader[at] = leader[leader[at]];
      }
      return at;
    };
    for (const NodeId definition : definitions_) {
      for (const NodeId base : tree_.children(definition, Role::kArgument)) {
        if (const NodeId own = class_named(analysis_, base); own != kNoNode) {
          leader[head(out_.index[definition])] = head(out_.index[own]);
        }
      }
    }
    for (NodeId id = 0; analysis_.scopes.has_cells() && id < tree_.size(); ++id) {
      if (tree_[id].kind == Kind::kName && may_name_a_relative(id)) {
        const std::vector<NodeId> versions = classes_named(analysis_, id);
        for (const NodeId version : versions) {
          leader[head(out_.index[version])] = head(out_.index[versions.front()]);
        }
      }
    }
    for (auto& [definition, at] : out_.index) {
      at = head(at);
    }
  }

  // `class B(A)`, `A.method(self)` or `super(A, self)`.
  bool may_name_a_relative(NodeId name) const {
    const Node& parent = tree_[tree_[name].parent];
    if (parent.kind == Kind::kAttribute) {
      return parent.role == Role::kFunction && parent.next_sibling != kNoNode &&
             receiver_named(analysis_, parent.next_sibling).kind == Receives::kInstance;
    }
    return tree_[name].role == Role::kArgument &&
           (parent.kind == Kind::kClassDef || tree_[parent.first_child].text == "super");
  }

  void read_header(NodeId definition) {
    Family& own = family(definition);
    for (const NodeId decorator : tree_.children(definition, Role::kDecorator)) {
      own.open = own.open || !is_decorator_for(analysis_, decorator, ClassUse::kDecorator);
    }
    for (const NodeId argument : tree_.children(definition, Role::kArgument)) {
      const NodeId base = unsubscripted(argument);
      const bool option = tree_[base].kind == Kind::kKeyword && tree_[base].text != "metaclass";
      if (option || class_named(analysis_, argument) != kNoNode) {
        continue;
      }
      const Meaning& meant = analysis_.symbols.meaning(base);
      own.open = own.open || meant.other;
      for (const Symbol* symbol : meant.symbols) {
        if (analysis_.budget.spend(own.bases.size()) && symbol->path != "builtins.object" &&
            std::ranges::find(own.bases, symbol) == own.bases.end()) {
          own.bases.push_back(symbol);
        }
      }
    }
    own.methods_escape = own.methods_escape || own.open;
  }

  void read_variable(VariableId id) {
    const Variable& variable = analysis_.scopes.variable(id);
    if (analysis_.scopes.in_class_body(id)) {
      family(analysis_.scopes.scope(variable.scope).node).attributes.insert(variable.name);
      out_.class_variables.insert(variable.name);
      out_.define_operators = out_.define_operators || takes_an_operand(variable.name);
    }
  }

  void read_binding(const Binding& binding) {
    const Variable& variable = analysis_.scopes.variable(binding.variable);
    if (variable.name.starts_with('_') && analysis_.scopes.in_class_body(binding.variable) &&
        receiver_of(analysis_, binding.node).kind == Receives::kAnything) {
      out_.with_private_variables.insert(analysis_.scopes.scope(variable.scope).node);
    }
    if (binding.kind != BindingKind::kDefinition) {
      return;
    }
    if (tree_[binding.node].kind == Kind::kClassDef) {
      // In a class body it becomes an attribute, which we do not follow.
      const bool hidden = analysis_.scopes.in_class_body(binding.variable) ||
                          analysis_.exposed.contains(binding.variable);
      family(binding.node).methods_escape |= hidden;
      classes_.emplace_back(binding.node, binding.node);
      return;
    }
    const Receiver receiver = receiver_of(analysis_, binding.node);
    if (receiver.kind == Receives::kAnything) {
      return;
    }
    // Inside the class body, or under a `global` there, its name gives the bare function.
    family(receiver.definition).methods_escape |=
        !analysis_.scopes.in_class_body(binding.variable) ||
        analysis_.exposed.contains(binding.variable) ||
        !analysis_.budget.spend(variable.uses.size()) ||
        std::ranges::any_of(variable.uses, [&](NodeId use) {
          return !decorates_an_accessor(use) && !renames(use, receiver);
        });
    const NodeId first = tree_.child(binding.node, Role::kParameter);
    if (receiver.kind == Receives::kInstance) {
      family(receiver.definition).methods.insert(variable.name);
    } else if (first != kNoNode) {
      const VariableId own_class = analysis_.scopes.bound_by(first);
      family(receiver.definition).methods_escape |=
          analysis_.exposed.contains(own_class) || tree_[first].parameter == ParameterKind::kStar;
      classes_.emplace_back(receiver.definition, first);
    }
  }

  bool decorates_an_accessor(NodeId use) {
    const Node& decorator = tree_[tree_[use].parent];
    return decorator.kind == Kind::kAttribute && decorator.role == Role::kDecorator &&
           receiver_of(analysis_, decorator.parent).kind == Receives::kInstance;
  }

  // `__radd__ = __add__` makes one more method.
  bool renames(NodeId use, const Receiver& receiver) {
    const Node& statement = tree_[tree_[use].parent];
    const NodeId target = statement.first_child;
    if (statement.kind != Kind::kAssign || statement.parent != receiver.definition ||
        receiver.kind != Receives::kInstance || tree_[target].next_sibling != use ||
        tree_[target].kind != Kind::kName) {
      return false;
    }
    family(receiver.definition).methods.insert(tree_[target].text);
    const VariableId other = analysis_.scopes.bound_by(target);
    return analysis_.scopes.in_class_body(other) && analysis_.scopes.variable(other).uses.empty() &&
           !analysis_.exposed.contains(other);
  }

  void read_use(NodeId id) {
    const Node& node = tree_[id];
    if (node.kind == Kind::kAttribute && node.context == Context::kStore) {
      if (const NodeId owner = receiver_named(analysis_, node.first_child).definition;
          owner != kNoNode) {
        family(owner).attributes.insert(node.text);
      }
    } else if (node.kind == Kind::kAnnAssign) {
      // A record takes a method of its field's name for the default, and stores it bare.
      if (const NodeId owner = analysis_.scopes.scope_of(id).node;
          tree_[owner].kind == Kind::kClassDef) {
        family(owner).methods_escape |=
            family(owner).methods.contains(tree_[node.first_child].text);
      }
    } else if (node.text.ends_with("classmethod") &&
               (node.kind == Kind::kName || node.kind == Kind::kAttribute ||
                node.kind == Kind::kAlias)) {
      has_untracked_class_method_ = has_untracked_class_method_ || node.role != Role::kDecorator ||
                                    receiver_of(analysis_, node.parent).kind != Receives::kClass;
    } else if (node.kind == Kind::kName && node.text == "super" &&
               class_of_super(analysis_, node.parent) == kNoNode) {
      // Given a class, it hands out the bare functions of the bases.
      for (NodeId outer = id; outer != tree_.root(); outer = tree_[outer].parent) {
        if (analysis_.budget.spend() && tree_[outer].kind == Kind::kClassDef) {
          family(outer).methods_escape = true;
        }
      }
    }
  }

  void read_uses_of_classes() {
    const Scopes& scopes = analysis_.scopes;
    // The family that each use was last judged for: a class that cells define again is often one.
    std::vector<const Family*> judged(scopes.has_cells() ? tree_.size() : 0);
    for (const auto& [definition, target] : classes_) {
      Family& own = family(definition);
      for (const NodeId use : scopes.variable(scopes.bound_by(target)).uses) {
        if (judged.empty() || (judged[use] != &own && scopes.may_read(use, target))) {
          if (!judged.empty()) {
            judged[use] = &own;
          }
          own.methods_escape |= !analysis_.budget.spend() || !keeps_methods(use, definition);
        }
      }
    }
  }

  // `except (A, B)` and `Stack[int]()`.
  bool gives_only_instances(NodeId use) const {
    const Node& parent = tree_[tree_[use].parent];
    return parent.kind == Kind::kTuple
               ? tree_[parent.parent].kind == Kind::kExceptHandler
               : parent.kind == Kind::kSubscript && parent.first_child == use &&
                     parent.role == Role::kFunction;
  }

  // Whether this use of a class leaves its methods bound to its own instances.
  bool keeps_methods(NodeId use, NodeId definition) {
    const NodeId parent = tree_[use].parent;
    if (tree_[use].role == Role::kFunction || class_of_super(analysis_, parent) != kNoNode ||
        tree_[parent].kind == Kind::kRaise || tree_[parent].kind == Kind::kExceptHandler ||
        tree_[use].role == Role::kIter || gives_only_instances(use)) {
      return true;
    }
    if (tree_[parent].kind == Kind::kClassDef) {
      return tree_[use].role == Role::kArgument && class_named(analysis_, use) != kNoNode;
    }
    if (tree_[parent].kind != Kind::kAttribute) {
      return is_annotation(analysis_, use) || is_only_inspected(analysis_, use);
    }
    if (!family(definition).methods.contains(tree_[parent].text)) {
      return true;
    }
    // `Base.method(self)`.
    const NodeId first = call_of(tree_, parent) != kNoNode ? tree_[parent].next_sibling : kNoNode;
    const Receiver receiver = first != kNoNode ? receiver_named(analysis_, first) : Receiver();
    return receiver.kind == Receives::kInstance &&
           &family(receiver.definition) == &family(definition);
  }

  AnalysisState& analysis_;
  const Tree& tree_;
  Families out_;
  std::vector<NodeId> definitions_;
  // Each class with what binds it: its definition, and the first parameter of its class methods.
  std::vector<std::pair<NodeId, NodeId>> classes_;
  // Some function that we do not follow may be handed any class.
  bool has_untracked_class_method_ = false;
};

}  // namespace

bool Family::is_plain() const {
  return !open && std::ranges::all_of(bases, [](const Symbol* base) {
    return any_has(base->entries, &Entry::plain_base);
  });
}

Families find_families(AnalysisState& analysis) { return FamilyFinder(analysis).find(); }

}  // namespace snipgate
