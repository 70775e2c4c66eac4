#include "analyzer/semantic/scope_events.h"

#include <algorithm>
#include <utility>

#include "analyzer/policy/dotted_path.h"
#include "base/contains.h"

namespace snipgate {
namespace {

class EventLister {
 public:
  using Type = ScopeEvent::Type;

  explicit EventLister(const Tree& tree) : tree_(tree) {
    out_.scope_of_node.resize(tree.size());
    out_.events.reserve(tree.size());
    out_.scopes.push_back({.node = tree.root()});
  }

  ScopeEvents list(const std::vector<Predefined>& predefined, std::span<const Cell> cells) && {
    for (const Predefined& global : predefined) {
      bind(global.kind, kNoNode, global.name);
    }
    if (cells.empty()) {
      visit(tree_.root());
    }
    for (const Cell& cell : cells) {
      out_.cell_begins.push_back(now());
      for (const std::string& name : cell.inputs) {
        input({name, contains(cell.functions, name) ? BindingKind::kFunction : BindingKind::kInput},
              predefined);
      }
      // As after `try`, nothing of a cell that failed is sure to have run.
      cell.completed ? all(cell.root) : block(cell.root, Role::kRoot);
    }
    return std::move(out_);
  }

 private:
  // In a snippet a predefined module wins over an input of its name, so here it may.
  void input(const Predefined& given, const std::vector<Predefined>& predefined) {
    const bool contested = std::ranges::any_of(predefined, [&given](const Predefined& global) {
      return global.kind == BindingKind::kModule && global.name == given.name;
    });
    contested ? mark(Type::kOpenBlock) : void();
    bind(given.kind, kNoNode, given.name);
    contested ? mark(Type::kCloseBlock) : void();
  }

  void visit(NodeId id) {
    out_.scope_of_node[id] = scope_;
    const Node& node = tree_[id];
    switch (node.kind) {
      case Kind::kName:
        return name(id);
      case Kind::kAssign:
      case Kind::kWithItem:
        each(id, Role::kValue);
        return each(id, Role::kTarget);
      case Kind::kAugAssign:
        return augmented_assignment(id);
      case Kind::kAnnAssign:
        return annotated_assignment(id);
      case Kind::kNamedExpr:
        return walrus(id);
      case Kind::kAlias:
        return alias(id);
      case Kind::kIdentifier:
        return named(tree_[node.parent].kind == Kind::kGlobal ? Type::kGlobal : Type::kNonlocal, id,
                     node.text);
      case Kind::kIf:
        return branches(id);
      case Kind::kFor:
      case Kind::kWhile:
        return loop(id);
      case Kind::kWith:
        return with(id);
      case Kind::kTry:
      case Kind::kTryStar:
        return try_statement(id);
      case Kind::kExceptHandler:
        return handler(id);
      case Kind::kMatchCase:
        return match_case(id);
      case Kind::kFunctionDef:
      case Kind::kLambda:
      case Kind::kClassDef:
      case Kind::kTypeAlias:
        return definition(id);
      case Kind::kListComp:
      case Kind::kSetComp:
      case Kind::kDictComp:
      case Kind::kGeneratorExp:
        return comprehension(id);
      default:
        return all(id);
    }
  }

  void all(NodeId id) { each(id, Role::kRoot); }

  void each(NodeId id, Role role) {
    for (const NodeId child : tree_.children(id, role)) {
      visit(child);
    }
  }

  void block(NodeId id, Role role) {
    mark(Type::kOpenBlock);
    each(id, role);
    mark(Type::kCloseBlock);
  }

  void lazily(NodeId id, Role role) {
    const bool was_lazy = std::exchange(lazy_, true);
    each(id, role);
    lazy_ = was_lazy;
  }

  void name(NodeId id) {
    const Node& node = tree_[id];
    if (node.context == Context::kLoad) {
      named(lazy_ ? Type::kLazyUse : Type::kUse, id, node.text);
    } else {
      bind(node.context == Context::kStore ? BindingKind::kTarget : BindingKind::kDelete, id,
           node.text);
    }
  }

  void augmented_assignment(NodeId id) {
    const NodeId target = tree_.child(id, Role::kTarget);
    if (tree_[target].kind == Kind::kName) {
      named(Type::kUse, target, tree_[target].text);
    }
    each(id, Role::kValue);
    visit(target);
  }

  void annotated_assignment(NodeId id) {
    const NodeId target = tree_.child(id, Role::kTarget);
    each(id, Role::kValue);
    if (tree_[target].kind != Kind::kName || tree_.child(id, Role::kValue) != kNoNode) {
      visit(target);
    } else if (tree_[target].span.begin == tree_[id].span.begin) {
      // `(x): int`, in brackets, leaves x a global.
      named(Type::kDeclare, target, tree_[target].text);
    }
    lazily(id, Role::kAnnotation);
  }

  void walrus(NodeId id) {
    each(id, Role::kValue);
    const ScopeId inner = scope_;
    while (out_.scopes[scope_].kind == ScopeKind::kComprehension ||
           out_.scopes[scope_].kind == ScopeKind::kGenerator) {
      scope_ = out_.scopes[scope_].parent;
    }
    const NodeId target = tree_.child(id, Role::kTarget);
    bind(BindingKind::kWalrus, target, tree_[target].text);
    scope_ = inner;
  }

  void alias(NodeId id) {
    const NodeId target = tree_.child(id, Role::kTarget);
    bind(BindingKind::kImport, id,
         target != kNoNode ? tree_[target].text : root_of(tree_[id].text));
  }

  void branches(NodeId id) {
    each(id, Role::kTest);
    mark(Type::kOpenBlock);
    each(id, Role::kBody);
    mark(Type::kElseBlock);
    each(id, Role::kElse);
    mark(Type::kCloseBlock);
  }

  void loop(NodeId id) {
    each(id, Role::kIter);
    const std::size_t opening = open_loop();
    each(id, Role::kTest);
    each(id, Role::kTarget);
    each(id, Role::kBody);
    close_loop(opening);
    block(id, Role::kElse);
  }

  // A context manager can swallow an exception, so nothing in here is sure to have run.
  void with(NodeId id) {
    mark(Type::kOpenBlock);
    all(id);
    mark(Type::kCloseBlock);
  }

  // Captures are bound once the whole pattern has matched, so it reads the earlier values.
  void match_case(NodeId id) {
    const auto begin = static_cast<std::ptrdiff_t>(now());
    mark(Type::kOpenBlock);
    each(id, Role::kPattern);
    std::stable_partition(out_.events.begin() + begin, out_.events.end(),
                          [](const ScopeEvent& event) { return event.type != Type::kBind; });
    each(id, Role::kTest);
    each(id, Role::kBody);
    mark(Type::kCloseBlock);
  }

  void try_statement(NodeId id) {
    block(id, Role::kBody);
    each(id, Role::kHandler);
    block(id, Role::kElse);
    each(id, Role::kFinally);
  }

  void handler(NodeId id) {
    each(id, Role::kTest);
    mark(Type::kOpenBlock);
    const NodeId target = tree_.child(id, Role::kTarget);
    if (target != kNoNode) {
      bind(BindingKind::kException, target, tree_[target].text);
    }
    each(id, Role::kBody);
    if (target != kNoNode) {
      bind(BindingKind::kDelete, target, tree_[target].text);
    }
    mark(Type::kCloseBlock);
  }

  void definition(NodeId id) {
    const Node& node = tree_[id];
    each(id, Role::kDecorator);
    for (const NodeId parameter : tree_.children(id, Role::kParameter)) {
      each(parameter, Role::kDefault);
    }
    each(id, Role::kTarget);
    const ScopeId outer = scope_;
    mark(Type::kOpenBlock);
    header(id);
    // Nothing can call a plain function before its name is bound; a decorator can. Up to Python
    // 3.13, its annotations have run by then.
    const bool bound_early =
        node.kind == Kind::kFunctionDef && tree_.child(id, Role::kDecorator) == kNoNode;
    if (bound_early) {
      mark(Type::kCloseBlock);
      const ScopeId inner = std::exchange(scope_, outer);
      bind(BindingKind::kDefinition, id, node.text);
      scope_ = inner;
      mark(Type::kOpenBlock);
    }
    body(id);
    mark(Type::kCloseBlock);
    scope_ = outer;
    if (!bound_early && (node.kind == Kind::kFunctionDef || node.kind == Kind::kClassDef)) {
      bind(BindingKind::kDefinition, id, node.text);
    }
  }

  void header(NodeId id) {
    if (tree_.child(id, Role::kTypeParam) != kNoNode) {
      enter(ScopeKind::kTypeParameters, id);
    }
    for (const NodeId parameter : tree_.children(id, Role::kTypeParam)) {
      bind(BindingKind::kParameter, parameter, tree_[parameter].text);
      lazily(parameter, Role::kRoot);
    }
    for (const NodeId parameter : tree_.children(id, Role::kParameter)) {
      lazily(parameter, Role::kAnnotation);
    }
    lazily(id, Role::kAnnotation);
    each(id, Role::kArgument);
  }

  void body(NodeId id) {
    const Node& node = tree_[id];
    if (node.kind == Kind::kTypeAlias) {
      return lazily(id, Role::kValue);
    }
    enter(node.kind == Kind::kClassDef ? ScopeKind::kClass : ScopeKind::kFunction, id);
    for (const NodeId parameter : tree_.children(id, Role::kParameter)) {
      bind(BindingKind::kParameter, parameter, tree_[parameter].text);
    }
    each(id, node.kind == Kind::kLambda ? Role::kValue : Role::kBody);
  }

  void comprehension(NodeId id) {
    const ScopeId outer = scope_;
    std::vector<std::size_t> openings;
    for (const NodeId generator : tree_.children(id, Role::kGenerator)) {
      // The first iterable is evaluated outside.
      each(generator, Role::kIter);
      if (openings.empty()) {
        enter(tree_[id].kind == Kind::kGeneratorExp ? ScopeKind::kGenerator
                                                    : ScopeKind::kComprehension,
              id);
      }
      openings.push_back(open_loop());
      each(generator, Role::kTarget);
      each(generator, Role::kTest);
    }
    each(id, Role::kElement);
    for (; !openings.empty(); openings.pop_back()) {
      close_loop(openings.back());
    }
    scope_ = outer;
  }

  void enter(ScopeKind kind, NodeId id) {
    out_.scopes.push_back({kind, scope_, id, now()});
    scope_ = static_cast<ScopeId>(out_.scopes.size() - 1);
  }

  std::size_t open_loop() {
    const std::size_t opening = now();
    mark(Type::kOpenLoop);
    mark(Type::kOpenBlock);
    return opening;
  }

  void close_loop(std::size_t opening) {
    mark(Type::kCloseBlock);
    out_.events[opening].end = now();
    mark(Type::kCloseLoop);
  }

  std::uint32_t now() const { return static_cast<std::uint32_t>(out_.events.size()); }

  void mark(Type type) { out_.events.push_back({.type = type}); }

  void named(Type type, NodeId id, std::string_view text) {
    if (id != kNoNode) {
      out_.scope_of_node[id] = scope_;
    }
    out_.events.push_back({.type = type, .scope = scope_, .node = id, .name = text});
  }

  void bind(BindingKind kind, NodeId id, std::string_view text) {
    named(Type::kBind, id, text);
    out_.events.back().binding = kind;
  }

  const Tree& tree_;
  ScopeEvents out_;
  ScopeId scope_ = kModuleScope;
  bool lazy_ = false;
};

}  // namespace

ScopeEvents list_scope_events(const Tree& tree, const std::vector<Predefined>& predefined,
                              std::span<const Cell> cells) {
  return EventLister(tree).list(predefined, cells);
}

}  // namespace snipgate
