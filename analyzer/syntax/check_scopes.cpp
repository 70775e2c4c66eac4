#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "analyzer/syntax/checks.h"

namespace snipgate {
namespace {

class ScopeCheck {
 public:
  ScopeCheck(const Tree& tree, int python)
      : tree_(tree), python_(python), postpones_(postpones_annotations(tree, python)) {
    for (NodeId id = 0; id < tree.size() && !tracks_names_; ++id) {
      const Kind kind = tree[id].kind;
      tracks_names_ = kind == Kind::kGlobal || kind == Kind::kNonlocal || kind == Kind::kNamedExpr;
    }
  }

  std::optional<SpanFinding> run() && {
    enter(Type::kModule);
    visit_children(tree_.root());
    for (const Scope& scope : scopes_) {
      for (const auto& [name, span] : scope.declarations) {
        resolve(scope, name, span);
      }
    }
    return std::move(finding_);
  }

 private:
  enum class Type : std::uint8_t {
    kModule,
    kClass,
    kFunction,
    kComprehension,
    kAnnotation,
    kTypeParameters,  // also a bound, a default, or the value of an alias
  };

  // What a scope has done with a name.
  enum Use : std::uint16_t {
    kRead = 1,
    kAssigned = 2,
    kImported = 4,
    kIsParameter = 8,
    kIsTypeParameter = 16,
    kDeclaredGlobal = 32,
    kDeclaredNonlocal = 64,
    kIterated = 128,
    kEscapes = 256,  // a `:=` in a comprehension binds it further out
  };

  struct Scope {
    Type type = Type::kModule;
    Scope* parent = nullptr;
    // The name of the class whose private names are mangled here.
    std::string_view owner;
    bool in_iterable = false;
    bool in_loop_target = false;
    std::unordered_map<std::string_view, unsigned> names;
    std::vector<std::pair<std::string_view, Span>> declarations;

    unsigned uses(std::string_view name) const {
      const auto found = names.find(name);
      return found == names.end() ? 0 : found->second;
    }
  };

  void fail(NodeId id, const Wording& wording) { fail(make_finding(tree_[id].span, wording)); }
  void fail(SpanFinding finding) {
    if (!finding_) {
      finding_ = std::move(finding);
    }
  }

  void enter(Type type) {
    Scope& scope = scopes_.emplace_back();
    scope.type = type;
    scope.parent = scope_;
    if (scope_ != nullptr) {
      scope.owner = scope_->owner;
      scope.in_iterable = scope_->in_iterable;
    }
    scope_ = &scope;
  }
  void leave() { scope_ = scope_->parent; }

  // A private name stands for `_Class__name`. The class's name is cut, so that a long one cannot
  // multiply the memory used.
  std::string_view mangle(std::string_view name) {
    constexpr std::size_t kLongestOwner = 256;
    const std::string_view owner = scope_->owner;
    if (owner.empty() || !name.starts_with("__") || name.ends_with("__")) {
      return name;
    }
    return mangled_.emplace_back("_").append(owner.substr(0, kLongestOwner)).append(name);
  }

  void note(NodeId id, std::string_view name, unsigned use) {
    if (!tracks_names_ && (use & (kIsParameter | kIsTypeParameter)) == 0) {
      return;
    }
    unsigned& uses = scope_->names[mangle(name)];
    if ((uses & use & (kIsParameter | kIsTypeParameter)) != 0) {
      fail(id, {"This parameter's name is already taken by another.", "Rename one of them."});
    }
    if (scope_->in_loop_target) {
      if ((uses & kEscapes) != 0) {
        fail(id, kReboundLoopVariable);
      }
      use |= kIterated;
    }
    uses |= use;
  }

  void visit_children(NodeId id, Role role = Role::kRoot) {
    for (const NodeId child : tree_.children(id, role)) {
      visit(child);
    }
  }

  void visit(NodeId id) {
    const Node& node = tree_[id];
    switch (node.kind) {
      case Kind::kName:
        note(id, node.text, node.context == Context::kLoad ? kRead : kAssigned);
        break;
      case Kind::kFunctionDef:
      case Kind::kLambda:
        function(id);
        break;
      case Kind::kClassDef:
        class_definition(id);
        break;
      case Kind::kTypeAlias:
        type_alias(id);
        break;
      case Kind::kListComp:
      case Kind::kSetComp:
      case Kind::kDictComp:
      case Kind::kGeneratorExp:
        comprehension(id);
        break;
      case Kind::kGlobal:
      case Kind::kNonlocal:
        declare(id);
        break;
      case Kind::kAnnAssign:
        annotated_assignment(id);
        break;
      case Kind::kTry:
      case Kind::kTryStar:
        try_statement(id);
        break;
      case Kind::kAlias:
        alias(id);
        break;
      case Kind::kNamedExpr:
        refuse_in_annotation(id);
        walrus(id);
        break;
      case Kind::kYield:
      case Kind::kYieldFrom:
        if (scope_->type == Type::kComprehension) {
          fail(id, {"`yield` cannot stand in a comprehension.", "Use a `for` loop."});
        }
        [[fallthrough]];
      case Kind::kAwait:
        refuse_in_annotation(id);
        [[fallthrough]];
      default:
        visit_children(id);
    }
  }

  void refuse_in_annotation(NodeId id) {
    if (scope_->type == Type::kAnnotation || scope_->type == Type::kTypeParameters) {
      fail(id, kEffectInAnnotation);
    }
  }

  void annotation(NodeId owner) {
    for (const NodeId id : tree_.children(owner, Role::kAnnotation)) {
      if (postpones_) {
        visit_in(Type::kAnnotation, id);
      } else {
        visit(id);
      }
    }
  }

  void visit_in(Type type, NodeId id) {
    enter(type);
    visit(id);
    leave();
  }

  // Gives whether there are any, and so whether it has entered their scope.
  bool enter_type_parameters(NodeId owner) {
    if (tree_.child(owner, Role::kTypeParam) == kNoNode) {
      return false;
    }
    enter(Type::kTypeParameters);
    bool after_default = false;
    for (const NodeId id : tree_.children(owner, Role::kTypeParam)) {
      note(id, tree_[id].text, kIsTypeParameter);
      for (const NodeId part : tree_.children(id)) {
        visit_in(Type::kTypeParameters, part);
      }
      const bool has_default = tree_.child(id, Role::kDefault) != kNoNode;
      if (after_default && !has_default) {
        fail(id, {"A type parameter without a default follows one with a default.",
                  "Move it forward, or give it a default."});
      }
      after_default = has_default;
    }
    return true;
  }

  void require_nesting_in_type_scope(NodeId id) {
    const Scope* outer = scope_;
    while (outer->type == Type::kTypeParameters) {
      outer = outer->parent;
    }
    if (python_ < 13 && outer != scope_ && outer->type == Type::kClass) {
      fail(newer_syntax(tree_[id].span,
                        {"A lambda or comprehension in a generic definition inside a class", 13,
                         "Compute it before the class."},
                        python_));
    }
  }

  void function(NodeId id) {
    if (tree_[id].kind == Kind::kFunctionDef) {
      note(id, tree_[id].text, kAssigned);
    } else {
      require_nesting_in_type_scope(id);
    }
    for (const NodeId parameter : tree_.children(id, Role::kParameter)) {
      visit_children(parameter, Role::kDefault);
    }
    visit_children(id, Role::kDecorator);
    const bool is_generic = enter_type_parameters(id);
    for (const NodeId parameter : tree_.children(id, Role::kParameter)) {
      annotation(parameter);
    }
    annotation(id);
    enter(Type::kFunction);
    for (const NodeId parameter : tree_.children(id, Role::kParameter)) {
      note(parameter, tree_[parameter].text, kIsParameter);
    }
    visit_children(id, tree_[id].kind == Kind::kLambda ? Role::kValue : Role::kBody);
    leave();
    if (is_generic) {
      leave();
    }
  }

  void class_definition(NodeId id) {
    const std::string_view name = tree_[id].text;
    note(id, name, kAssigned);
    visit_children(id, Role::kDecorator);
    const bool is_generic = enter_type_parameters(id);
    visit_children(id, Role::kArgument);
    enter(Type::kClass);
    scope_->owner = name.substr(std::min(name.find_first_not_of('_'), name.size()));
    visit_children(id, Role::kBody);
    leave();
    if (is_generic) {
      leave();
    }
  }

  void type_alias(NodeId id) {
    visit_children(id, Role::kTarget);
    const bool is_generic = enter_type_parameters(id);
    visit_in(Type::kTypeParameters, tree_.child(id, Role::kValue));
    if (is_generic) {
      leave();
    }
  }

  void comprehension(NodeId id) {
    require_nesting_in_type_scope(id);
    const NodeId first = tree_.child(id, Role::kGenerator);
    iterable(first);
    enter(Type::kComprehension);
    for (const NodeId clause : tree_.children(id, Role::kGenerator)) {
      scope_->in_loop_target = true;
      visit_children(clause, Role::kTarget);
      scope_->in_loop_target = false;
      if (clause != first) {
        iterable(clause);
      }
      visit_children(clause, Role::kTest);
    }
    visit_children(id, Role::kElement);
    leave();
  }

  void iterable(NodeId clause) {
    const bool was_in_iterable = std::exchange(scope_->in_iterable, true);
    visit_children(clause, Role::kIter);
    scope_->in_iterable = was_in_iterable;
  }

  void walrus(NodeId id) {
    if (scope_->in_iterable) {
      fail(id, {"`:=` cannot stand in what a comprehension loops over.",
                "Assign the value before the comprehension."});
    }
    if (scope_->type == Type::kComprehension) {
      bind_outside_comprehension(tree_.child(id, Role::kTarget));
    }
    visit_children(id, Role::kValue);
    visit_children(id, Role::kTarget);
  }

  void bind_outside_comprehension(NodeId target) {
    const std::string_view name = mangle(tree_[target].text);
    Scope* outer = scope_;
    for (; outer->type == Type::kComprehension || outer->type == Type::kAnnotation;
         outer = outer->parent) {
      // Before 3.13, CPython does not mangle the name for this look-up.
      const unsigned uses = outer->uses(python_ < 13 ? tree_[target].text : name);
      if ((uses & kIterated) != 0 && (python_ < 12 || (uses & kAssigned) != 0)) {
        fail(target, kReboundLoopVariable);
      }
    }
    if (outer->type == Type::kClass) {
      fail(target, {"In a class body, a comprehension cannot use `:=`.", "Use a `for` loop."});
    } else if (outer->type == Type::kTypeParameters) {
      fail(target, kEffectInAnnotation);
    }
    outer->names[name] |= outer->type == Type::kModule ? kDeclaredGlobal : kAssigned;
    scope_->names[name] |= kEscapes;
  }

  // The order decides whether a use comes before a declaration.
  void try_statement(NodeId id) {
    visit_children(id, Role::kBody);
    visit_children(id, python_ < 13 ? Role::kElse : Role::kHandler);
    visit_children(id, python_ < 13 ? Role::kHandler : Role::kElse);
    visit_children(id, Role::kFinally);
  }

  void alias(NodeId id) {
    const Node& node = tree_[id];
    if (node.text == "*" && scope_->type != Type::kModule) {
      fail(id, {"`import *` is allowed only at the top level.", "Import the names that you use."});
    }
    note(id,
         node.first_child == kNoNode ? node.text.substr(0, node.text.find('.'))
                                     : tree_[node.first_child].text,
         kImported);
  }

  void annotated_assignment(NodeId id) {
    const NodeId target = tree_.child(id, Role::kTarget);
    const bool is_name = tree_[target].kind == Kind::kName;
    // In brackets, a name is annotated without being declared.
    const bool declares = is_name && tree_[target].span.begin == tree_[id].span.begin;
    if (declares && scope_->type != Type::kModule &&
        (scope_->uses(mangle(tree_[target].text)) & (kDeclaredGlobal | kDeclaredNonlocal)) != 0) {
      fail(id, {"A `global` or `nonlocal` name cannot be annotated.", "Remove the annotation."});
    }
    if (!is_name || declares || tree_.child(id, Role::kValue) != kNoNode) {
      visit(target);
    }
    annotation(id);
    visit_children(id, Role::kValue);
  }

  void declare(NodeId id) {
    for (const NodeId item : tree_.children(id)) {
      const std::string_view name = mangle(tree_[item].text);
      unsigned& uses = scope_->names[name];
      if ((uses & kIsParameter) != 0) {
        fail(id,
             {"A parameter cannot be declared `global` or `nonlocal`.", "Rename the parameter."});
      } else if ((uses & (kRead | kAssigned)) != 0) {
        fail(id, {"A name is used or assigned before this declaration.",
                  "Put `global` and `nonlocal` first in the function."});
      }
      uses |= tree_[id].kind == Kind::kGlobal ? kDeclaredGlobal : kDeclaredNonlocal;
      scope_->declarations.emplace_back(name, tree_[id].span);
    }
  }

  void resolve(const Scope& scope, std::string_view name, Span span) {
    const unsigned uses = scope.uses(name);
    if ((uses & kDeclaredNonlocal) == 0) {
      return;
    }
    if ((uses & kDeclaredGlobal) != 0) {
      fail(make_finding(span, {"A name is declared both `global` and `nonlocal`.", "Keep one."}));
    } else if (!has_outer_variable(scope, name)) {
      fail(make_finding(span, {"`nonlocal` needs a variable of an enclosing function.",
                               "Assign it in that function; for a top-level name, use `global`."}));
    }
  }

  bool has_outer_variable(const Scope& scope, std::string_view name) const {
    for (const Scope* outer = scope.parent; outer != nullptr && outer->type != Type::kModule;
         outer = outer->parent) {
      const unsigned uses = outer->uses(name);
      if (outer->type == Type::kClass) {
        if (name == "__class__" || (python_ >= 12 && name == "__classdict__")) {
          return true;
        }
      } else if ((uses & (kDeclaredGlobal | kIsTypeParameter)) != 0) {
        return false;
      } else if ((uses & (kAssigned | kImported | kIsParameter | kDeclaredNonlocal)) != 0) {
        return true;
      }
    }
    return false;
  }

  static constexpr Wording kReboundLoopVariable{
      "`:=` cannot assign to a comprehension's loop variable.", "Use another name."};
  static constexpr Wording kEffectInAnnotation{
      "`yield`, `await` and `:=` cannot stand in an annotation, an alias or a generic's header.",
      "Compute the value in a statement of its own."};

  const Tree& tree_;
  int python_;
  bool postpones_;
  // Without a declaration or a `:=`, only parameters can clash, which spares hashing every name.
  bool tracks_names_ = false;
  std::deque<Scope> scopes_;
  Scope* scope_ = nullptr;
  std::deque<std::string> mangled_;
  std::optional<SpanFinding> finding_;
};

}  // namespace

std::optional<SpanFinding> check_scopes(const Tree& tree, int python) {
  return ScopeCheck(tree, python).run();
}

}  // namespace snipgate
