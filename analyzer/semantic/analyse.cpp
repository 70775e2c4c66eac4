#include "analyzer/semantic/analyse.h"

#include <algorithm>
#include <utility>

#include "analyzer/policy/dotted_path.h"
#include "analyzer/semantic/arguments.h"
#include "analyzer/semantic/code_strings.h"
#include "analyzer/semantic/literals.h"
#include "analyzer/semantic/result_binding.h"
#include "analyzer/semantic/stores.h"
#include "analyzer/semantic/usage.h"
#include "analyzer/semantic/values.h"

namespace snipgate {
namespace {

constexpr std::size_t kBaseSteps = 200'000;
constexpr std::size_t kStepsPerByte = 20;

// Attributes that are stored to; and keywords and words in strings, which can become the fields of
// a named tuple or a result object, where the tables make a promise about a method of that name.
std::unordered_set<std::string_view> forgeable_names(const Tree& tree, const Catalog& catalog) {
  std::unordered_set<std::string_view> names;
  for (NodeId id = 0; id < tree.size(); ++id) {
    const Node& node = tree[id];
    if (node.kind == Kind::kAttribute && node.context == Context::kStore) {
      names.insert(node.text);
    } else if (node.kind == Kind::kKeyword ||
               (node.kind == Kind::kString && tree[node.parent].kind != Kind::kExpression)) {
      for (std::string_view rest = node.text; !rest.empty();) {
        const std::string_view word = rest.substr(0, rest.find_first_of(" ,"));
        rest.remove_prefix(std::min(rest.size(), word.size() + 1));
        const Entries& entries = catalog.attribute_entries(word);
        if (must_be_called(entries) || returns_of(entries) == Returns::kGrouped) {
          names.insert(word);
        }
      }
    }
  }
  return names;
}

// Each target of an assignment and each parameter is found by a walk over its siblings.
std::size_t cost_of_wide_statements(const Tree& tree) {
  constexpr std::size_t kSiblingsPerStep = 16;
  std::vector<std::uint32_t> width(tree.size());
  std::size_t walked = 0;
  for (NodeId id = 0; id < tree.size(); ++id) {
    if (tree[id].role == Role::kTarget || tree[id].role == Role::kParameter) {
      walked += ++width[tree[id].parent];
    }
  }
  return walked / kSiblingsPerStep;
}

// One pass over the tree, in source order.
class FactCollector {
 public:
  explicit FactCollector(Model& model)
      : model_(model),
        tree_(model.tree),
        catalog_(*model.policy.catalog),
        values_(model),
        strings_(model, facts_),
        arguments_(model, values_, strings_, facts_) {}

  // Fails if expression strings name variables that the values were worked out without.
  bool collect() {
    visit(tree_.root());
    const std::size_t exposed = model_.exposed.size();
    model_.exposed.insert(strings_.variables().begin(), strings_.variables().end());
    return model_.exposed.size() == exposed;
  }

  Facts finish() && {
    if (model_.policy.literal_caps) {
      facts_.literals = count_literals(model_, values_);
    }
    facts_.df = find_result_binding(model_, "df");
    if (imports_star_) {
      facts_.undefined_names.clear();
    }
    return std::move(facts_);
  }

 private:
  void visit(NodeId id) {
    for (const NodeId child : tree_.children(id)) {
      visit(child);
    }
    const Node& node = tree_[id];
    if (node.is_async || node.kind == Kind::kAwait) {
      facts_.constructs.push_back({node.name_span, ConstructKind::kAsync});
    }
    switch (node.kind) {
      case Kind::kName:
        return name(id);
      case Kind::kAttribute:
        return attribute(id);
      case Kind::kSubscript:
        return store(id);
      case Kind::kAlias:
        return alias(id);
      case Kind::kClassDef:
        facts_.constructs.push_back({node.name_span, ConstructKind::kClass});
        [[fallthrough]];
      case Kind::kFunctionDef:
      case Kind::kParameter:
      case Kind::kTypeParam:
      case Kind::kIdentifier:
        return special_name(id, node.text, Usage::kStored);
      case Kind::kMatchKeyword:
        return strings_.add_attribute(node.name_span, node.text, Origin::kCode);
      case Kind::kKeyword:
      case Kind::kString:
        return protocol_name(id);
      default:
        return;
    }
  }

  void special_name(NodeId id, std::string_view text, Usage usage) {
    if (text.starts_with("__") && text.find_first_not_of('_') != std::string_view::npos) {
      const VariableId variable = model_.scopes.bound_by(id);
      facts_.special_names.push_back(
          {tree_[id].name_span, std::string(text), usage,
           variable != kNoVariable && model_.scopes.in_class_body(variable)});
    }
  }

  // Some objects serve their keys or keywords as attributes, and so take on a protocol.
  void protocol_name(NodeId id) {
    const Node& node = tree_[id];
    if (node.text.starts_with("__") &&
        (node.kind == Kind::kKeyword || !catalog_.attribute_entries(node.text).empty())) {
      strings_.add_attribute(node.name_span, node.text, Origin::kString);
    }
  }

  void name(NodeId id) {
    const Node& node = tree_[id];
    const bool loaded = node.context == Context::kLoad;
    special_name(id, node.text, loaded ? Usage::kValue : Usage::kStored);
    if (!loaded && tree_[node.parent].kind != Kind::kAugAssign) {
      return;
    }
    const Meaning& meant = model_.symbols.meaning(id);
    if (meant.symbols.empty() && !node.text.starts_with("__") && !has_value(id)) {
      facts_.undefined_names.push_back({node.span, std::string(node.text)});
    }
    const bool falls_through = !meant.symbols.empty() && model_.scopes.reference(id).may_be_builtin;
    for (const Symbol* symbol : meant.symbols) {
      mention(id, *symbol, falls_through && symbol == model_.symbols.builtin(node.text));
    }
  }

  bool has_value(NodeId name) {
    const Reference& reference = model_.scopes.reference(name);
    bool bound = model_.scopes.count_bindings(reference) > 2;
    if (!bound) {
      model_.scopes.for_each_binding(reference, [&](BindingId id) {
        bound = bound || model_.scopes.bindings()[id].kind != BindingKind::kDelete;
      });
    }
    return bound;
  }

  void mention(NodeId id, const Symbol& symbol, bool named) {
    Usage usage = usage_of(model_, id);
    if (usage == Usage::kValue && is_annotation(model_, id)) {
      usage = Usage::kInspected;
    }
    facts_.symbols.push_back({tree_[id].name_span, &symbol, usage, Origin::kCode, named});
    const NodeId call = call_of(tree_, id);
    if (call == kNoNode) {
      return;
    }
    arguments_.read_call(call, symbol.entries, symbol.label, kNoNode);
    if (any_has(symbol.entries, &Entry::changes)) {
      change(tree_[id].next_sibling, tree_[call].span);
    }
    if (returns_of(symbol.entries) == Returns::kType) {
      const CallSite site(tree_, call);
      if (!site.only_positional() || site.positional.size() != 1 ||
          !is_only_inspected(model_, call)) {
        facts_.kept_types.push_back(tree_[call].span);
      }
    }
  }

  void attribute(NodeId id) {
    const Node& node = tree_[id];
    const NodeId owner = node.first_child;
    store(id);
    const Meaning& before = model_.symbols.meaning(owner);
    if (node.context == Context::kLoad) {
      for (const Symbol* symbol : model_.symbols.meaning(id).symbols) {
        // Past an unlisted member a path goes nowhere, and has been reported.
        if (std::find(before.symbols.begin(), before.symbols.end(), symbol) ==
                before.symbols.end() ||
            symbol->kind != SymbolKind::kUnlisted) {
          mention(id, *symbol, true);
        }
      }
    }
    if (!Symbols::is_attribute_access(before, node.text)) {
      return;
    }
    AttributeUse use{node.name_span, std::string(node.text), entries_on(owner, node.text),
                     usage_of(model_, id)};
    if (is_compared_with_text(id)) {
      // `df.type == "a"` reads a column; were it a method, nothing would come of it.
      std::erase_if(use.entries, [](const Entry* entry) { return !entry->frame; });
    }
    facts_.attributes.push_back(use);
    if (use.usage == Usage::kCalled) {
      arguments_.read_call(node.parent, use.entries, use.label(), owner);
    }
    for (const Entry* entry : use.entries) {
      if (entry->format_receiver && use.usage != Usage::kStored) {
        strings_.read_format(values_.of(owner),
                             {tree_[owner].span, use.label(), entry, ArgumentKind::kFormat});
      }
    }
    if (any_has(use.entries, &Entry::changes)) {
      const bool unbound =
          use.usage == Usage::kCalled && model_.symbols.is_surely(owner, [](const Symbol& it) {
            return it.kind == SymbolKind::kClass;
          });
      change(unbound ? node.next_sibling : owner, node.span);
    }
  }

  void change(NodeId changed, Span span) {
    if (changed != kNoNode && is_library_value(values_, changed)) {
      facts_.library_stores.push_back(span);
    }
  }

  bool is_compared_with_text(NodeId id) const {
    const Node& node = tree_[id];
    return tree_[node.parent].kind == Kind::kCompare && tree_[node.parent].first_child == id &&
           tree_[node.next_sibling].kind == Kind::kString;
  }

  Entries entries_on(NodeId receiver, std::string_view name) {
    Entries entries = catalog_.attribute_entries(name);
    std::erase_if(entries, [&](const Entry* entry) {
      if (entry->not_on.empty()) {
        return false;
      }
      const ValueSet& owners = values_.of(receiver);
      return !owners.empty() && std::all_of(owners.begin(), owners.end(), [&](const Value& owner) {
        return owner.symbol != nullptr && any_covers(entry->not_on, owner.symbol->path);
      });
    });
    return entries;
  }

  void store(NodeId id) {
    if (tree_[id].context != Context::kLoad && stores_to_library(model_, values_, id)) {
      facts_.library_stores.push_back(tree_[id].span);
    }
  }

  void alias(NodeId id) {
    const Node& node = tree_[id];
    const Node& statement = tree_[node.parent];
    if (node.text == "*") {
      imports_star_ = true;
      facts_.constructs.push_back({node.span, ConstructKind::kStarImport});
      return;
    }
    if (statement.text.starts_with('.')) {
      facts_.constructs.push_back({statement.span, ConstructKind::kRelativeImport});
      return;
    }
    if (node.first_child == kNoNode) {
      special_name(id, root_of(node.text), Usage::kStored);
    }
    // In a class body, an import makes an attribute, which can go anywhere.
    const Usage usage =
        model_.scopes.in_class_body(model_.scopes.bound_by(id)) ? Usage::kValue : Usage::kImported;
    const Symbol& symbol = model_.symbols.imported(id);
    if (statement.kind == Kind::kImport) {
      return import_path(node.name_span, symbol, nullptr, usage);
    }
    const Symbol& module = model_.symbols.module(statement.text);
    import_path(statement.name_span, module, nullptr, Usage::kImported);
    import_path(node.name_span, symbol, &module, usage);
  }

  // An import loads every module on its path, so each step below `known` is a use.
  void import_path(Span span, const Symbol& last, const Symbol* known, Usage usage) {
    for (const Symbol* step = &last; step != known && step != nullptr; step = step->parent) {
      facts_.symbols.push_back({span, step, step == &last ? usage : Usage::kImported});
      if (step->kind == SymbolKind::kUnreviewed && step->parent != nullptr) {
        strings_.add_attribute(span, step->path.substr(step->path.rfind('.') + 1), Origin::kCode);
      }
    }
  }

  Model& model_;
  const Tree& tree_;
  const Catalog& catalog_;
  Facts facts_;
  Values values_;
  CodeStrings strings_;
  ArgumentReader arguments_;
  bool imports_star_ = false;
};

}  // namespace

Facts analyse(const Tree& tree, const Policy& policy, const std::vector<std::string>& inputs) {
  Budget budget(kBaseSteps + kStepsPerByte * tree[tree.root()].span.end);
  if (!budget.spend(cost_of_wide_statements(tree))) {
    return {.df = {ResultState::kAssigned}, .exhausted = true};
  }
  const Scopes scopes(tree, inputs);
  Symbols symbols(tree, scopes, policy, budget);
  Model model{tree,         policy, scopes, symbols, budget, forgeable_names(tree, *policy.catalog),
              {kNoVariable}};
  for (;;) {
    FactCollector collector(model);
    if (collector.collect() || !budget.spend(tree.size())) {
      Facts facts = std::move(collector).finish();
      facts.exhausted = budget.exhausted();
      facts.symbol_storage = std::move(symbols).release();
      return facts;
    }
  }
}

}  // namespace snipgate
