#include "analyzer/semantic/literal_tally.h"

#include <algorithm>
#include <cstdint>
#include <unordered_set>

namespace snipgate {
namespace {

constexpr std::size_t kMostCounted = 1'000'000'000;
constexpr std::size_t kDeepestCount = 600;
// A variable with more assignments is measured once, by the largest of them all.
constexpr std::size_t kBusyVariable = 16;

LiteralCount larger(LiteralCount left, LiteralCount right) {
  return {std::max(left.numbers, right.numbers), std::max(left.texts, right.texts)};
}

}  // namespace

LiteralCount operator+(LiteralCount left, LiteralCount right) {
  return {std::min(kMostCounted, left.numbers + right.numbers),
          std::min(kMostCounted, left.texts + right.texts)};
}

LiteralCount LiteralTally::constant(NodeId id) {
  const Node& node = tree_[id];
  switch (node.kind) {
    case Kind::kInteger:
    case Kind::kFloat:
    case Kind::kImaginary:
      return {.numbers = 1};
    case Kind::kString:
    case Kind::kBytes:
      return {.texts = 1};
    case Kind::kKeyword:
    case Kind::kFormattedValue:
    case Kind::kUnaryOp:
      return constant(node.first_child);
    case Kind::kBinOp:
    case Kind::kJoinedStr:
      for (const NodeId part : tree_.children(id)) {
        if (part != node.first_child && (!analysis_.budget.spend() || total(constant(part)) == 0)) {
          return {};
        }
      }
      return node.first_child != kNoNode ? constant(node.first_child) : LiteralCount();
    case Kind::kCall:
      return constant_call(id);
    default:
      return {};
  }
}

LiteralCount LiteralTally::constants(const std::vector<NodeId>& nodes) {
  LiteralCount count;
  for (const NodeId node : nodes) {
    count = node == kNoNode ? count : count + constant(node);
  }
  return count;
}

// `date(2031, 1, 31)` and `"a".upper()` are one value, and `Row("a", 1.5)` two. `np.zeros(3)` is
// none.
LiteralCount LiteralTally::constant_call(NodeId id) {
  LiteralCount first;
  LiteralCount all;
  for (const NodeId argument : tree_.children(id, Role::kArgument)) {
    const LiteralCount count = analysis_.budget.spend() ? constant(argument) : LiteralCount();
    if (total(count) == 0) {
      return {};
    }
    first = total(first) == 0 ? count : first;
    all = all + count;
  }
  const NodeId function = tree_[id].first_child;
  if (analysis_.symbols.meaning(function).symbols.empty()) {
    if (tree_[function].kind == Kind::kAttribute) {
      return held_.contains(id) && total(held_[id]) > 0 ? LiteralCount()
                                                        : constant(tree_[function].first_child);
    }
    return tree_[function].kind == Kind::kName ? all : LiteralCount();
  }
  const bool builds = analysis_.symbols.is_surely(function, [](const Symbol& symbol) {
    return any_has(symbol.entries, &Entry::converts) ||
           (symbol.kind == SymbolKind::kClass && !any_has(symbol.entries, &Entry::collects) &&
            returns_of(symbol.entries) != Returns::kNumbers);
  });
  return builds ? first : LiteralCount();
}

LiteralCount LiteralTally::own(NodeId display) {
  LiteralCount count;
  for (const NodeId element : tree_.children(display)) {
    const bool pair = tree_[element].kind == Kind::kPair;
    count = count + constant(pair ? tree_.child(element, Role::kValue) : element);
  }
  return count;
}

LiteralCount LiteralTally::held(NodeId id) {
  if (const auto found = held_.find(id); found != held_.end()) {
    return found->second;
  }
  if (depth_ == kDeepestCount) {
    analysis_.budget.exhaust();
    return {};
  }
  // A cycle adds nothing.
  held_[id] = {};
  ++depth_;
  const LiteralCount count = compute_held(id);
  --depth_;
  return hold(id, count);
}

LiteralCount LiteralTally::compute_held(NodeId id) {
  const Node& node = tree_[id];
  switch (node.kind) {
    case Kind::kName:
      return through_variable(id, &LiteralTally::held);
    case Kind::kStarred:
    case Kind::kDoubleStarred:
      return held(node.first_child);
    case Kind::kNamedExpr:
      return held(tree_.child(id, Role::kValue));
    case Kind::kIfExp:
      return larger(held(node.first_child), held(tree_.child(id, Role::kElse)));
    case Kind::kSubscript: {
      const Node& index = tree_[tree_.child(id, Role::kIndex)];
      const bool whole =
          index.kind == Kind::kSlice &&
          (index.first_child == kNoNode || tree_[index.first_child].role == Role::kStep);
      return whole ? held(node.first_child) : LiteralCount();
    }
    case Kind::kCall: {
      const NodeId argument = tree_[node.first_child].next_sibling;
      const bool copies = analysis_.symbols.is_surely(node.first_child, [](const Symbol& symbol) {
        return symbol.builtin && returns_of(symbol.entries) == Returns::kContainer;
      });
      return copies && argument != kNoNode ? held(argument) : LiteralCount();
    }
    case Kind::kBinOp: {
      const NodeId right = tree_.child(id, Role::kRight);
      if (node.op == Op::kMultiply) {
        return repeated(node.first_child, right) + repeated(right, node.first_child);
      }
      const bool joins = node.op == Op::kAdd || node.op == Op::kBitOr;
      return joins ? held(node.first_child) + held(right) : LiteralCount();
    }
    default:
      return is_sequence(node.kind) || node.kind == Kind::kDict ? held_in_display(id)
                                                                : LiteralCount();
  }
}

// Rows inside a list make one table. The values of a dict are columns, each on its own.
LiteralCount LiteralTally::held_in_display(NodeId id) {
  LiteralCount count = own(id);
  std::unordered_set<VariableId> named;
  for (const NodeId element : tree_.children(id)) {
    if (tree_[element].kind != Kind::kName) {
      count = count + held(element);
    } else if (named.insert(analysis_.scopes.reference(element).variable).second) {
      count = count + through_variable(element, &LiteralTally::constant);
    }
  }
  return count;
}

LiteralCount LiteralTally::through_variable(NodeId name, Measure measure) {
  Reference reference = analysis_.scopes.reference(name);
  const bool busy = analysis_.scopes.count_bindings(reference) > kBusyVariable;
  if (busy) {
    // As a constant among others it is one literal at most, and not worth the walk.
    if (measure == &LiteralTally::constant) {
      return {};
    }
    const auto [slot, added] = held_by_busy_variable_.try_emplace(reference.variable);
    if (!added) {
      return slot->second;
    }
    reference = analysis_.scopes.lookup(name, tree_[name].text);
  }
  LiteralCount most;
  analysis_.scopes.for_each_binding(reference, [&](BindingId id) {
    const NodeId value = assigned_value(tree_, analysis_.scopes.bindings()[id]);
    most = value == kNoNode ? most : larger(most, (this->*measure)(value));
  });
  return busy ? held_by_busy_variable_[reference.variable] = most : most;
}

// An unknown factor counts once, and so does `[0] * size`, which only makes room.
LiteralCount LiteralTally::repeated(NodeId sequence, NodeId factor) {
  const LiteralCount once = held(sequence);
  if (total(once) == 0 || (total(once) == 1 && total(constant(factor)) == 0)) {
    return once;
  }
  // In 64 bits, since a product that wrapped around would count as few.
  std::int64_t times = 1;
  for (const Value& value : values_.of(factor)) {
    times = std::max(times, value.integer.value_or(1));
  }
  const auto multiplied = [times](std::uint64_t count) {
    return static_cast<std::size_t>(std::min<std::uint64_t>(kMostCounted, count * times));
  };
  return {multiplied(once.numbers), multiplied(once.texts)};
}

}  // namespace snipgate
