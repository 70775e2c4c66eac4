#include "analyzer/semantic/values.h"

#include <charconv>
#include <string>

#include "analyzer/policy/dotted_path.h"
#include "analyzer/semantic/added_libraries.h"
#include "analyzer/semantic/methods.h"

namespace snipgate {
namespace {

constexpr std::size_t kDeepestEvaluation = 120;
// Products of two such numbers still fit in 64 bits.
constexpr std::int64_t kLargestFolded = std::int64_t{1} << 31U;

Value number(std::optional<std::int64_t> integer) {
  const bool small = integer && *integer > -kLargestFolded && *integer < kLargestFolded;
  return {.kind = ValueKind::kNumber, .integer = small ? integer : std::nullopt};
}

Value integer_literal(std::string_view spelling) {
  std::string digits(spelling);
  std::erase(digits, '_');
  int base = 10;
  if (digits.size() > 2 && digits[0] == '0' && digits[1] > '9') {
    const char letter = static_cast<char>(digits[1] | ' ');
    base = letter == 'x' ? 16 : letter == 'o' ? 8 : 2;
    digits.erase(0, 2);
  }
  std::int64_t value = 0;
  const auto result = std::from_chars(digits.data(), digits.data() + digits.size(), value, base);
  return number(result.ec == std::errc() ? std::optional(value) : std::nullopt);
}

std::optional<std::int64_t> calculate(Op op, std::int64_t left, std::int64_t right) {
  switch (op) {
    case Op::kAdd:
      return left + right;
    case Op::kSubtract:
      return left - right;
    case Op::kMultiply:
      return left * right;
    case Op::kFloorDivide:
      return left >= 0 && right > 0 ? std::optional(left / right) : std::nullopt;
    case Op::kModulo:
      return left >= 0 && right > 0 ? std::optional(left % right) : std::nullopt;
    case Op::kShiftLeft:
      return left >= 0 && right >= 0 && right < 31 ? std::optional(left << right) : std::nullopt;
    case Op::kPower: {
      std::int64_t power = 1;
      for (std::int64_t step = 0; step < right; ++step) {
        power *= left;
        if (step > 31 || !number(power).integer) {
          return std::nullopt;
        }
      }
      return right >= 0 ? std::optional(power) : std::nullopt;
    }
    default:
      return std::nullopt;
  }
}

}  // namespace

Values::Values(AnalysisState& analysis)
    : analysis_(analysis), tree_(analysis.tree), store_(analysis.budget) {
  for (NodeId id = 0; id < tree_.size(); ++id) {
    const Node& node = tree_[id];
    if (node.kind == Kind::kReturn) {
      returns_[analysis.scopes.scope_of(id).node].push_back(id);
    } else if (node.kind == Kind::kYield || node.kind == Kind::kYieldFrom) {
      analysis.generators.insert(analysis.scopes.scope_of(id).node);
    } else if (node.kind == Kind::kAttribute && node.context == Context::kStore) {
      stores_[node.text].push_back(id);
    }
  }
}

const ValueSet& Values::of(NodeId expression) {
  static const ValueSet kUnknown = only(ValueKind::kUnknown);
  if (const auto found = known_.find(expression); found != known_.end()) {
    return found->second ? *found->second : kUnknown;
  }
  if (depth_ == kDeepestEvaluation || !analysis_.budget.spend()) {
    return kUnknown;
  }
  std::optional<ValueSet>& slot = known_[expression];
  ++depth_;
  slot = compute(expression);
  --depth_;
  return *slot;
}

ValueSet Values::compute(NodeId id) {
  const Node& node = tree_[id];
  switch (node.kind) {
    case Kind::kString:
    case Kind::kBytes:
      return {node.inexact
                  ? Value()
                  : Value{.kind = node.kind == Kind::kString ? ValueKind::kText : ValueKind::kBytes,
                          .text = node.text}};
    case Kind::kInteger:
      return {integer_literal(node.text)};
    case Kind::kFloat:
    case Kind::kImaginary:
      return only(ValueKind::kNumber);
    case Kind::kNone:
      return only(ValueKind::kNone);
    case Kind::kFalse:
      return only(ValueKind::kFalse);
    case Kind::kTrue:
      return only(ValueKind::kTrue);
    case Kind::kJoinedStr:
      return of_joined_string(id);
    case Kind::kName:
      return node.context == Context::kLoad ? of_name(id) : of_target(id);
    case Kind::kParameter:
      return of_parameter(id);
    case Kind::kFunctionDef:
    case Kind::kClassDef:
      return of_definition(id);
    case Kind::kLambda:
      return {{.kind = ValueKind::kFunction, .node = id}};
    case Kind::kAttribute:
      return of_attribute(id);
    case Kind::kSubscript:
      return of_subscript(id);
    case Kind::kCall:
      return of_call(id);
    case Kind::kNamedExpr:
      return of(tree_.child(id, Role::kValue));
    case Kind::kIfExp:
      return store_.merge({of(node.first_child), of(tree_.child(id, Role::kElse))});
    case Kind::kBoolOp: {
      ValueSet values;
      for (const NodeId operand : tree_.children(id)) {
        store_.add(values, of(operand));
      }
      return values;
    }
    case Kind::kCompare:
      return only(gives_added(node.first_child) ? ValueKind::kAdded : ValueKind::kUnknown);
    case Kind::kUnaryOp:
      if (node.op == Op::kInvert && gives_added(node.first_child)) {
        return only(ValueKind::kAdded);
      }
      if (node.op != Op::kMinus && node.op != Op::kPlus) {
        break;
      }
      return of_operation(id, node.op == Op::kMinus ? Op::kSubtract : Op::kAdd, {number(0)},
                          node.first_child);
    case Kind::kBinOp:
      return of_operation(id, node.op, of(node.first_child), tree_.child(id, Role::kRight));
    case Kind::kList:
    case Kind::kTuple:
    case Kind::kSet:
    case Kind::kDict:
    case Kind::kListComp:
    case Kind::kSetComp:
    case Kind::kDictComp:
    case Kind::kGeneratorExp:
      return node.context == Context::kLoad ? of_display(id) : of_target(id);
    default:
      break;
  }
  return only(ValueKind::kUnknown);
}

ValueSet Values::of_name(NodeId id) {
  return of_reference(analysis_.scopes.reference(id), analysis_.symbols.meaning(id));
}

ValueSet Values::if_completed(NodeId name) {
  const Scopes& scopes = analysis_.scopes;
  if (!scopes.has_cells() || tree_[name].kind != Kind::kName) {
    return {};
  }
  for (std::size_t aliases = 0;; ++aliases) {
    const Reference reference = scopes.as_if_completed(scopes.reference(name));
    NodeId value = kNoNode;
    if (scopes.count_bindings(reference) == 1) {
      scopes.for_each_binding(
          reference, [&](BindingId id) { value = assigned_value(tree_, scopes.bindings()[id]); });
    }
    if (value == kNoNode || tree_[value].kind != Kind::kName || aliases == kDeepestEvaluation) {
      return of_reference(reference, analysis_.symbols.meaning(reference, tree_[name].text));
    }
    name = value;
  }
}

ValueSet Values::of_reference(const Reference& reference, const Meaning& meant) {
  ValueSet values;
  // A variable with very many assignments is not worth following.
  if (analysis_.scopes.count_bindings(reference) > kDeepestEvaluation) {
    values = analysis_.scopes.has_cells() ? of_many_bindings(reference) : only(ValueKind::kUnknown);
  } else if (stays_added(reference)) {
    values = only(ValueKind::kAdded);
  } else {
    analysis_.scopes.for_each_binding(reference, [&](BindingId binding) {
      store_.add(values, of_binding(analysis_.scopes.bindings()[binding]));
    });
  }
  for (const Symbol* symbol : meant.symbols) {
    store_.add(values, {.kind = ValueKind::kLibrary, .symbol = symbol});
  }
  return values;
}

// In a session they pile up as cells are run again, so the plain ones still count.
ValueSet Values::of_many_bindings(const Reference& reference) {
  ValueSet values;
  analysis_.scopes.for_each_binding(reference, [&](BindingId id) {
    const Binding& binding = analysis_.scopes.bindings()[id];
    const NodeId value =
        binding.kind == BindingKind::kDefinition ? binding.node : assigned_value(tree_, binding);
    if (may_be(values, ValueKind::kUnknown)) {
      return;
    }
    if (value == kNoNode) {
      const bool is_followed = binding.kind == BindingKind::kTarget ||
                               binding.kind == BindingKind::kWalrus ||
                               binding.kind == BindingKind::kParameter;
      store_.add(values, is_followed ? only(ValueKind::kUnknown) : of_binding(binding));
    } else if (is_plain_function(value)) {
      store_.add(values, Value{.kind = ValueKind::kCallable});
    } else if (!repeats_a_text(values, value)) {
      store_.add(values,
                 tree_[value].kind == Kind::kString ? of(value) : only(ValueKind::kUnknown));
    }
  });
  return values;
}

bool Values::is_plain_function(NodeId node) const {
  return tree_[node].kind == Kind::kLambda ||
         (tree_[node].kind == Kind::kFunctionDef && tree_.child(node, Role::kDecorator) == kNoNode);
}

ValueSet Values::of_binding(const Binding& binding) {
  switch (binding.kind) {
    case BindingKind::kTarget:
    case BindingKind::kWalrus:
    case BindingKind::kDefinition:
    case BindingKind::kParameter:
      return of(binding.node);
    case BindingKind::kImport:  // Symbols has these two
      return analysis_.symbols.imports_an_attribute(binding.node) ? only(ValueKind::kUnknown)
                                                                  : ValueSet();
    case BindingKind::kModule:
    case BindingKind::kDelete:
      return {};
    case BindingKind::kFunction:
      return only(ValueKind::kCallable);
    case BindingKind::kException:
    case BindingKind::kInput:
    case BindingKind::kProvided:
      break;
  }
  return only(ValueKind::kUnknown);
}

ValueSet Values::of_target(NodeId target) {
  const NodeId parent = tree_[target].parent;
  switch (tree_[parent].kind) {
    case Kind::kAssign:
    case Kind::kAnnAssign:
    case Kind::kNamedExpr:
      return of(tree_.child(parent, Role::kValue));
    case Kind::kAugAssign: {
      // In place, the operator also changes whatever else names the same container.
      const ValueSet before = of_name(target);
      return may_be(before, ValueKind::kContainer)
                 ? only(ValueKind::kUnknown)
                 : of_operation(kNoNode, tree_[parent].op, before,
                                tree_.child(parent, Role::kValue));
    }
    case Kind::kWithItem:
      return only(gives_added(tree_[parent].first_child) ? ValueKind::kAdded : ValueKind::kUnknown);
    case Kind::kFor:
    case Kind::kComprehension:
      return store_.elements(of(tree_.child(parent, Role::kIter)));
    case Kind::kTuple:
    case Kind::kList: {
      std::size_t index = 0;
      std::size_t count = 0;
      bool starred = false;
      for (const NodeId sibling : tree_.children(parent)) {
        index = sibling == target ? count : index;
        starred = starred || tree_[sibling].kind == Kind::kStarred;
        ++count;
      }
      analysis_.budget.spend(count);
      return starred ? store_.elements(of(parent)) : store_.unpack(of(parent), index, count);
    }
    default:
      return only(ValueKind::kUnknown);
  }
}

ValueSet Values::of_parameter(NodeId parameter) {
  const Node& node = tree_[parameter];
  const NodeId function = node.parent;
  const bool first = tree_.child(function, Role::kParameter) == parameter;
  const bool gathers =
      node.parameter == ParameterKind::kStar || node.parameter == ParameterKind::kDoubleStar;
  if (first && !gathers && node.parameter != ParameterKind::kKeywordOnly) {
    const Receiver receiver = receiver_of(analysis_, function);
    if (receiver.kind != Receives::kAnything &&
        !analysis_.families.of(receiver.definition).methods_escape) {
      return {{.kind = receiver.kind == Receives::kClass ? ValueKind::kClass : ValueKind::kInstance,
               .node = receiver.definition}};
    }
  }
  if (!function_flows_.contains(function)) {
    function_flows_.emplace(function, follow_function(analysis_, function, roughly_));
  }
  const Flow& flow = function_flows_.at(function);
  const NodeId fallback = tree_.child(parameter, Role::kDefault);
  ValueSet values = flow.escapes || gathers ? only(ValueKind::kUnknown) : ValueSet();
  for (const NodeId call : flow.calls) {
    if (tree_[call].kind != Kind::kCall) {
      // As a decorator, it gets the definition, or what the decorators below it made of that.
      const bool alone =
          tree_[tree_[tree_[call].first_child].next_sibling].role != Role::kDecorator;
      const bool plain = first && alone && tree_[call].kind == Kind::kFunctionDef;
      store_.add(values, plain ? Value{.kind = ValueKind::kFunction, .node = call} : Value());
      continue;
    }
    const CallSite site(tree_, call);
    if (!analysis_.budget.spend(1 + site.positional.size() + site.keywords.size())) {
      return only(ValueKind::kUnknown);
    }
    const NodeId argument = site.find(tree_, parameter);
    if (gathers) {
      // Which of them it holds is unknown; a store to any of them must still be seen.
      ValueSet given = only(ValueKind::kUnknown);
      for (const NodeId each : tree_.children(call, Role::kArgument)) {
        store_.add(given, of(tree_[each].kind == Kind::kKeyword ? tree_[each].first_child : each));
      }
      store_.add(values, store_.iterable_of(given));
    } else if (argument != kNoNode) {
      if (analysis_.scopes.has_cells() && values.size() >= kDeepestEvaluation &&
          is_plain_function(argument)) {
        store_.add(values, Value{.kind = ValueKind::kCallable});
      } else if (!repeats_a_text(values, argument)) {
        store_.add(values, of(argument));
      }
    } else if (site.unpacks()) {
      store_.add(values, Value());
    } else if (fallback != kNoNode) {
      store_.add(values, of(fallback));
    }
  }
  if (fallback != kNoNode && (flow.escapes || flow.calls.empty())) {
    store_.add(values, of(fallback));
  }
  return values;
}

// Cell after cell may give the same constant, which must not fill the set.
bool Values::repeats_a_text(const ValueSet& values, NodeId expression) const {
  const Node& node = tree_[expression];
  return analysis_.scopes.has_cells() && !analysis_.policy.literal_caps &&
         node.kind == Kind::kString && !node.inexact &&
         std::ranges::any_of(values, [&node](const Value& value) {
           return value.kind == ValueKind::kText && value.text == node.text;
         });
}

ValueSet Values::of_definition(NodeId definition) {
  std::vector<NodeId> decorators;
  for (const NodeId decorator : tree_.children(definition, Role::kDecorator)) {
    decorators.push_back(decorator);
  }
  if (tree_[definition].kind == Kind::kClassDef) {
    return {analysis_.families.of(definition).open
                ? Value()
                : Value{.kind = ValueKind::kClass, .node = definition}};
  }
  ValueSet values = {{.kind = ValueKind::kFunction, .node = definition}};
  for (; !decorators.empty(); decorators.pop_back()) {
    const bool wraps_callable =
        must_be(values, ValueKind::kFunction) || must_be(values, ValueKind::kCallable);
    values.clear();
    for (const Value& decorator : of(decorators.back())) {
      const bool wraps = decorator.kind == ValueKind::kDecorator ||
                         (decorator.kind == ValueKind::kLibrary &&
                          returns_of(decorator.symbol->entries) == Returns::kCallable);
      store_.add(values,
                 decorator.kind == ValueKind::kFunction
                     ? returned_by(decorator.node)
                     : only(wraps && wraps_callable ? ValueKind::kCallable : ValueKind::kUnknown));
    }
  }
  return values;
}

ValueSet Values::of_operation(NodeId id, Op op, const ValueSet& left, NodeId right) {
  ValueSet values;
  // Most operands are arrays, and then the other side does not matter.
  const Kind operand = tree_[right].kind;
  if (op == Op::kAdd &&
      (operand == Kind::kString || operand == Kind::kJoinedStr || may_be(left, ValueKind::kText) ||
       may_be(left, ValueKind::kFragment)) &&
      !may_be(left, ValueKind::kContainer) && !may_be(left, ValueKind::kNumber)) {
    return store_.concatenate(left, of(right));
  }
  if (must_be(left, ValueKind::kUnknown) && !gives_added(right)) {
    return left;
  }
  for (const Value& first : left) {
    if (first.kind == ValueKind::kText && op == Op::kModulo) {
      store_.add(values, of_percent_format(first.text, right));
      continue;
    }
    for (const Value& second : of(right)) {
      const bool containers =
          first.contents != nullptr && second.contents != nullptr && id != kNoNode;
      store_.add(values, containers ? joined(id, first, second) : operate(op, first, second));
      if (analysis_.budget.exhausted()) {
        return only(ValueKind::kUnknown);
      }
    }
  }
  return values;
}

Value Values::operate(Op op, const Value& left, const Value& right) {
  if (left.kind == ValueKind::kNumber && right.kind == ValueKind::kNumber) {
    return number(left.integer && right.integer ? calculate(op, *left.integer, *right.integer)
                                                : std::nullopt);
  }
  if (op == Op::kAdd && left.kind == ValueKind::kText) {
    return store_.concatenate({left}, {right}).front();
  }
  if (is_added(left) || (is_added(right) && left.kind != ValueKind::kText &&
                         left.kind != ValueKind::kFragment && left.contents == nullptr)) {
    return {.kind = ValueKind::kAdded};
  }
  const auto is_object = [](const Value& value) {
    return value.kind == ValueKind::kObject || value.kind == ValueKind::kAssumed;
  };
  if (is_object(left) && is_object(right) &&
      root_of(left.symbol->path) == root_of(right.symbol->path)) {
    return {.kind = ValueKind::kAssumed, .symbol = left.symbol};
  }
  const Value& text = left.kind == ValueKind::kText ? left : right;
  const Value& count = left.kind == ValueKind::kText ? right : left;
  constexpr std::int64_t kLongestRepeat = 1024;
  if (op != Op::kMultiply || text.kind != ValueKind::kText || !count.integer ||
      *count.integer * static_cast<std::int64_t>(text.text.size() + 1) > kLongestRepeat) {
    return {};
  }
  std::string repeated;
  for (std::int64_t copy = 0; copy < *count.integer; ++copy) {
    repeated += text.text;
  }
  return store_.text(std::move(repeated));
}

}  // namespace snipgate
