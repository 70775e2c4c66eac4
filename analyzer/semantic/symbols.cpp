#include "analyzer/semantic/symbols.h"

#include <algorithm>
#include <utility>

#include "analyzer/policy/dotted_path.h"
#include "analyzer/semantic/added_libraries.h"

namespace snipgate {
namespace {

constexpr std::string_view kBuiltins = "builtins";
constexpr std::size_t kMostSymbols = 64;
// Ends `x = x.a` in a loop, and the paths of absurd imports.
constexpr std::size_t kLongestPath = 200;
// Where any member passes, such a path is no longer followed after this many dots.
constexpr std::ptrdiff_t kDeepestDynamicPath = 5;

SymbolKind symbol_kind(MemberKind kind) {
  switch (kind) {
    case MemberKind::kModule:
      return SymbolKind::kModule;
    case MemberKind::kClass:
      return SymbolKind::kClass;
    case MemberKind::kFunction:
      return SymbolKind::kFunction;
    case MemberKind::kValue:
    case MemberKind::kContainer:
      break;
  }
  return SymbolKind::kValue;
}

const Member* listed_member(const Symbol* owner, std::string_view name) {
  if (owner == nullptr || owner->module == nullptr) {
    return nullptr;
  }
  const auto found = owner->module->members.find(name);
  return found == owner->module->members.end() ? nullptr : &found->second;
}

bool is_dunder(std::string_view name) { return name.starts_with("__") && name.ends_with("__"); }

}  // namespace

Symbols::Symbols(const Tree& tree, const Scopes& scopes, const Policy& policy, Budget& budget)
    : tree_(tree),
      scopes_(scopes),
      policy_(policy),
      budget_(budget),
      of_binding_(scopes.bindings().size()),
      holds_symbols_(scopes.count_variables()),
      of_node_(tree.size()) {
  bind_imports();
  follow_aliases();
}

Symbol Symbols::describe(const Symbol* owner, std::string_view name, std::string path) {
  const Catalog& catalog = *policy_.catalog;
  Symbol symbol{.path = std::move(path), .parent = owner};
  symbol.waived = policy_.waives_member(symbol.path);
  if (const Member* member = listed_member(owner, name)) {
    symbol.kind = symbol_kind(member->kind);
    symbol.changeable = member->kind == MemberKind::kContainer;
    symbol.builtin = owner != nullptr && owner->path == kBuiltins;
    symbol.entries = catalog.member_entries(symbol.path);
    if (member->kind == MemberKind::kModule) {
      symbol.path = member->same;
    } else if (!member->same.empty()) {
      const Entries& same = catalog.member_entries(member->same);
      symbol.entries.insert(symbol.entries.end(), same.begin(), same.end());
    }
    symbol.module = member->kind == MemberKind::kModule ? catalog.module(symbol.path) : nullptr;
    symbol.label = Label(symbol.builtin ? name : symbol.path);
    return symbol;
  }
  if (const Module* table = catalog.module(symbol.path)) {
    symbol.kind = SymbolKind::kModule;
    symbol.module = table;
    symbol.label = Label(symbol.path);
    return symbol;
  }
  if (owner != nullptr && owner->kind != SymbolKind::kModule &&
      owner->kind != SymbolKind::kUnreviewed) {
    symbol.kind = SymbolKind::kNested;
    symbol.entries = catalog.member_entries(symbol.path);
    symbol.label = symbol.entries.empty() ? owner->label : Label(symbol.path);
    return symbol;
  }
  if (is_open(symbol, name)) {
    const std::string_view root = policy_.unreviewed_root(symbol.path);
    symbol.kind = owner == nullptr ? SymbolKind::kModule : SymbolKind::kUnreviewed;
    symbol.entries = catalog.member_entries(symbol.path);
    symbol.label = !symbol.entries.empty()            ? Label(symbol.path)
                   : root.empty() && owner != nullptr ? owner->label
                                                      : Label(root);
  } else if (std::ranges::any_of(policy_.allowed_imports, [&](const std::string& allowed) {
               return covers(symbol.path, allowed);
             })) {
    symbol.kind = SymbolKind::kModule;
    symbol.label = Label(symbol.path);
  } else if (owner == nullptr) {
    symbol.label = catalog.known_module(name);
  }
  return symbol;
}

// Whether the policy opens a path that no table lists.
bool Symbols::is_open(const Symbol& symbol, std::string_view name) const {
  const Catalog& catalog = *policy_.catalog;
  const std::string_view root = policy_.unreviewed_root(symbol.path);
  if (root == symbol.path) {
    return true;
  }
  const bool dynamic = policy_.dynamic && symbol.parent != nullptr && !name.starts_with('_') &&
                       any_covers(policy_.allowed_imports, symbol.path) &&
                       !catalog.is_omitted(symbol.path);
  // In `glob.glob`, the second name is the module's own function. So is what has an entry.
  return (dynamic || !root.empty()) && (name == root || !catalog.is_system_module(name) ||
                                        !catalog.member_entries(symbol.path).empty());
}

const Symbol& Symbols::keep(Symbol symbol, std::string_view name) {
  const bool below_added =
      symbol.parent != nullptr ? symbol.parent->added : policy_.is_added_library(symbol.path);
  symbol.added = below_added && symbol.kind != SymbolKind::kUnlisted && !symbol.waived &&
                 !leads_back(*policy_.catalog, name);
  has_added_ = has_added_ || symbol.added;
  return symbols_.emplace_back(std::move(symbol));
}

// An import statement loads `library.io` from the library's own files, or fails.
const Symbol& Symbols::submodule(const Symbol& owner, std::string_view name) {
  const Symbol& found = member(owner, name);
  if (found.kind != SymbolKind::kUnlisted || !owner.added || owner.module != nullptr ||
      !policy_.catalog->is_system_module(name) || !policy_.permits(found.path)) {
    return found;
  }
  const auto [slot, is_new] = by_path_.try_emplace("import " + found.path);
  if (is_new) {
    slot->second = &keep({SymbolKind::kUnreviewed, found.path, owner.label, {}, &owner}, name);
  }
  return *slot->second;
}

const Symbol& Symbols::member(const Symbol& owner, std::string_view name) {
  if (owner.kind == SymbolKind::kUnlisted || owner.kind == SymbolKind::kNested) {
    return owner;  // NOLINT(bugprone-return-const-ref-from-parameter): we own it
  }
  if (owner.path.size() > kLongestPath) {
    budget_.exhaust();
    return owner;  // NOLINT(bugprone-return-const-ref-from-parameter): we own it
  }
  const auto [slot, added] = by_path_.try_emplace(path_to(owner.path, name));
  if (added) {
    slot->second = &keep(describe(&owner, name, slot->first), name);
  }
  return *slot->second;
}

const Symbol& Symbols::module(std::string_view path) {
  const std::string_view root = root_of(path);
  const auto [slot, added] = by_path_.try_emplace(std::string(root));
  if (added) {
    slot->second = &keep(describe(nullptr, root, slot->first), root);
  }
  const Symbol* symbol = slot->second;
  for (path.remove_prefix(root.size()); !path.empty();) {
    const std::string_view name = root_of(path.substr(1));
    path.remove_prefix(name.size() + 1);
    if (symbol->kind != SymbolKind::kModule && symbol->kind != SymbolKind::kUnreviewed) {
      break;
    }
    symbol = &submodule(*symbol, name);
  }
  return *symbol;
}

const Symbol* Symbols::builtin(std::string_view name) {
  const Symbol& builtins = module(kBuiltins);
  return listed_member(&builtins, name) != nullptr ? &member(builtins, name) : nullptr;
}

const Symbol& Symbols::imported(NodeId alias) {
  const Node& statement = tree_[tree_[alias].parent];
  const Symbol& named =
      module(statement.kind == Kind::kImport ? tree_[alias].text : statement.text);
  if (named.kind == SymbolKind::kModule || named.kind == SymbolKind::kUnreviewed) {
    return statement.kind == Kind::kImport ? named : member(named, tree_[alias].text);
  }
  if (named.kind == SymbolKind::kUnlisted) {
    return named;
  }
  // A member can share its name with a submodule that has no table, which an import would load.
  return symbols_.emplace_back(Symbol{.path = named.path, .parent = named.parent});
}

bool Symbols::imports_an_attribute(NodeId alias) const {
  const Node& node = tree_[alias];
  return tree_[node.parent].kind == Kind::kImportFrom && node.text == "__version__";
}

void Symbols::bind_imports() {
  for (BindingId id = 0; id < scopes_.bindings().size(); ++id) {
    const Binding& binding = scopes_.bindings()[id];
    if (binding.kind == BindingKind::kModule) {
      const std::string name(scopes_.variable(binding.variable).name);
      of_binding_[id].symbols = {&module(policy_.predefined_modules.at(name))};
      holds_symbols_[binding.variable] = true;
      continue;
    }
    if (binding.kind != BindingKind::kImport) {
      of_binding_[id].other =
          binding.kind != BindingKind::kDelete && alias_value(binding) == kNoNode;
      continue;
    }
    const Node& alias = tree_[binding.node];
    if (imports_an_attribute(binding.node)) {
      of_binding_[id].other = true;
      continue;
    }
    const bool binds_root =
        tree_[alias.parent].kind == Kind::kImport && alias.first_child == kNoNode;
    of_binding_[id].symbols = {binds_root ? &module(root_of(alias.text)) : &imported(binding.node)};
    holds_symbols_[binding.variable] = true;
  }
}

NodeId Symbols::path_root(NodeId node) const {
  while (node != kNoNode && tree_[node].kind == Kind::kAttribute) {
    node = tree_[node].first_child;
  }
  return node != kNoNode && tree_[node].kind == Kind::kName ? node : kNoNode;
}

NodeId Symbols::alias_value(const Binding& binding) const {
  const NodeId value = assigned_value(tree_, binding);
  return path_root(value) != kNoNode ? value : kNoNode;
}

bool Symbols::is_aliased(NodeId node) const {
  const NodeId statement = tree_[node].parent;
  const Kind kind = tree_[statement].kind;
  if (tree_[node].role != Role::kValue || (kind != Kind::kAssign && kind != Kind::kAnnAssign) ||
      path_root(node) == kNoNode) {
    return false;
  }
  for (const NodeId target : tree_.children(statement, Role::kTarget)) {
    // A variable of a class body lives on as an attribute, where we cannot follow it.
    if (tree_[target].kind != Kind::kName || scopes_.in_class_body(scopes_.bound_by(target))) {
      return false;
    }
  }
  return true;
}

void Symbols::follow_aliases() {
  std::vector<BindingId> pending;
  std::unordered_map<VariableId, std::vector<BindingId>> readers;
  for (BindingId id = 0; id < scopes_.bindings().size(); ++id) {
    const NodeId root = path_root(alias_value(scopes_.bindings()[id]));
    if (root != kNoNode) {
      pending.push_back(id);
      readers[scopes_.reference(root).variable].push_back(id);
      readers[scopes_.reference(root).global].push_back(id);
    }
  }
  while (!pending.empty() && budget_.spend(pending.size())) {
    std::vector<VariableId> changed;
    for (const BindingId id : std::exchange(pending, {})) {
      const Binding& binding = scopes_.bindings()[id];
      if (merge(of_binding_[id], path_meaning(alias_value(binding)))) {
        if (!of_binding_[id].symbols.empty()) {
          holds_symbols_[binding.variable] = true;
        }
        changed.push_back(binding.variable);
      }
    }
    std::sort(changed.begin(), changed.end());
    changed.erase(std::unique(changed.begin(), changed.end()), changed.end());
    for (const VariableId variable : changed) {
      pending.insert(pending.end(), readers[variable].begin(), readers[variable].end());
    }
    std::sort(pending.begin(), pending.end());
  }
}

bool Symbols::merge(Meaning& into, const Meaning& from) {
  bool changed = from.other && !into.other;
  into.other = into.other || from.other;
  for (const Symbol* symbol : from.symbols) {
    if (std::ranges::find(into.symbols, symbol) != into.symbols.end()) {
      continue;
    }
    if (into.symbols.size() == kMostSymbols) {
      budget_.exhaust();
      break;
    }
    into.symbols.push_back(symbol);
    changed = true;
  }
  return changed;
}

Meaning Symbols::path_meaning(NodeId node) {
  const Node& path = tree_[node];
  return path.kind == Kind::kName ? meaning(scopes_.reference(node), path.text)
                                  : step(path_meaning(path.first_child), path.text);
}

Meaning Symbols::meaning(const Reference& reference, std::string_view name) {
  Meaning meant;
  const auto holds = [this](VariableId id) { return id != kNoVariable && holds_symbols_[id]; };
  const std::size_t bindings = scopes_.count_bindings(reference);
  if ((holds(reference.variable) || holds(reference.global)) && budget_.spend(bindings)) {
    scopes_.for_each_binding(reference, [&](BindingId id) { merge(meant, of_binding_[id]); });
  } else {
    meant.other = bindings > 0;
  }
  if (const Symbol* fallback = reference.may_be_builtin ? builtin(name) : nullptr) {
    merge(meant, {{fallback}});
  }
  meant.other = meant.other || meant.symbols.empty();
  return meant;
}

bool Symbols::is_attribute_access(const Meaning& owner, std::string_view name) {
  return owner.other || std::ranges::any_of(owner.symbols, [name](const Symbol* symbol) {
           if (symbol->kind == SymbolKind::kModule) {
             return is_dunder(name) || (symbol->module == nullptr && name.starts_with('_'));
           }
           return symbol->kind != SymbolKind::kUnlisted;
         });
}

Meaning Symbols::step(const Meaning& owner, std::string_view name) {
  Meaning meant{.other = owner.other};
  for (const Symbol* symbol : owner.symbols) {
    const bool too_deep = policy_.dynamic && symbol->kind == SymbolKind::kUnreviewed &&
                          std::ranges::count(symbol->path, '.') >= kDeepestDynamicPath;
    if (symbol->kind == SymbolKind::kNested || too_deep ||
        (is_dunder(name) && symbol->kind != SymbolKind::kUnlisted)) {
      meant.other = true;
    } else {
      merge(meant, {{&member(*symbol, name)}});
    }
  }
  return meant;
}

const Meaning& Symbols::meaning(NodeId node) {
  if (!of_node_[node]) {
    const Node& path = tree_[node];
    if (path.kind == Kind::kName) {
      of_node_[node] = meaning(scopes_.reference(node), path.text);
    } else if (path.kind == Kind::kAttribute) {
      of_node_[node] = step(meaning(path.first_child), path.text);
    } else {
      of_node_[node] = Meaning{.other = true};
    }
  }
  return *of_node_[node];
}

Entries Symbols::member_entries(NodeId node) {
  Entries entries;
  for (const Symbol* symbol : meaning(node).symbols) {
    entries.insert(entries.end(), symbol->entries.begin(), symbol->entries.end());
  }
  return entries;
}

}  // namespace snipgate
