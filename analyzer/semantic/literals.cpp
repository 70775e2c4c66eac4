#include "analyzer/semantic/literals.h"

#include <algorithm>
#include <map>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "analyzer/semantic/text_fields.h"
#include "analyzer/semantic/usage.h"

namespace snipgate {
namespace {

constexpr std::size_t kMostCounted = 1'000'000'000;
// No array has so many axes, and no ordinary call so many constants in a row.
constexpr std::size_t kLongestPlainRun = 8;
// So many calls of one function with only constants are rows, not settings.
constexpr std::size_t kFewestTypedRows = 5;
constexpr std::size_t kDeepestCount = 64;
constexpr std::size_t kMostBindings = 16;

LiteralCount operator+(LiteralCount left, LiteralCount right) {
  return {std::min(kMostCounted, left.numbers + right.numbers),
          std::min(kMostCounted, left.texts + right.texts)};
}

LiteralCount operator*(LiteralCount count, std::size_t times) {
  return LiteralCount{count.numbers * times, count.texts * times} + LiteralCount();
}

LiteralCount larger(LiteralCount left, LiteralCount right) {
  return {std::max(left.numbers, right.numbers), std::max(left.texts, right.texts)};
}

std::size_t total(LiteralCount count) { return count.numbers + count.texts; }

bool is_sequence(Kind kind) {
  return kind == Kind::kList || kind == Kind::kTuple || kind == Kind::kSet;
}

class LiteralCounter {
 public:
  LiteralCounter(Model& model, Values& values)
      : model_(model), tree_(model.tree), values_(values) {}

  Literals count() && {
    visit(tree_.root());
    for (const auto& [owner, run] : runs_) {
      finish_run(owner, run);
    }
    for (const NodeId id : texts_) {
      if (!taken_apart_.contains(tree_[id].text.data())) {
        add_container(id, tree_[id].kind == Kind::kString ? count_evident_fields(tree_[id].text)
                                                          : count_binary(tree_[id].text));
      }
    }
    std::stable_sort(out_.additions.begin(), out_.additions.end(),
                     [](const auto& left, const auto& right) { return left.span < right.span; });
    return std::move(out_);
  }

 private:
  // What a run of statements fills: a variable, a function that is called, or a generator.
  enum class RunKind : std::uint8_t { kVariable, kCalls, kYields };
  struct Step {
    NodeId node;
    // Constants that nothing else has counted, and those that a container among the arguments holds.
    LiteralCount loose;
    LiteralCount held;
  };

  void visit(NodeId id) {
    const Node& node = tree_[id];
    if (node.role == Role::kAnnotation && node.kind == Kind::kSubscript) {
      return;
    }
    for (const NodeId child : tree_.children(id)) {
      visit(child);
    }
    switch (node.kind) {
      case Kind::kList:
      case Kind::kTuple:
      case Kind::kSet:
      case Kind::kDict:
        return display(id);
      case Kind::kBinOp:
        return operation(id);
      case Kind::kCall:
        return call(id);
      case Kind::kAssign:
      case Kind::kAugAssign:
        return assignment(id);
      case Kind::kYield:
        return step({RunKind::kYields, model_.scopes.scope_of(id).node}, id, {node.first_child});
      case Kind::kFor:
      case Kind::kComprehension:
        return iteration(tree_.child(id, Role::kIter));
      case Kind::kInteger:
        return add_container(id, {.numbers = count_packed_numbers(node.text)});
      case Kind::kString:
      case Kind::kBytes:
        return is_message(id) ? void() : texts_.push_back(id);
      default:
        return;
    }
  }

  // A docstring, or the text of a `print`, `raise` or `assert`.
  bool is_message(NodeId id) {
    while (tree_[id].kind != Kind::kExpression && tree_[id].kind != Kind::kRaise &&
           tree_[id].kind != Kind::kAssert) {
      const NodeId parent = tree_[id].parent;
      const bool raised = tree_[parent].kind == Kind::kCall &&
                          tree_[tree_[parent].parent].kind == Kind::kRaise;
      if (tree_[parent].kind != Kind::kJoinedStr && tree_[parent].kind != Kind::kRaise &&
          tree_[parent].kind != Kind::kAssert && !raised && !is_only_inspected(model_, id)) {
        return false;
      }
      id = parent;
    }
    return true;
  }

  static LiteralCount count_binary(std::string_view bytes) {
    const bool plain =
        std::all_of(bytes.begin(), bytes.end(), [](char c) { return c >= ' ' || c == '\n'; });
    return plain ? count_evident_fields(bytes) : LiteralCount{.numbers = bytes.size()};
  }

  // One for a number or a text, also if arithmetic or a call of constants spells it.
  LiteralCount constant(NodeId id) {
    const Node& node = tree_[id];
    switch (node.kind) {
      case Kind::kInteger:
      case Kind::kFloat:
      case Kind::kImaginary:
        return {.numbers = 1};
      case Kind::kString:
      case Kind::kBytes:
        return {.texts = 1};
      case Kind::kFormattedValue:
      case Kind::kUnaryOp:
        return constant(node.first_child);
      case Kind::kBinOp:
      case Kind::kJoinedStr: {
        LiteralCount first;
        for (const NodeId part : tree_.children(id)) {
          const LiteralCount count = model_.budget.spend() ? constant(part) : LiteralCount();
          if (total(count) == 0) {
            return {};
          }
          first = total(first) == 0 ? count : first;
        }
        return first;
      }
      case Kind::kCall:
        return constant_call(id);
      default:
        return {};
    }
  }

  // `date(2031, 1, 31)` is one value, and `Row("a", 1.5)` two. `np.zeros(3)` is none.
  LiteralCount constant_call(NodeId id) {
    LiteralCount first;
    LiteralCount all;
    for (const NodeId argument : tree_.children(id, Role::kArgument)) {
      const Node& node = tree_[argument];
      const LiteralCount count = model_.budget.spend()
                                     ? constant(node.kind == Kind::kKeyword ? node.first_child : argument)
                                     : LiteralCount();
      if (total(count) == 0) {
        return {};
      }
      first = total(first) == 0 ? count : first;
      all = all + count;
    }
    const NodeId function = tree_[id].first_child;
    if (tree_[function].kind == Kind::kName && model_.symbols.meaning(function).symbols.empty()) {
      return all;
    }
    const bool builds = model_.symbols.is_surely(function, [](const Symbol& symbol) {
      return symbol.kind == SymbolKind::kClass && !any_has(symbol.entries, &Entry::collects) &&
             returns_of(symbol.entries) != Returns::kNumbers;
    });
    return builds ? first : LiteralCount();
  }

  // The constants that are directly the elements of a display.
  LiteralCount own(NodeId id) {
    LiteralCount count;
    for (const NodeId element : tree_.children(id)) {
      const bool pair = tree_[element].kind == Kind::kPair;
      count = count + constant(pair ? tree_.child(element, Role::kValue) : element);
    }
    return count;
  }

  // The literals in the container that an expression gives.
  LiteralCount held(NodeId id) {
    if (const auto found = held_.find(id); found != held_.end()) {
      return found->second;
    }
    if (depth_ == kDeepestCount) {
      return {};
    }
    held_[id] = {};
    ++depth_;
    const LiteralCount count = compute_held(id);
    --depth_;
    return held_[id] = count;
  }

  LiteralCount compute_held(NodeId id) {
    const Node& node = tree_[id];
    if (node.kind == Kind::kName) {
      return through_variable(id, [this](NodeId value) { return held(value); });
    }
    if (node.kind == Kind::kStarred || node.kind == Kind::kDoubleStarred) {
      return held(node.first_child);
    }
    if (node.kind == Kind::kBinOp) {
      const NodeId right = tree_.child(id, Role::kRight);
      if (node.op == Op::kMultiply) {
        return repeated(node.first_child, right) + repeated(right, node.first_child);
      }
      const bool joins = node.op == Op::kAdd || node.op == Op::kBitOr;
      return joins ? held(node.first_child) + held(right) : LiteralCount();
    }
    if (!is_sequence(node.kind) && node.kind != Kind::kDict) {
      return {};
    }
    // Rows inside a list make one table. The values of a dict are columns, each on its own.
    LiteralCount count = own(id);
    std::unordered_set<VariableId> named;
    for (const NodeId element : tree_.children(id)) {
      if (tree_[element].kind != Kind::kName) {
        count = count + held(element);
      } else if (named.insert(model_.scopes.reference(element).variable).second) {
        count = count + through_variable(element, [this](NodeId value) { return constant(value); });
      }
    }
    return count;
  }

  template <typename Count>
  LiteralCount through_variable(NodeId name, const Count& count_value) {
    const Reference& reference = model_.scopes.reference(name);
    LiteralCount most;
    if (model_.scopes.count_bindings(reference) <= kMostBindings) {
      model_.scopes.for_each_binding(reference, [&](BindingId id) {
        const NodeId value = assigned_value(tree_, model_.scopes.bindings()[id]);
        most = value == kNoNode ? most : larger(most, count_value(value));
      });
    }
    return most;
  }

  // An unknown factor counts once, and so does `[0] * size`, which only makes room.
  LiteralCount repeated(NodeId sequence, NodeId factor) {
    const LiteralCount once = held(sequence);
    if (total(once) == 0 || (total(once) == 1 && total(constant(factor)) == 0)) {
      return once;
    }
    std::int64_t times = 1;
    for (const Value& value : values_.of(factor)) {
      times = std::max(times, value.integer.value_or(1));
    }
    return once * times;
  }

  void display(NodeId id) {
    const Node& node = tree_[id];
    if (node.context != Context::kLoad || node.role == Role::kKey) {
      return;
    }
    if (node.role == Role::kIndex && node.kind == Kind::kTuple &&
        total(own(id)) <= kLongestPlainRun &&
        !any_has(model_.symbols.member_entries(tree_[node.parent].first_child), &Entry::collects)) {
      return;
    }
    add(out_.additions, id, own(id));
    add(out_.containers, id, held(id));
  }

  void operation(NodeId id) {
    const LiteralCount count = held(id);
    add(out_.containers, id, count);
    if (tree_[id].op == Op::kMultiply && total(count) > 0) {
      const LiteralCount once = held(tree_[id].first_child) + held(tree_.child(id, Role::kRight));
      add(out_.additions, id, {count.numbers - once.numbers, count.texts - once.texts});
    }
  }

  void call(NodeId id) {
    const CallSite site(tree_, id);
    const Node& function = tree_[site.function];
    const Entries members = model_.symbols.member_entries(site.function);
    const bool method = function.kind == Kind::kAttribute &&
                        Symbols::is_attribute_access(model_.symbols.meaning(function.first_child),
                                                     function.text);
    const Entries methods = method ? model_.policy.catalog->attribute_entries(function.text) : Entries();
    std::vector<NodeId> arguments = site.positional;
    for (const NodeId keyword : site.keywords) {
      arguments.push_back(tree_[keyword].first_child);
    }
    if (any_has(members, &Entry::parses) || any_has(methods, &Entry::parses)) {
      parsed(id, method ? function.first_child : kNoNode, arguments, returns_of(members));
    }
    const bool statement = tree_[tree_[id].parent].kind == Kind::kExpression;
    if (any_has(members, &Entry::collects)) {
      collected(id, arguments);
    } else if (statement && any_has(methods, &Entry::collects)) {
      // What comes before the last positional argument is an index or a key.
      const std::size_t keys = std::max<std::size_t>(site.positional.size(), 1) - 1;
      arguments.erase(arguments.begin(), arguments.begin() + static_cast<std::ptrdiff_t>(keys));
      fill(function.first_child, id, arguments);
    } else if (statement && function.kind == Kind::kName &&
               model_.symbols.meaning(site.function).symbols.empty() && total(constant(id)) > 0 &&
               arguments.size() <= kLongestPlainRun) {
      step({RunKind::kCalls, model_.scopes.reference(site.function).variable}, id, arguments);
    } else if (!any_has(members, &Entry::inspects) &&
               total(constants(site.positional)) > kLongestPlainRun) {
      add_container(id, constants(site.positional));
    }
  }

  LiteralCount constants(const std::vector<NodeId>& nodes) {
    LiteralCount count;
    for (const NodeId node : nodes) {
      count = node == kNoNode ? count : count + constant(node);
    }
    return count;
  }

  // The result holds the constants among the arguments, and what its positional containers hold.
  void collected(NodeId id, const std::vector<NodeId>& arguments) {
    LiteralCount count = constants(arguments);
    add(out_.additions, id, count);
    for (const NodeId argument : arguments) {
      count = tree_[argument].role == Role::kArgument ? count + held(argument) : count;
    }
    add(out_.containers, id, held_[id] = count);
  }

  void parsed(NodeId id, NodeId receiver, const std::vector<NodeId>& arguments, Returns returns) {
    std::string_view separator;
    for (const NodeId argument : arguments) {
      if (tree_[argument].kind == Kind::kString && tree_[argument].text.size() <= 2) {
        separator = tree_[argument].text;
      }
    }
    const auto count = [&](std::string_view text) {
      return returns == Returns::kContainer ? count_characters(text)
                                            : count_parsed_fields(text, separator);
    };
    LiteralCount all = receiver != kNoNode ? take_apart(receiver, count) : LiteralCount();
    for (const NodeId argument : arguments) {
      all = all + take_apart(argument, count);
    }
    add(out_.containers, id, held_[id] = all);
  }

  void iteration(NodeId iterable) {
    if (tree_[iterable].kind == Kind::kString || tree_[iterable].kind == Kind::kName) {
      add(out_.containers, iterable, take_apart(iterable, [](std::string_view text) {
            return LiteralCount{.numbers = count_characters(text).numbers};
          }));
    }
  }

  // Counts the fields of every text that `id` may be. A single field is a value, not a container.
  template <typename Count>
  LiteralCount take_apart(NodeId id, const Count& count_text) {
    // `text.strip().lower()` holds what `text` holds.
    while (tree_[id].kind == Kind::kCall && !may_be(values_.of(id), ValueKind::kText) &&
           tree_[tree_[id].first_child].kind == Kind::kAttribute) {
      id = tree_[tree_[id].first_child].first_child;
    }
    LiteralCount all;
    for (const Value& value : values_.of(id)) {
      if (!model_.budget.spend(value.text.size() / 4)) {
        break;
      }
      const LiteralCount count = value.kind == ValueKind::kBytes && !may_be_text(value.text)
                                     ? LiteralCount{.numbers = value.text.size()}
                                     : count_text(value.text);
      if (total(count) > 1) {
        all = all + count;
        add(out_.additions, id, taken_apart_.insert(value.text.data()).second ? count : LiteralCount());
      }
    }
    return all;
  }

  static bool may_be_text(std::string_view bytes) {
    return bytes.find_first_of(", ") != std::string_view::npos && total(count_binary(bytes)) == 0;
  }

  void assignment(NodeId id) {
    const NodeId value = tree_.child(id, Role::kValue);
    for (const NodeId target : tree_.children(id, Role::kTarget)) {
      if (tree_[id].kind == Kind::kAugAssign) {
        const bool joins = tree_[id].op == Op::kAdd || tree_[id].op == Op::kBitOr;
        if (joins && total(held(value)) > 0) {
          fill(target, id, {value});
        } else if (tree_[id].op == Op::kMultiply && tree_[target].kind == Kind::kName) {
          add(out_.containers, id, repeated(target, value));
        }
      } else if (tree_[target].kind == Kind::kSubscript) {
        // A list under a text key is a column, and a container of its own.
        const bool column = tree_[tree_.child(target, Role::kIndex)].kind == Kind::kString;
        if (!column || total(constant(value)) > 0) {
          fill(target, id, {value});
        }
      }
    }
  }

  void fill(NodeId container, NodeId statement, const std::vector<NodeId>& values) {
    while (tree_[container].kind == Kind::kAttribute || tree_[container].kind == Kind::kSubscript) {
      container = tree_[container].first_child;
    }
    if (tree_[container].kind != Kind::kName) {
      return;
    }
    const RunOwner owner{RunKind::kVariable, model_.scopes.reference(container).variable};
    if (!runs_.contains(owner)) {
      runs_[owner].push_back({statement, {}, held(container)});
    }
    step(owner, statement, values);
  }

  using RunOwner = std::pair<RunKind, std::uint32_t>;

  void step(RunOwner owner, NodeId statement, const std::vector<NodeId>& values) {
    Step next{statement, constants(values), {}};
    for (const NodeId value : values) {
      next.held = value == kNoNode ? next.held : next.held + held(value);
    }
    runs_[owner].push_back(next);
  }

  void finish_run(RunOwner owner, const std::vector<Step>& run) {
    if (owner.first == RunKind::kCalls && run.size() < kFewestTypedRows) {
      return;
    }
    LiteralCount count;
    NodeId last = kNoNode;
    for (const Step& next : run) {
      add(out_.additions, next.node, next.loose);
      count = count + next.loose + next.held;
      last = total(next.loose + next.held) > 0 ? next.node : last;
    }
    add(out_.containers, last, count);
  }

  void add(std::vector<LiteralGroup>& groups, NodeId id, LiteralCount count) {
    if (total(count) > 0) {
      groups.push_back({tree_[id].span, count});
    }
  }

  void add_container(NodeId id, LiteralCount count) {
    add(out_.additions, id, count);
    add(out_.containers, id, count);
  }

  Model& model_;
  const Tree& tree_;
  Values& values_;
  Literals out_;
  std::unordered_map<NodeId, LiteralCount> held_;
  std::map<RunOwner, std::vector<Step>> runs_;
  std::vector<NodeId> texts_;
  // Texts that have been counted as they were split, by their address.
  std::unordered_set<const char*> taken_apart_;
  std::size_t depth_ = 0;
};

}  // namespace

Literals count_literals(Model& model, Values& values) {
  return LiteralCounter(model, values).count();
}

}  // namespace snipgate
