#include "analyzer/semantic/literals.h"

#include <algorithm>
#include <map>
#include <unordered_set>
#include <utility>

#include "analyzer/semantic/literal_tally.h"
#include "analyzer/semantic/text_fields.h"
#include "analyzer/semantic/usage.h"

namespace snipgate {
namespace {

// No array has so many axes, and no ordinary call so many constants in a row.
constexpr std::size_t kLongestPlainRun = 8;
// So many calls of one function with only constants are rows, not settings.
constexpr std::size_t kFewestTypedRows = 5;

class LiteralCounter {
 public:
  LiteralCounter(AnalysisState& analysis, Values& values)
      : analysis_(analysis), tree_(analysis.tree), values_(values), tally_(analysis, values) {}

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
    std::ranges::stable_sort(
        out_.additions, [](const auto& left, const auto& right) { return left.span < right.span; });
    return std::move(out_);
  }

 private:
  // What a run of statements fills: a variable, a function that is called, or a generator.
  enum class RunKind : std::uint8_t { kVariable, kCalls, kYields };
  struct Step {
    NodeId node;
    // Constants that nothing else has counted, and those that a container among the arguments
    // holds.
    LiteralCount uncounted;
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
        return step({RunKind::kYields, analysis_.scopes.scope_of(id).node}, id, {node.first_child});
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
      const bool raised =
          tree_[parent].kind == Kind::kCall && tree_[tree_[parent].parent].kind == Kind::kRaise;
      if (tree_[parent].kind != Kind::kJoinedStr && tree_[parent].kind != Kind::kRaise &&
          tree_[parent].kind != Kind::kAssert && !raised && !is_only_inspected(analysis_, id)) {
        return false;
      }
      id = parent;
    }
    return true;
  }

  static LiteralCount count_binary(std::string_view bytes) {
    const bool plain = std::ranges::all_of(bytes, [](char c) { return c >= ' ' || c == '\n'; });
    return plain ? count_evident_fields(bytes) : LiteralCount{.numbers = bytes.size()};
  }

  void display(NodeId id) {
    const Node& node = tree_[id];
    if (node.context != Context::kLoad || node.role == Role::kKey) {
      return;
    }
    if (node.role == Role::kIndex && node.kind == Kind::kTuple &&
        total(tally_.own(id)) <= kLongestPlainRun &&
        !any_has(analysis_.symbols.member_entries(tree_[node.parent].first_child),
                 &Entry::collects)) {
      return;
    }
    LiteralCount added = tally_.own(id);
    added.texts = names_columns(id) ? 0 : added.texts;
    add(out_.additions, id, added);
    add(out_.containers, id, tally_.held(id));
  }

  // `df[["a", "b"]]`, `groupby(["a", "b"])` and `agg(n=("a", "sum"))` name things, and add no data.
  bool names_columns(NodeId id) {
    while (tree_[id].role != Role::kIndex && tree_[id].role != Role::kArgument) {
      id = tree_[id].parent;
      const Kind kind = tree_[id].kind;
      if (!is_sequence(kind) && kind != Kind::kDict && kind != Kind::kPair &&
          kind != Kind::kKeyword) {
        return false;
      }
    }
    const NodeId owner = tree_[tree_[id].parent].first_child;
    if (tree_[id].role == Role::kIndex) {
      return analysis_.symbols.meaning(owner).symbols.empty();
    }
    const Entries& entries = analysis_.policy.catalog->attribute_entries(tree_[owner].text);
    return tree_[owner].kind == Kind::kAttribute &&
           std::ranges::any_of(entries, [](const Entry* entry) {
             return entry->returns == Returns::kGrouped ||
                    (!entry->arguments.empty() && entry->arguments.front().keywords);
           });
  }

  void operation(NodeId id) {
    const LiteralCount count = tally_.held(id);
    add(out_.containers, id, count);
    if (tree_[id].op == Op::kMultiply && total(count) > 0) {
      const LiteralCount once =
          tally_.held(tree_[id].first_child) + tally_.held(tree_.child(id, Role::kRight));
      add(out_.additions, id, {count.numbers - once.numbers, count.texts - once.texts});
    }
  }

  void call(NodeId id) {
    const CallSite site(tree_, id);
    const Node& function = tree_[site.function];
    const Entries members = analysis_.symbols.member_entries(site.function);
    const bool method = function.kind == Kind::kAttribute &&
                        Symbols::is_attribute_access(
                            analysis_.symbols.meaning(function.first_child), function.text);
    const Entries methods =
        method ? analysis_.policy.catalog->attribute_entries(function.text) : Entries();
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
               analysis_.symbols.meaning(site.function).symbols.empty() &&
               total(tally_.constant(id)) > 0 && arguments.size() <= kLongestPlainRun) {
      step({RunKind::kCalls, analysis_.scopes.reference(site.function).variable}, id, arguments);
    } else if (any_has(members, &Entry::joins) || any_has(methods, &Entry::joins)) {
      joined(id, method ? function.first_child : kNoNode, site);
    } else if (!any_has(members, &Entry::inspects)) {
      passed(id, site, arguments);
    }
  }

  // Settings come as keywords, so it takes more of those to look like data.
  void passed(NodeId id, const CallSite& site, const std::vector<NodeId>& arguments) {
    const LiteralCount unplaced = tally_.constants(site.unplaced);
    const LiteralCount all = tally_.constants(arguments) + unplaced;
    if (total(tally_.constants(site.positional) + unplaced) > kLongestPlainRun ||
        total(all) > 2 * kLongestPlainRun) {
      add_container(id, all);
    }
  }

  void joined(NodeId id, NodeId receiver, const CallSite& site) {
    LiteralCount count = receiver != kNoNode ? tally_.held(receiver) : LiteralCount();
    for (const NodeId argument : site.positional) {
      count = count + tally_.held(argument);
      for (const NodeId part : tree_.children(argument, Role::kElement)) {
        count = tree_[part].kind == Kind::kName ? count + tally_.held(part) : count;
      }
    }
    add(out_.containers, id, tally_.hold(id, count));
  }

  // The result holds the constants among the arguments, and what its positional containers hold.
  void collected(NodeId id, const std::vector<NodeId>& arguments) {
    LiteralCount count = tally_.constants(arguments);
    add(out_.additions, id, count);
    for (const NodeId argument : arguments) {
      count = tree_[argument].role == Role::kArgument ? count + tally_.held(argument) : count;
    }
    add(out_.containers, id, tally_.hold(id, count));
  }

  void parsed(NodeId id, NodeId receiver, const std::vector<NodeId>& arguments, Returns returns) {
    std::string_view separator;
    for (const NodeId argument : arguments) {
      for (const Value& value : values_.of(argument)) {
        separator =
            value.kind == ValueKind::kText && value.text.size() <= 2 ? value.text : separator;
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
    if (total(all) > 0) {
      add(out_.containers, id, tally_.hold(id, all));
    }
  }

  void iteration(NodeId iterable) {
    const Kind kind = tree_[iterable].kind;
    if (kind == Kind::kString || kind == Kind::kBytes || kind == Kind::kName) {
      add(out_.containers, iterable, take_apart(iterable, [](std::string_view text) {
            return LiteralCount{.numbers = count_characters(text).numbers};
          }));
    }
  }

  // Counts the fields of every text that `id` may be. A single field is a value, not a container.
  template <typename Count>
  LiteralCount take_apart(NodeId id, const Count& count_text) {
    // `text.strip().lower()` and `dedent(text)` hold what `text` holds.
    while (tree_[id].kind == Kind::kCall && !may_be(values_.of(id), ValueKind::kText)) {
      const Node& function = tree_[tree_[id].first_child];
      const bool method = function.kind == Kind::kAttribute &&
                          analysis_.symbols.meaning(tree_[id].first_child).symbols.empty();
      const NodeId inner = method ? function.first_child : function.next_sibling;
      if (inner == kNoNode) {
        break;
      }
      id = inner;
    }
    LiteralCount all;
    for (const Value& value : values_.of(id)) {
      if (!analysis_.budget.spend(value.text.size() / 4)) {
        break;
      }
      const LiteralCount count = value.kind == ValueKind::kBytes && !may_be_text(value.text)
                                     ? LiteralCount{.numbers = value.text.size()}
                                     : count_text(value.text);
      if (total(count) > 1) {
        all = all + count;
        add(out_.additions, id,
            taken_apart_.insert(value.text.data()).second ? count : LiteralCount());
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
        if (joins && total(tally_.held(value)) > 0) {
          fill(target, id, {value});
        } else if (tree_[id].op == Op::kMultiply && tree_[target].kind == Kind::kName) {
          add(out_.containers, id, tally_.repeated(target, value));
        }
      } else if (tree_[target].kind == Kind::kSubscript) {
        // A list under a text key is a column, and a container of its own.
        const bool column = tree_[tree_.child(target, Role::kIndex)].kind == Kind::kString;
        if (!column || total(tally_.constant(value)) > 0) {
          return fill(target, id, {value});
        }
      }
    }
  }

  void fill(NodeId container, NodeId statement, const std::vector<NodeId>& values) {
    while (tree_[container].kind == Kind::kAttribute || tree_[container].kind == Kind::kSubscript) {
      container = tree_[container].first_child;
    }
    const auto holds_literals = [this](NodeId value) {
      return total(tally_.constant(value) + tally_.held(value)) > 0;
    };
    if (tree_[container].kind != Kind::kName || std::ranges::none_of(values, holds_literals)) {
      return;
    }
    const RunOwner owner{RunKind::kVariable, analysis_.scopes.reference(container).variable};
    if (!runs_.contains(owner)) {
      runs_[owner].push_back({statement, {}, tally_.held(container)});
    }
    step(owner, statement, values);
  }

  using RunOwner = std::pair<RunKind, std::uint32_t>;

  void step(RunOwner owner, NodeId statement, const std::vector<NodeId>& values) {
    Step next{statement, tally_.constants(values), {}};
    for (const NodeId value : values) {
      next.held = value == kNoNode ? next.held : next.held + tally_.held(value);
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
      add(out_.additions, next.node, next.uncounted);
      count = count + next.uncounted + next.held;
      last = total(next.uncounted + next.held) > 0 ? next.node : last;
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

  AnalysisState& analysis_;
  const Tree& tree_;
  Values& values_;
  LiteralTally tally_;
  Literals out_;
  std::map<RunOwner, std::vector<Step>> runs_;
  std::vector<NodeId> texts_;
  // Texts that have been counted as they were split, by their address.
  std::unordered_set<const char*> taken_apart_;
};

}  // namespace

Literals count_literals(AnalysisState& analysis, Values& values) {
  return LiteralCounter(analysis, values).count();
}

}  // namespace snipgate
