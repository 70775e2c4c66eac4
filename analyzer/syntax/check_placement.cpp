#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "analyzer/syntax/checks.h"

namespace snipgate {
namespace {

class PlacementCheck {
 public:
  PlacementCheck(const Tree& tree, int python)
      : tree_(tree),
        python_(python),
        postpones_(postpones_annotations(tree, python)),
        stores_as_text_(imports_future_annotations(tree, python)) {}

  std::optional<SpanFinding> run() && {
    visit_children(tree_.root());
    return std::move(finding_);
  }

 private:
  enum class Type : std::uint8_t { kOther, kFunction, kAsyncFunction, kComprehension };

  // Where a statement stands within its function.
  struct Place {
    std::size_t blocks = 0;
    bool in_loop = false;
    bool in_star_handler = false;
    // An `except*` lies between the statement and its loop.
    bool loop_is_cut_off = false;
  };

  // A body that CPython compiles by itself.
  struct Unit {
    Type type = Type::kOther;
    Place place;
    bool yields = false;
    bool awaits = false;
    NodeId returned_value = kNoNode;
    NodeId inner_async_comprehension = kNoNode;
    // The first block that leaves no room for the one that wraps a generator's body.
    NodeId last_block = kNoNode;
  };

  void fail(NodeId id, const Wording& wording) { fail(make_finding(tree_[id].span, wording)); }
  void fail(std::optional<SpanFinding> finding) {
    if (!finding_ && is_compiled_) {
      finding_ = std::move(finding);
    }
  }
  // From 3.14, the symbol table has these rules, so they hold in code that is never compiled.
  void fail_even_uncompiled(NodeId id, const Wording& wording) {
    if (!finding_ && (is_compiled_ || python_ >= 14)) {
      finding_ = make_finding(tree_[id].span, wording);
    }
  }

  void visit_children(NodeId id, Role role = Role::kRoot) {
    for (const NodeId child : tree_.children(id, role)) {
      visit(child);
    }
  }

  void visit(NodeId id) {
    const Node& node = tree_[id];
    if (node.role != Role::kAnnotation && !is_in_type_scope(node)) {
      visit_here(id);
      return;
    }
    const bool was_compiled = std::exchange(is_compiled_, is_compiled_ && !is_unevaluated(node));
    if (postpones_ || is_in_type_scope(node)) {
      const Unit outer = std::exchange(unit_, {});
      visit_here(id);
      unit_ = outer;
    } else {
      visit_here(id);
    }
    is_compiled_ = was_compiled;
  }

  // A type parameter, the value of an alias, or a base or an annotation of a generic definition.
  bool is_in_type_scope(const Node& node) const {
    const Node& parent = tree_[node.parent];
    if (node.role == Role::kTypeParam || parent.kind == Kind::kTypeAlias) {
      return true;
    }
    if (node.role == Role::kAnnotation) {
      return is_generic_ && parent.kind != Kind::kAnnAssign;
    }
    return is_generic_ && node.role == Role::kArgument && parent.kind == Kind::kClassDef;
  }

  bool is_unevaluated(const Node& node) const {
    const Node& parent = tree_[node.parent];
    if (node.role != Role::kAnnotation || parent.kind == Kind::kTypeParam) {
      return false;
    }
    if (stores_as_text_ || parent.kind != Kind::kAnnAssign) {
      return stores_as_text_;
    }
    const Node& target = tree_[parent.first_child];
    const bool is_plain = target.kind == Kind::kName && target.span.begin == parent.span.begin;
    return in_function() || (python_ >= 14 && !is_plain);
  }

  void visit_here(NodeId id) {
    switch (tree_[id].kind) {
      case Kind::kFunctionDef:
      case Kind::kLambda:
      case Kind::kClassDef:
        definition(id);
        break;
      case Kind::kListComp:
      case Kind::kSetComp:
      case Kind::kDictComp:
      case Kind::kGeneratorExp:
        comprehension(id);
        break;
      case Kind::kFor:
      case Kind::kWhile:
        loop(id);
        break;
      case Kind::kWith:
        with_statement(id);
        break;
      case Kind::kTry:
      case Kind::kTryStar:
        try_statement(id);
        break;
      default:
        check_node(id);
        visit_children(id);
    }
  }

  void check_node(NodeId id) {
    const Node& node = tree_[id];
    switch (node.kind) {
      case Kind::kName:
        if (node.context != Context::kLoad) {
          check_bound_name(id, node.text);
        }
        break;
      case Kind::kAttribute:
        if (python_ >= 14
                ? node.context != Context::kLoad
                : node.context == Context::kStore && tree_[node.parent].kind != Kind::kAugAssign) {
          check_bound_name(id, node.text);
        }
        break;
      case Kind::kImport:
      case Kind::kImportFrom:
        if (node.is_lazy) {
          check_lazy_import(id);
        }
        break;
      case Kind::kAlias:
        if (node.first_child == kNoNode) {
          check_bound_name(id, node.text.substr(0, node.text.find('.')));
        }
        break;
      case Kind::kKeyword:
      case Kind::kMatchKeyword:
      case Kind::kParameter:
      case Kind::kTypeParam:
        check_bound_name(id, node.text);
        break;
      case Kind::kAnnAssign:
        if (tree_[node.first_child].kind == Kind::kSubscript &&
            tree_.child(id, Role::kValue) == kNoNode) {
          check_annotated_index(tree_.child(node.first_child, Role::kIndex));
        }
        break;
      case Kind::kCall:
        check_keywords(id);
        break;
      case Kind::kStarred:
        check_starred(id);
        break;
      case Kind::kTuple:
      case Kind::kList:
        if (node.context == Context::kStore) {
          check_unpacking(id);
        }
        break;
      case Kind::kReturn:
      case Kind::kBreak:
      case Kind::kContinue:
        check_jump(id);
        break;
      case Kind::kYield:
      case Kind::kYieldFrom:
        check_yield(id);
        break;
      case Kind::kAwait:
        unit_.awaits = true;
        if (unit_.type != Type::kComprehension) {
          require_async_function(id);
        }
        break;
      case Kind::kMatchCase:
        fail(check_patterns(tree_, id));
        break;
      default:
        break;
    }
  }

  void check_bound_name(NodeId id, std::string_view name) {
    if (name == "__debug__") {
      fail_even_uncompiled(
          id, {"`__debug__` is a constant, and cannot be bound or deleted.", "Use another name."});
    }
  }

  void check_lazy_import(NodeId id) {
    for (NodeId outer = tree_[id].parent; outer != kNoNode; outer = tree_[outer].parent) {
      const Kind kind = tree_[outer].kind;
      if (kind == Kind::kFunctionDef || kind == Kind::kClassDef || kind == Kind::kTry ||
          kind == Kind::kTryStar) {
        fail(id,
             {"A `lazy` import cannot stand in a function, a class or a `try`.", "Remove `lazy`."});
      }
    }
    if (tree_[id].text == "__future__" || tree_[tree_[id].first_child].text == "*") {
      fail(id, {"`import *` and `from __future__` cannot be lazy.", "Remove `lazy`."});
    }
  }

  void check_keywords(NodeId owner) {
    keywords_.clear();
    for (const NodeId id : tree_.children(owner, Role::kArgument)) {
      if (tree_[id].kind == Kind::kKeyword) {
        keywords_.emplace_back(tree_[id].text, tree_[id].span);
      }
    }
    std::sort(keywords_.begin(), keywords_.end());
    // CPython reports the repeat of the earliest keyword that has one.
    std::optional<std::size_t> first;
    for (std::size_t i = 0; i + 1 < keywords_.size(); ++i) {
      if (keywords_[i].first == keywords_[i + 1].first &&
          (!first || keywords_[i].second < keywords_[*first].second)) {
        first = i;
      }
    }
    if (first) {
      fail(make_finding(keywords_[*first + 1].second,
                        {"This keyword argument is given twice.", "Remove one of the two."}));
    }
  }

  void check_starred(NodeId id) {
    const Node& node = tree_[id];
    const Kind parent = tree_[node.parent].kind;
    // Lowering has already limited stars among parameters and elements to where they are legal.
    if (node.role != Role::kArgument && node.role != Role::kElement && parent != Kind::kParameter &&
        parent != Kind::kTypeParam) {
      fail(id, {"A starred value can stand only in a list, a tuple, a set or a call.",
                "Remove the `*`, or add a comma to make a tuple."});
    }
  }

  // Without a value, CPython evaluates the parts of the index one by one, not as a tuple.
  void check_annotated_index(NodeId id) {
    if (tree_[id].kind == Kind::kStarred) {
      fail(id, {"An annotated subscript without a value cannot unpack.", "Remove the annotation."});
    } else if (tree_[id].kind == Kind::kTuple) {
      for (const NodeId element : tree_.children(id)) {
        check_annotated_index(element);
      }
    }
  }

  void check_unpacking(NodeId id) {
    constexpr std::size_t kMaxBeforeStar = 255;
    std::size_t before = 0;
    bool after_star = false;
    for (const NodeId element : tree_.children(id)) {
      if (tree_[element].kind != Kind::kStarred) {
        ++before;
      } else if (std::exchange(after_star, true)) {
        fail(id, {"An assignment can have only one starred target.", "Keep one `*`."});
      } else if (before > kMaxBeforeStar) {
        fail(id, {"Too many targets stand before the starred one.", "Use slices instead."});
      }
    }
  }

  bool in_function() const {
    return unit_.type == Type::kFunction || unit_.type == Type::kAsyncFunction;
  }

  void check_jump(NodeId id) {
    const bool returns = tree_[id].kind == Kind::kReturn;
    if (returns && !in_function()) {
      fail(id, {"`return` stands outside a function.",
                "Assign the result to a variable, or move the code into a function."});
    } else if (returns ? unit_.place.in_star_handler : unit_.place.loop_is_cut_off) {
      fail(id, {"`return`, `break` and `continue` cannot leave an `except*` block.",
                "Set a flag, and act on it after the `try`."});
    } else if (!returns && !unit_.place.in_loop) {
      fail(id, {"`break` and `continue` must stand in a loop.", "Move it into one, or use `if`."});
    }
    if (tree_[id].first_child != kNoNode && unit_.returned_value == kNoNode) {
      unit_.returned_value = id;
    }
  }

  void check_yield(NodeId id) {
    unit_.yields = true;
    if (!in_function()) {
      fail(id, {"`yield` stands outside a function.", "Move it into one, or build a list."});
    } else if (tree_[id].kind == Kind::kYieldFrom && unit_.type == Type::kAsyncFunction) {
      fail(id, {"`yield from` cannot stand in an async function.", "Yield in a loop."});
    }
  }

  void require_async_function(NodeId id) {
    if (unit_.type != Type::kAsyncFunction) {
      fail_even_uncompiled(
          id, {"`await`, `async for` and `async with` must stand in an async function.",
               "Use the plain form, or move the code into an `async def`."});
    }
  }

  void definition(NodeId id) {
    const Node& node = tree_[id];
    const Role body = node.kind == Kind::kLambda ? Role::kValue : Role::kBody;
    check_bound_name(id, node.text);
    check_keywords(id);
    const bool was_generic =
        std::exchange(is_generic_, tree_.child(id, Role::kTypeParam) != kNoNode);
    for (const NodeId child : tree_.children(id)) {
      if (tree_[child].role != body) {
        visit(child);
      }
    }
    is_generic_ = was_generic;
    const Type type = node.kind == Kind::kClassDef ? Type::kOther
                      : node.is_async              ? Type::kAsyncFunction
                                                   : Type::kFunction;
    const Unit outer = std::exchange(unit_, {.type = type});
    visit_children(id, body);
    if (node.is_async && unit_.yields && unit_.returned_value != kNoNode) {
      fail(unit_.returned_value,
           {"An async generator cannot return a value.", "Use a bare `return`."});
    }
    if (python_ >= 13 && (node.is_async || unit_.yields) && unit_.last_block != kNoNode) {
      fail(unit_.last_block, kTooManyBlocks);
    }
    unit_ = outer;
  }

  void comprehension(NodeId id) {
    const NodeId first = tree_.child(id, Role::kGenerator);
    visit_children(first, Role::kIter);
    const Unit outer = std::exchange(unit_, {.type = Type::kComprehension});
    const bool is_generator = tree_[id].kind == Kind::kGeneratorExp;
    if (python_ >= 12 && !is_generator) {  // inlined
      unit_.place = outer.place;
    }
    for (const NodeId clause : tree_.children(id, Role::kGenerator)) {
      if (tree_[clause].is_async) {
        unit_.awaits = true;
        open_block(id);
      }
      for (const NodeId part : tree_.children(clause)) {
        if (clause != first || tree_[part].role != Role::kIter) {
          visit(part);
        }
      }
    }
    visit_children(id, Role::kElement);
    const Unit inner = std::exchange(unit_, outer);
    if (python_ >= 13 && inner.last_block != kNoNode) {
      fail(id, kTooManyBlocks);
    }
    const bool holds_async = inner.inner_async_comprehension != kNoNode;
    if (python_ < 11 && holds_async && !inner.awaits) {
      fail(newer_syntax(tree_[inner.inner_async_comprehension].span,
                        {"An async comprehension inside a plain one", 11, "Use a loop."}, python_));
    }
    if ((inner.awaits || holds_async) && !is_generator) {
      if (unit_.type == Type::kComprehension) {
        unit_.inner_async_comprehension = id;
      } else {
        require_async_function(id);
      }
    }
  }

  void open_block(NodeId id) {
    const std::size_t limit = python_ >= 13 ? 21 : 20;
    if (++unit_.place.blocks > limit) {
      fail(id, kTooManyBlocks);
    } else if (unit_.place.blocks == limit && unit_.last_block == kNoNode) {
      unit_.last_block = id;
    }
  }

  void loop(NodeId id) {
    if (tree_[id].is_async) {
      require_async_function(id);
    }
    const Place outer = unit_.place;
    open_block(id);
    unit_.place.in_loop = true;
    unit_.place.loop_is_cut_off = false;
    for (const NodeId child : tree_.children(id)) {
      if (tree_[child].role == Role::kElse) {
        unit_.place = outer;
      }
      visit(child);
    }
    unit_.place = outer;
  }

  void with_statement(NodeId id) {
    if (tree_[id].is_async) {
      require_async_function(id);
    }
    const Place outer = unit_.place;
    for (const NodeId child : tree_.children(id)) {
      visit(child);
      if (tree_[child].role == Role::kItem) {
        open_block(id);
      }
    }
    unit_.place = outer;
  }

  void try_statement(NodeId id) {
    const Place outer = unit_.place;
    if (tree_.child(id, Role::kFinally) != kNoNode) {
      open_block(id);
    }
    const Place guarded = unit_.place;
    if (tree_.child(id, Role::kHandler) != kNoNode) {
      open_block(id);
    }
    visit_children(id, Role::kBody);
    const Place handling = unit_.place;
    for (const NodeId handler : tree_.children(id, Role::kHandler)) {
      const NodeId next = tree_[handler].next_sibling;
      if (tree_.child(handler, Role::kTest) == kNoNode && next != kNoNode &&
          tree_[next].role == Role::kHandler) {
        fail(handler, {"A bare `except:` must be the last handler.", "Move it after the others."});
      }
      open_block(handler);
      if (tree_[id].kind == Kind::kTryStar) {
        unit_.place.in_star_handler = true;
        unit_.place.loop_is_cut_off = true;
      }
      visit_children(handler);
      unit_.place = handling;
    }
    unit_.place = guarded;
    visit_children(id, Role::kElse);
    visit_children(id, Role::kFinally);
    unit_.place = outer;
  }

  static constexpr Wording kTooManyBlocks{
      "Loops, `try` and `with` are nested more deeply than Python compiles.",
      "Move the inner blocks into a function."};

  const Tree& tree_;
  int python_;
  bool postpones_;
  bool stores_as_text_;
  // False in an annotation for which CPython generates no code, and so finds few errors.
  bool is_compiled_ = true;
  // Whether the definition whose header is being visited has type parameters.
  bool is_generic_ = false;
  Unit unit_;
  std::vector<std::pair<std::string_view, Span>> keywords_;
  std::optional<SpanFinding> finding_;
};

}  // namespace

std::optional<SpanFinding> check_placement(const Tree& tree, int python) {
  return PlacementCheck(tree, python).run();
}

}  // namespace snipgate
