#include "analyzer/semantic/collect_facts.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "analyzer/policy/dotted_path.h"
#include "analyzer/semantic/added_libraries.h"
#include "analyzer/semantic/arguments.h"
#include "analyzer/semantic/attribute_entries.h"
#include "analyzer/semantic/class_only_members.h"
#include "analyzer/semantic/class_patterns.h"
#include "analyzer/semantic/code_strings.h"
#include "analyzer/semantic/literals.h"
#include "analyzer/semantic/live_code.h"
#include "analyzer/semantic/methods.h"
#include "analyzer/semantic/paths_and_urls.h"
#include "analyzer/semantic/private_names.h"
#include "analyzer/semantic/result_binding.h"
#include "analyzer/semantic/stores.h"
#include "analyzer/semantic/string_constants.h"
#include "analyzer/semantic/usage.h"
#include "analyzer/semantic/values.h"
#include "analyzer/source/identifier.h"

namespace snipgate {
namespace {

constexpr std::size_t kLongestMember = 100;

enum class Lasts : std::uint8_t { kNo, kIfDeferred, kYes };

// One pass over the tree, in source order.
class FactCollector {
 public:
  FactCollector(AnalysisState& analysis, const Lasting& earlier)
      : analysis_(analysis),
        built_paths_(earlier.builds_paths),
        used_register_(earlier.uses_register),
        tree_(analysis.tree),
        catalog_(*analysis.policy.catalog),
        values_(analysis),
        strings_(analysis, facts_),
        arguments_(analysis, values_, strings_, facts_),
        settings_(analysis, values_, facts_),
        dynamic_(analysis.policy.dynamic),
        binds_any_name_(earlier.binds_any_name) {}

  // Not if expression strings name variables that the values were worked out without.
  bool is_settled() {
    if (dynamic_) {
      return true;
    }
    const std::size_t exposed = analysis_.exposed.size();
    analysis_.exposed.insert(strings_.variables().begin(), strings_.variables().end());
    return analysis_.exposed.size() == exposed || !analysis_.budget.spend(tree_.size());
  }

  // Whether a later cell could overturn what has just been read of this node.
  Lasts take_lasting(NodeId id) {
    if (dynamic_) {
      return Lasts::kNo;
    }
    const bool by_arguments = arguments_.take_lasting();
    if (std::exchange(lasting_, false) || (by_arguments && !finishes(id))) {
      return Lasts::kYes;
    }
    return by_arguments ? Lasts::kIfDeferred : Lasts::kNo;
  }

  void note(Lasting& lasting) {
    lasting.exposes_all = strings_.names_all();
    lasting.class_as_value = uses_class_as_value(analysis_);
    lasting.builds_paths = arguments_.builds_paths();
    lasting.binds_any_name = binds_any_name_;
    lasting.uses_register = uses_register(facts_);
    lasting.defers_calls = std::ranges::any_of(facts_.symbols, [](const SymbolUse& use) {
      // Of a library without a table, nothing is known.
      const Symbol& it = *use.symbol;
      return any_has(it.entries, &Entry::defers) || it.kind == SymbolKind::kUnreviewed;
    });
  }

  Facts finish() && {
    if (analysis_.policy.literal_caps) {
      facts_.literals = count_literals(analysis_, values_);
    }
    if (!dynamic_) {
      read_overrides();
    }
    if (!analysis_.families.all.empty() && (used_register_ || uses_register(facts_))) {
      find_open_patterns(analysis_, facts_);
    }
    const bool builds_paths = built_paths_ || arguments_.builds_paths();
    if (builds_paths || analysis_.policy.grants(Capability::kReadFile)) {
      read_joined_paths(analysis_, values_, !builds_paths, facts_);
    }
    if (!analysis_.policy.denied_texts.empty()) {
      facts_.texts = find_texts(analysis_, values_);
    }
    if (binds_any_name_) {
      facts_.undefined_names.clear();
    }
    if (dynamic_) {
      mark_defined_attributes(analysis_, facts_);
    }
    return std::move(facts_);
  }

  void visit(NodeId id) {
    for (const NodeId child : tree_.children(id)) {
      visit(child);
    }
    read(id);
  }

  void read(NodeId id) {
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
      case Kind::kCall:
        return indirect_call(id);
      case Kind::kAlias:
        return alias(id);
      case Kind::kClassDef:
        class_header(id);
        [[fallthrough]];
      case Kind::kFunctionDef:
      case Kind::kParameter:
      case Kind::kTypeParam:
      case Kind::kIdentifier:
        return special_name(id, node.text, Usage::kStored);
      case Kind::kMatchKeyword:
        return strings_.add_attribute(node.name_span, node.text, Origin::kCode);
      case Kind::kDoubleStarred:
        return node.role == Role::kArgument ? keyword(id) : void();
      case Kind::kKeyword:
      case Kind::kString:
        keyword(id);
        return protocol_name(id);
      default:
        return;
    }
  }

 private:
  // Whether the call is done with its arguments when it returns, as any of a grouped table is.
  bool finishes(NodeId function) {
    const Node& node = tree_[function];
    if (call_of(tree_, function) == kNoNode) {
      return false;
    }
    const auto is_done = [](const Entries& entries) {
      return !must_be_called(entries) || any_has(entries, &Entry::finishes);
    };
    return std::ranges::all_of(analysis_.symbols.meaning(function).symbols,
                               [&](const Symbol* symbol) { return is_done(symbol->entries); }) &&
           (node.kind != Kind::kAttribute || is_done(catalog_.attribute_entries(node.text)) ||
            must_be(values_.of(node.first_child), ValueKind::kGrouped));
  }

  // What a subclass binds, the library reads as if it had been set on each instance.
  void read_overrides() {
    for (const Binding& binding : analysis_.scopes.bindings()) {
      const Variable& variable = analysis_.scopes.variable(binding.variable);
      if (!analysis_.scopes.in_class_body(binding.variable)) {
        continue;
      }
      const Family& family = analysis_.families.of(analysis_.scopes.scope(variable.scope).node);
      const bool inherits = family.open || !family.bases.empty();
      if (variable.name.starts_with('_')
              ? inherits
              : !family.is_plain() && binding.kind != BindingKind::kDefinition) {
        facts_.attributes.push_back({tree_[binding.node].name_span, std::string(variable.name),
                                     catalog_.attribute_entries(variable.name), Usage::kStored,
                                     Origin::kCode, true});
      }
    }
  }

  void class_header(NodeId id) {
    facts_.constructs.push_back({tree_[id].name_span, ConstructKind::kClass});
    for (const NodeId argument : tree_.children(id, Role::kArgument)) {
      const Node& node = tree_[argument];
      if (node.kind == Kind::kDoubleStarred ||
          (node.kind == Kind::kKeyword && node.text == "metaclass")) {
        facts_.constructs.push_back({node.span, ConstructKind::kMetaclass});
      }
    }
  }

  // Some options are taken by so many callables that they are recognised by name alone.
  void keyword(NodeId id) {
    const Node& node = tree_[id];
    if (node.kind == Kind::kDoubleStarred) {
      for (const Value& key : values_.store().elements(values_.of(node.first_child))) {
        if (any_has(catalog_.keyword_entries(key.text), &Entry::only_as_keyword)) {
          option(node.span, key.text, true);
        }
      }
      return;
    }
    const NodeId value = node.kind == Kind::kKeyword ? node.first_child
                         : node.role == Role::kKey   ? node.next_sibling
                                                     : kNoNode;
    if (value == kNoNode ||
        (tree_[value].kind != Kind::kFalse && tree_[value].kind != Kind::kNone)) {
      option(node.name_span, node.text, node.kind == Kind::kKeyword && !is_for_added(id));
    }
  }

  bool is_for_added(NodeId keyword) {
    const Node& call = tree_[tree_[keyword].parent];
    return call.kind == Kind::kCall && !catalog_.keyword_entries(tree_[keyword].text).empty() &&
           values_.comes_from_added(call.first_child);
  }

  void option(Span span, std::string_view name, bool as_keyword) {
    for (const Entry* entry : catalog_.keyword_entries(name)) {
      if (as_keyword || !entry->only_as_keyword) {
        facts_.attributes.push_back({span, std::string(name), {entry}, Usage::kCalled});
      }
    }
  }

  void special_name(NodeId id, std::string_view text, Usage usage) {
    if (text.starts_with("__") && text.find_first_not_of('_') != std::string_view::npos) {
      const VariableId variable = usage == Usage::kStored ? analysis_.scopes.bound_by(id)
                                                          : analysis_.scopes.reference(id).variable;
      facts_.special_names.push_back(
          {tree_[id].name_span, std::string(text), usage,
           variable != kNoVariable && analysis_.scopes.in_class_body(variable) &&
               (text != "__slots__" || declares_plain_slots(tree_, id))});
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
    if (!loaded && !dynamic_ && changes_library_in_place(analysis_, values_, id)) {
      facts_.library_stores.push_back(node.span);
    }
    const Meaning& meant = analysis_.symbols.meaning(id);
    if (meant.symbols.empty() && !node.text.starts_with("__") && !has_value(id) &&
        needs_a_value_now(analysis_, id, analysis_.scopes.reference(id).variable)) {
      facts_.undefined_names.push_back({node.span, std::string(node.text)});
    }
    const bool falls_through =
        !meant.symbols.empty() && analysis_.scopes.reference(id).may_be_builtin;
    for (const Symbol* symbol : meant.symbols) {
      const bool predefined = symbol->kind == SymbolKind::kModule &&
                              analysis_.policy.predefined_modules.contains(std::string(node.text));
      mention(id, *symbol,
              predefined || (falls_through && symbol == analysis_.symbols.builtin(node.text)));
    }
  }

  bool has_value(NodeId name) {
    const Reference& reference = analysis_.scopes.reference(name);
    bool bound = analysis_.scopes.count_bindings(reference) > 2;
    if (!bound) {
      analysis_.scopes.for_each_binding(reference, [&](BindingId id) {
        bound = bound || analysis_.scopes.bindings()[id].kind != BindingKind::kDelete;
      });
    }
    return bound;
  }

  static bool binds_variables(const Symbol& symbol) {
    return any_has(symbol.entries, &Entry::names_variables) &&
           any_has(symbol.entries, &Entry::changes);
  }

  void mention(NodeId id, const Symbol& symbol, bool named) {
    Usage usage = usage_of(analysis_, id);
    if (usage == Usage::kValue && is_annotation(analysis_, id)) {
      usage = Usage::kInspected;
      // A later cell may use a type alias as a value.
      lasting_ = true;
    }
    // As a base, `NamedTuple` gets its fields from the class's body, where they are in sight.
    if (tree_[id].role == Role::kArgument && tree_[tree_[id].parent].kind == Kind::kClassDef &&
        must_be_called(symbol.entries) && any_has(symbol.entries, &Entry::plain_base)) {
      usage = Usage::kCalled;
    }
    const Callee callee{symbol.entries, symbol.label, symbol.waived};
    if (const NodeId iterable =
            usage == Usage::kValue ? mapped_over(analysis_, id, symbol) : kNoNode;
        iterable != kNoNode) {
      usage = Usage::kCalled;
      arguments_.read_mapped(iterable, callee);
    }
    // The import of such a member is harmless, so each use of it is judged.
    const bool for_classes = is_made_for_classes(analysis_, symbol);
    // A later class may join the family that it declares.
    lasting_ = lasting_ || for_classes;
    facts_.symbols.push_back(
        {tree_[id].name_span, &symbol, usage, Origin::kCode, named || for_classes,
         for_classes && (usage == Usage::kInspected || declares(analysis_, id, symbol)),
         tree_[tree_[id].parent].kind == Kind::kExpression});
    binds_any_name_ = binds_any_name_ || (dynamic_ && binds_variables(symbol));
    if (settings_entry(symbol.entries) != nullptr) {
      settings_.read_mention(id, symbol, usage);
    }
    if (dynamic_ && symbol.kind == SymbolKind::kModule) {
      member_by_name(id, symbol);
    }
    const NodeId call = call_of(tree_, id);
    if (call == kNoNode) {
      return;
    }
    arguments_.read_call(call, callee);
    if (any_has(symbol.entries, &Entry::changes)) {
      change(tree_[id].next_sibling, tree_[call].span);
    }
    if (returns_of(symbol.entries) == Returns::kType) {
      const CallSite site(tree_, call);
      if (!site.only_positional() || site.positional.size() != 1 ||
          !is_only_inspected(analysis_, call)) {
        facts_.escaping_type_calls.push_back(tree_[call].span);
      }
    }
  }

  // `getattr(module, "name")`. With a default, the code only asks whether there is such a member.
  void member_by_name(NodeId id, const Symbol& module) {
    const Node& call = tree_[tree_[id].parent];
    const NodeId name = tree_[id].next_sibling;
    if (call.kind != Kind::kCall || tree_[call.first_child].next_sibling != id || name == kNoNode ||
        tree_[name].next_sibling != kNoNode ||
        !is_builtin(analysis_, call.first_child, "getattr")) {
      return;
    }
    for (const Value& value : values_.of(name)) {
      if (value.is_exact_text() && !value.text.starts_with('_') &&
          value.text.size() < kLongestMember && std::ranges::all_of(value.text, is_ascii_word)) {
        facts_.symbols.push_back({tree_[name].span, &analysis_.symbols.member(module, value.text),
                                  Usage::kValue, Origin::kString});
      }
    }
  }

  void attribute(NodeId id) {
    const Node& node = tree_[id];
    const NodeId owner = node.first_child;
    store(id);
    const Meaning& before = analysis_.symbols.meaning(owner);
    if (node.context == Context::kLoad) {
      for (const Symbol* symbol : analysis_.symbols.meaning(id).symbols) {
        // Past an unlisted member a path goes nowhere, and has been reported.
        if (std::ranges::find(before.symbols, symbol) == before.symbols.end() ||
            symbol->kind != SymbolKind::kUnlisted) {
          mention(id, *symbol, true);
        }
      }
    }
    if (!Symbols::is_attribute_access(before, node.text)) {
      return;
    }
    AttributeUse use{node.name_span, std::string(node.text),
                     entries_for_attribute(analysis_, values_, id), usage_of(analysis_, id)};
    if (node.text.starts_with('_')) {
      use.own = is_own_attribute(analysis_, values_, id) || is_permitted_path(id) ||
                (dynamic_ && is_on_own_object(analysis_, id));
    }
    // `df.type == "a"` reads a column; were it a method, nothing would come of it.
    if (is_compared_with_text(id) || (!use.entries.empty() && awaits_a_global(analysis_, id))) {
      std::erase_if(use.entries, [](const Entry* entry) { return !entry->frame; });
    }
    read_on_other_library(id, use);
    facts_.attributes.push_back(use);
    read_method(id, use);
  }

  // Moves out of `use` the entries that may be about another library's attribute of the same name.
  // Their constant strings and paths are still read.
  void read_on_other_library(NodeId id, AttributeUse& use) {
    const NodeId owner = tree_[id].first_child;
    const Entries& on_added = entries_on_added(catalog_, use.name);
    if (use.usage == Usage::kCalled && must_be_called(on_added) &&
        values_.comes_from_added(owner)) {
      arguments_.read_call(tree_[id].parent, {on_added, Label(use.name)});
    }
    if (std::ranges::none_of(use.entries, is_shared) ||
        !(dynamic_ || values_.comes_from_added(owner))) {
      return;
    }
    AttributeUse shared = use;
    std::erase_if(shared.entries, std::not_fn(is_shared));
    std::erase_if(use.entries, is_shared);
    const std::size_t unproven = facts_.arguments.size();
    strings_.set_doubtful(true);
    read_method(id, shared);
    strings_.set_doubtful(false);
    facts_.arguments.resize(unproven);
  }

  void read_method(NodeId id, const AttributeUse& use) {
    const Node& node = tree_[id];
    const NodeId owner = node.first_child;
    if (use.usage == Usage::kCalled) {
      arguments_.read_call(node.parent, {use.entries, use.label(),
                                         analysis_.policy.waives_attribute(use.name), owner});
    }
    for (const Entry* entry : use.entries) {
      if (entry->format_receiver && use.usage != Usage::kStored) {
        strings_.read_format(values_.of(owner),
                             {tree_[owner].span, use.label(), entry, ArgumentKind::kFormat});
      }
    }
    if (any_has(use.entries, &Entry::changes) &&
        !(node.text == "update" && settings_.is_settings(owner))) {
      const bool unbound =
          use.usage == Usage::kCalled && analysis_.symbols.is_surely(owner, [](const Symbol& it) {
            return it.kind == SymbolKind::kClass;
          });
      change(unbound ? node.next_sibling : owner, node.span);
    }
  }

  void indirect_call(NodeId call) {
    const NodeId function = tree_[call].first_child;
    if (!dynamic_ && tree_[function].kind != Kind::kAttribute &&
        analysis_.symbols.meaning(function).symbols.empty() &&
        may_be_changing_function(values_, function)) {
      change(tree_[function].next_sibling, tree_[call].span);
    }
  }

  void change(NodeId changed, Span span) {
    if (!dynamic_ && changed != kNoNode && is_library_value(analysis_, values_, changed)) {
      facts_.library_stores.push_back(span);
    }
  }

  bool is_compared_with_text(NodeId id) const {
    const Node& node = tree_[id];
    return tree_[node.parent].kind == Kind::kCompare && tree_[node.parent].first_child == id &&
           tree_[node.next_sibling].kind == Kind::kString;
  }

  // A policy may list two steps, such as `__class__.__name__`, without listing the first.
  bool is_permitted_path(NodeId id) const {
    const Node& next = tree_[tree_[id].parent];
    return next.kind == Kind::kAttribute && next.context == Context::kLoad &&
           analysis_.policy.permits_private_attribute(path_to(tree_[id].text, next.text));
  }

  void store(NodeId id) {
    if (!dynamic_ && tree_[id].context != Context::kLoad && !settings_.sets_a_key(id) &&
        stores_to_library(analysis_, values_, id)) {
      facts_.library_stores.push_back(tree_[id].span);
    }
  }

  void alias(NodeId id) {
    const Node& node = tree_[id];
    const Node& statement = tree_[node.parent];
    if (node.text == "*") {
      return star_import(node.span, statement);
    }
    if (statement.text.starts_with('.')) {
      facts_.constructs.push_back({statement.span, ConstructKind::kRelativeImport});
      return;
    }
    if (node.first_child == kNoNode) {
      special_name(id, root_of(node.text), Usage::kStored);
    }
    // In a class body, an import makes an attribute, which can go anywhere.
    const Usage usage = analysis_.scopes.in_class_body(analysis_.scopes.bound_by(id))
                            ? Usage::kValue
                            : Usage::kImported;
    const Symbol& symbol = analysis_.symbols.imported(id);
    if (statement.kind == Kind::kImport) {
      return import_path(node.name_span, symbol, nullptr, usage);
    }
    const Symbol& module = analysis_.symbols.module(statement.text);
    import_path(statement.name_span, module, nullptr, Usage::kImported);
    if (analysis_.symbols.imports_an_attribute(id)) {
      facts_.symbols.push_back({node.name_span, &symbol, Usage::kImported, Origin::kCode, false});
      return strings_.add_attribute(node.name_span, node.text, Origin::kCode);
    }
    import_path(node.name_span, symbol, &module, usage);
  }

  // The names of a system module would no longer be judged as its members.
  void star_import(Span span, const Node& statement) {
    binds_any_name_ = true;
    if (!dynamic_ || statement.text.starts_with('.') ||
        catalog_.is_system_module(root_of(statement.text)) ||
        !analysis_.policy.permits(statement.text)) {
      facts_.constructs.push_back({span, ConstructKind::kStarImport});
    } else {
      import_path(statement.name_span, analysis_.symbols.module(statement.text), nullptr,
                  Usage::kImported);
    }
  }

  // An import loads every module on its path, so each step below `known` is a use.
  void import_path(Span span, const Symbol& last, const Symbol* known, Usage usage) {
    for (const Symbol* step = &last; step != known && step != nullptr; step = step->parent) {
      facts_.symbols.push_back(
          {span, step, step == &last ? usage : Usage::kImported, Origin::kCode, true,
           usage == Usage::kImported && is_made_for_classes(analysis_, *step)});
      if (usage != Usage::kImported && settings_entry(step->entries) != nullptr) {
        facts_.library_stores.push_back(span);
      }
      if (step->kind == SymbolKind::kUnreviewed && step->parent != nullptr) {
        strings_.set_doubtful(step->parent->added);
        strings_.add_attribute(span, step->path.substr(step->path.rfind('.') + 1), Origin::kCode);
        strings_.set_doubtful(false);
      }
    }
  }

  AnalysisState& analysis_;
  // By earlier cells.
  bool built_paths_;
  bool used_register_;
  const Tree& tree_;
  const Catalog& catalog_;
  Facts facts_;
  Values values_;
  CodeStrings strings_;
  ArgumentReader arguments_;
  SettingReader settings_;
  bool dynamic_;
  bool binds_any_name_;
  bool lasting_ = false;
};

}  // namespace

std::optional<Facts> collect_facts(AnalysisState& analysis) {
  FactCollector collector(analysis, {});
  collector.visit(analysis.tree.root());
  if (!collector.is_settled()) {
    return std::nullopt;
  }
  Facts facts = std::move(collector).finish();
  facts.df = find_result_binding(analysis, "df");
  return facts;
}

std::optional<Facts> collect_facts(AnalysisState& analysis, const Cells& cells, Lasting& lasting) {
  const LiveCode live = find_live_code(analysis, cells);
  FactCollector collector(analysis, cells.earlier);
  std::vector<bool> listed(analysis.tree.size());
  for (const NodeId id : cells.earlier.mentions) {
    listed[id] = true;
  }
  lasting = {};
  std::vector<NodeId> finished;
  for (const NodeId id : live.nodes) {
    collector.read(id);
    const Lasts lasts = collector.take_lasting(id);
    if (lasts != Lasts::kNo && !listed[id] && !is_never_called(analysis, id)) {
      (lasts == Lasts::kYes ? lasting.mentions : finished).push_back(id);
    }
  }
  if (!collector.is_settled()) {
    return std::nullopt;
  }
  collector.note(lasting);
  if (cells.earlier.defers_calls || lasting.defers_calls) {
    lasting.mentions.insert(lasting.mentions.end(), finished.begin(), finished.end());
  }
  list_deferred_code(analysis, cells, live, lasting);
  return std::move(collector).finish();
}

}  // namespace snipgate
