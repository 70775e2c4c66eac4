// What calls return.
#include "analyzer/semantic/added_libraries.h"
#include "analyzer/semantic/methods.h"
#include "analyzer/semantic/values.h"

namespace snipgate {
namespace {

bool is_plain_constant(const Value& value) {
  return value.kind == ValueKind::kNumber || value.kind == ValueKind::kNone ||
         value.kind == ValueKind::kFalse || value.kind == ValueKind::kTrue;
}

bool makes_a_frozendict(const Symbol& symbol) {
  return symbol.path.starts_with("builtins.frozendict");
}

// It gives nothing that a subscript would not. A default may be anything.
bool reads_a_mapping(std::string_view method, const CallSite& site) {
  return site.only_positional() &&
         (method == "get" ? site.positional.size() == 1 : method == "items" || method == "values");
}

// Whether the block cannot run past its end. Only its last statement is looked at.
bool always_leaves(AnalysisState& analysis, NodeId owner, Role block) {
  for (;;) {
    NodeId last = kNoNode;
    for (const NodeId statement : analysis.tree.children(owner, block)) {
      analysis.budget.spend();
      last = statement;
    }
    const Kind kind = last == kNoNode ? Kind::kPass : analysis.tree[last].kind;
    if (kind != Kind::kIf || !always_leaves(analysis, last, Role::kBody)) {
      return kind == Kind::kReturn || kind == Kind::kRaise;
    }
    owner = last;
    block = Role::kElse;
  }
}

}  // namespace

ValueSet Values::of_call(NodeId call) {
  const CallSite site(tree_, call);
  const Node& function = tree_[site.function];
  if (const NodeId own = class_of_super(analysis_, call); own != kNoNode) {
    // Python refuses an object that is no instance of the class.
    return {analysis_.families.of(own).open ? Value()
                                            : Value{.kind = ValueKind::kInstance, .node = own}};
  }
  ValueSet values;
  if (function.kind == Kind::kAttribute && !analysis_.shadowed.contains(function.text)) {
    for (const Value& receiver : of(function.first_child)) {
      store_.add(values, of_method_call(call, site, receiver));
    }
    return values;
  }
  for (const Value& callee : of(site.function)) {
    if (callee.kind == ValueKind::kFunction) {
      store_.add(values, returned_by(callee.node));
    } else if (callee.kind == ValueKind::kLibrary) {
      store_.add(values, of_library_call(call, site, *callee.symbol));
    } else if (is_added(callee)) {
      store_.add(values, Value{.kind = ValueKind::kAdded});
    } else {
      store_.add(values, callee.kind == ValueKind::kClass
                             ? Value{.kind = ValueKind::kInstance, .node = callee.node}
                             : Value());
    }
  }
  return values;
}

ValueSet Values::of_method_call(NodeId call, const CallSite& site, const Value& receiver) {
  const std::string_view name = tree_[site.function].text;
  if (receiver.kind == ValueKind::kLibrary && receiver.symbol->kind != SymbolKind::kNested) {
    return of_library_call(call, site, analysis_.symbols.member(*receiver.symbol, name));
  }
  if (is_added(receiver)) {
    return {of_added(name)};
  }
  if (receiver.kind == ValueKind::kText) {
    return of_text_method(site, receiver.text);
  }
  if (receiver.kind == ValueKind::kContainer) {
    return of_container_method(call, site, *receiver.contents);
  }
  if (receiver.holds_assumed() && reads_a_mapping(name, site)) {
    return {receiver};
  }
  const Entries& entries = analysis_.policy.catalog->attribute_entries(name);
  if (!assumed_type_of(entries).empty()) {
    return {assumed(assumed_type_of(entries))};
  }
  const Returns returns = returns_of(entries);
  if ((returns == Returns::kElement || returns == Returns::kSame) &&
      receiver.kind == ValueKind::kObject &&
      returns_of(receiver.symbol->entries) == Returns::kObject) {
    return returns == Returns::kSame ? ValueSet{receiver} : of_choice(site);
  }
  // A name alone proves little, so it is trusted with nothing else.
  return only(returns == Returns::kGrouped ? ValueKind::kGrouped : ValueKind::kUnknown);
}

ValueSet Values::of_library_call(NodeId call, const CallSite& site, const Symbol& symbol) {
  const Returns returns = returns_of(symbol.entries);
  switch (returns) {
    case Returns::kNumber:
      return only(ValueKind::kNumber);
    case Returns::kNumbers:
      return {store_.iterable_of(only(ValueKind::kNumber))};
    case Returns::kBuffer:
      return only(ValueKind::kBuffer);
    case Returns::kGrouped:
      return only(ValueKind::kGrouped);
    case Returns::kObject:
      return {{.kind = ValueKind::kObject, .symbol = &symbol}};
    case Returns::kCallable: {
      // Given only settings, as in `@lru_cache(maxsize=8)`, it has nothing of its own to call.
      bool settings = !site.unpacks();
      for (const NodeId argument : tree_.children(call, Role::kArgument)) {
        const Node& node = tree_[argument];
        const ValueSet& given = of(node.kind == Kind::kKeyword ? node.first_child : argument);
        settings = settings && std::ranges::all_of(given, is_plain_constant);
      }
      return only(settings ? ValueKind::kDecorator : ValueKind::kCallable);
    }
    case Returns::kContainer:
      if (!site.unpacks() && (!site.positional.empty() || site.keywords.empty())) {
        const ValueSet items =
            site.positional.empty() ? ValueSet() : store_.elements(of(site.positional.front()));
        return {made(call, {.changeable = true, .items = {items}})};
      }
      break;
    case Returns::kEnumerated:
    case Returns::kZipped:
      return of_pairs(site, returns);
    case Returns::kMapping: {
      Contents contents = contents_of_arguments(site, true);
      contents.frozen = makes_a_frozendict(symbol);
      return {made(call, std::move(contents))};
    }
    case Returns::kKeyed:
      if (site.only_positional() && site.positional.size() == 2) {
        return {made(call, {.mapping = true,
                            .frozen = makes_a_frozendict(symbol),
                            .changeable = true,
                            .items = {of(site.positional[1])},
                            .keys = {store_.elements(of(site.positional[0]))}})};
      }
      break;
    case Returns::kElement:
      return of_choice(site);
    case Returns::kAggregation:
      return of_aggregation(site, symbol);
    case Returns::kSame:
    case Returns::kType:
    case Returns::kUnknown:
      break;
  }
  if (!assumed_type_of(symbol.entries).empty()) {
    return {assumed(assumed_type_of(symbol.entries))};
  }
  if (symbol.builtin && symbol.path.ends_with(".str") && site.only_positional() &&
      site.positional.size() == 1) {
    return formatted(of(site.positional.front()), "s", "");
  }
  ValueSet values = {symbol.kind == SymbolKind::kClass
                         ? Value{.kind = ValueKind::kObject, .symbol = &symbol}
                         : Value{.kind = symbol.added ? ValueKind::kAdded : ValueKind::kUnknown}};
  // `next(iter([C]))` and the like hand a library object back; stores to it must be seen.
  if (symbol.builtin && !any_has(symbol.entries, &Entry::inspects)) {
    for (const NodeId argument : site.positional) {
      for (const Value& given : store_.merge({of(argument), store_.elements(of(argument))})) {
        if (given.kind == ValueKind::kLibrary && given.symbol->kind == SymbolKind::kClass &&
            !given.symbol->builtin) {
          store_.add(values, given);
        }
      }
    }
  }
  return values;
}

ValueSet Values::of_pairs(const CallSite& site, Returns returns) {
  if (site.unpacks() || site.positional.empty()) {
    return only(ValueKind::kUnknown);
  }
  Contents pair{.exact = true};
  if (returns == Returns::kEnumerated) {
    pair.items = {only(ValueKind::kNumber), store_.elements(of(site.positional.front()))};
  } else {
    for (const NodeId argument : site.positional) {
      pair.items.push_back(store_.elements(of(argument)));
    }
  }
  return {store_.iterable_of({store_.container(std::move(pair))})};
}

// One of the values in the first argument. With a size, the result is an array of them.
ValueSet Values::of_choice(const CallSite& site) {
  const auto weighs = [this](NodeId keyword) { return tree_[keyword].text == "p"; };
  if (site.unpacks() || site.positional.size() != 1 ||
      !std::ranges::all_of(site.keywords, weighs)) {
    return only(ValueKind::kUnknown);
  }
  const ValueSet values = store_.elements(of(site.positional.front()));
  return may_be(values, ValueKind::kContainer) ? only(ValueKind::kUnknown) : values;
}

// A column and a function. The function is checked where it is passed, by the member's own rule.
ValueSet Values::of_aggregation(const CallSite& site, const Symbol& symbol) {
  ValueSet column = site.unpacks() ? only(ValueKind::kUnknown) : ValueSet();
  if (!site.positional.empty()) {
    store_.add(column, of(site.positional.front()));
  }
  for (const NodeId keyword : site.keywords) {
    const auto checks = [&](const Entry* entry) {
      return !entry->arguments.empty() && entry->arguments.front().name == tree_[keyword].text;
    };
    if (std::ranges::none_of(symbol.entries, checks)) {
      store_.add(column, of(tree_[keyword].first_child));
    }
  }
  return {store_.container({.exact = true, .items = {column, only(ValueKind::kCallable)}})};
}

ValueSet Values::returned_by(NodeId function) {
  if (tree_[function].is_async || analysis_.generators.contains(function)) {
    return only(ValueKind::kUnknown);
  }
  if (tree_[function].kind == Kind::kLambda) {
    return of(tree_.child(function, Role::kValue));
  }
  ValueSet values =
      always_leaves(analysis_, function, Role::kBody) ? ValueSet() : only(ValueKind::kNone);
  for (const NodeId statement : returns_[function]) {
    const NodeId value = tree_[statement].first_child;
    store_.add(values, value == kNoNode ? only(ValueKind::kNone) : of(value));
  }
  return values;
}

}  // namespace snipgate
