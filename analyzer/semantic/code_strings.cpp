#include "analyzer/semantic/code_strings.h"

#include <utility>

#include "analyzer/policy/dotted_path.h"
#include "analyzer/semantic/added_libraries.h"
#include "analyzer/semantic/format_string.h"
#include "analyzer/semantic/formula.h"
#include "analyzer/semantic/live_code.h"

namespace snipgate {
namespace {

// No attribute or label has so long a name.
constexpr std::size_t kLongestName = 200;
// A name costs memory, as a fact and perhaps as a finding.
constexpr std::size_t kStepsPerFact = 8;

bool is_name(const Value& value) {
  return value.text.size() <= kLongestName && value.is_exact_text();
}

// Such a value is no text, and holds none.
bool is_inert(const Value& value, const Catalog& catalog) {
  return value.kind == ValueKind::kNone || value.kind == ValueKind::kNumber ||
         value.kind == ValueKind::kTrue || value.kind == ValueKind::kFalse ||
         is_callable(value, catalog);
}

bool is_harmless_when_dispatched(const Entry* entry) {
  return std::ranges::find(entry->harmless_when, Access::kDispatched) != entry->harmless_when.end();
}

// With `changes`, the member binds variables instead.
bool looks_up_variables(const Entries& entries) {
  return any_has(entries, &Entry::names_variables) && !any_has(entries, &Entry::changes);
}

// `node[a, b]`, `node[a:b]` or `node[[a]]`: the subscript is no text.
bool has_plain_subscript(const Tree& tree, NodeId node) {
  const NodeId access = tree[node].parent;
  if (tree[access].kind != Kind::kSubscript || tree[access].first_child != node) {
    return false;
  }
  const Kind index = tree[tree.child(access, Role::kIndex)].kind;
  return index == Kind::kTuple || index == Kind::kSlice || index == Kind::kList;
}

bool reaches_code(const Symbol& symbol) {
  return std::ranges::any_of(symbol.entries, [](const Entry* entry) {
    return std::ranges::any_of(entry->needs,
                               [](Capability need) {
                                 return need == Capability::kEvaluate ||
                                        need == Capability::kReflect ||
                                        need == Capability::kRawMemory;
                               }) ||
           (!entry->arguments.empty() && entry->arguments.front().kind == ArgumentKind::kAttribute);
  });
}

}  // namespace

const std::unordered_set<VariableId>& CodeStrings::variables() {
  if (!std::exchange(variables_complete_, true) && may_name_any_variable()) {
    names_all_ = true;
    for (const Binding& binding : analysis_.scopes.bindings()) {
      variables_.insert(binding.variable);
    }
  }
  return variables_;
}

// Whether a member that looks variables up may get a text as its whole subscript.
bool CodeStrings::may_name_any_variable() {
  bool mentioned = false;
  for (const SymbolUse& use : facts_.symbols) {
    if (looks_up_variables(use.symbol->entries)) {
      if (use.origin == Origin::kString) {
        return true;
      }
      mentioned = true;
    }
  }
  const Tree& tree = analysis_.tree;
  for (NodeId id = 0; mentioned && id < tree.size(); ++id) {
    if (!analysis_.is_live(id)) {
      continue;
    }
    if ((tree[id].kind == Kind::kName || tree[id].kind == Kind::kAttribute) &&
        tree[id].context == Context::kLoad &&
        looks_up_variables(analysis_.symbols.member_entries(id)) &&
        !has_plain_subscript(tree, id)) {
      return true;
    }
    // In a class body, an import makes an attribute, which can go anywhere.
    if (tree[id].kind == Kind::kAlias &&
        analysis_.scopes.in_class_body(analysis_.scopes.bound_by(id))) {
      return true;
    }
  }
  return false;
}

// Whether the value is an instance of a class under `rule->of`, and so not a format string.
bool CodeStrings::is_formatter(const Value& value, const ArgumentRule* rule) const {
  const auto is_under = [rule](const Symbol* symbol) {
    return rule != nullptr && !rule->of.empty() && covers(rule->of, symbol->path);
  };
  if (value.kind == ValueKind::kInstance) {
    const std::vector<const Symbol*>& bases = analysis_.families.of(value.node).bases;
    return rule != nullptr && std::ranges::all_of(bases, is_under);
  }
  return (value.kind == ValueKind::kObject || value.kind == ValueKind::kAssumed) &&
         is_under(value.symbol);
}

void CodeStrings::add_unproven(ArgumentUse unproven, bool malformed) {
  unproven.malformed = malformed;
  facts_.arguments.push_back(std::move(unproven));
}

void CodeStrings::add_attribute(Span span, std::string_view name, Origin origin) {
  facts_.attributes.push_back({span, std::string(name),
                               analysis_.policy.catalog->attribute_entries(name), Usage::kValue,
                               origin});
  if (is_lenient()) {
    std::erase_if(facts_.attributes.back().entries, is_shared);
  }
  // The receiver is the template, and is unknown here.
  for (const Entry* entry : facts_.attributes.back().entries) {
    if (entry->format_receiver) {
      add_unproven({span, Label(name), entry, ArgumentKind::kFormat});
    }
  }
}

void CodeStrings::read_attribute_name(const ValueSet& values, const ArgumentUse& unproven) {
  for (const Value& value : values) {
    is_name(value) ? add_attribute(unproven.span, value.text, Origin::kString)
                   : add_unproven(unproven);
  }
}

void CodeStrings::read_dispatch(const ValueSet& values, const ArgumentUse& unproven) {
  const Catalog& catalog = *analysis_.policy.catalog;
  for (const Value& value : values) {
    if (!analysis_.budget.spend(kStepsPerFact)) {
      return;
    }
    if (value.kind == ValueKind::kContainer && unproven.rule->single) {
      continue;
    }
    if (value.contents != nullptr) {
      for (const ValueSet& item : value.contents->items) {
        read_dispatch(item, unproven);
      }
      if (value.contents->frozen) {
        for (const ValueSet& key : value.contents->keys) {
          read_dispatch(key, unproven);
        }
      }
    } else if (is_name(value)) {
      add_attribute(unproven.span, value.text, Origin::kString);
      if (unproven.alone) {
        std::erase_if(facts_.attributes.back().entries, is_harmless_when_dispatched);
      }
      if (!unproven.rule->fallback.empty() && !is_lenient()) {
        const Symbol& member =
            analysis_.symbols.member(analysis_.symbols.module(unproven.rule->fallback), value.text);
        // The library calls what it finds, so a module or a constant of that name does nothing.
        if (!member.entries.empty() || catalog.is_omitted(member.path)) {
          facts_.symbols.push_back({unproven.span, &member, Usage::kValue, Origin::kString});
        }
      }
    } else if (value.kind == ValueKind::kText || value.kind == ValueKind::kFragment ||
               (!unproven.known_strings_only && !is_inert(value, catalog) && !is_added(value))) {
      add_unproven(unproven);
    }
  }
}

void CodeStrings::read_format(const ValueSet& values, const ArgumentUse& unproven) {
  for (const Value& value : values) {
    if (unproven.rule != nullptr && unproven.rule->each && value.contents != nullptr) {
      for (const ValueSet& item : value.contents->items) {
        analysis_.budget.spend() ? read_format(item, unproven) : void();
      }
      continue;
    }
    if (value.kind != ValueKind::kText) {
      // As a receiver, a callable may hold the unbound method: `str.format(template, x)`.
      const bool unbound =
          unproven.rule == nullptr && is_callable(value, *analysis_.policy.catalog);
      if (unbound || !(is_inert(value, *analysis_.policy.catalog) || value.contents != nullptr ||
                       is_formatter(value, unproven.rule))) {
        add_unproven(unproven);
      }
      continue;
    }
    const std::optional<FormatString> format = analysis_.budget.spend(value.text.size() / 4)
                                                   ? parse_format_string(value.text)
                                                   : std::nullopt;
    if (!format) {
      add_unproven(unproven, true);
      continue;
    }
    for (const std::string_view name : format->attributes) {
      read_attribute_name({{.kind = ValueKind::kText, .text = name}}, unproven);
    }
  }
}

void CodeStrings::read_expression(const ValueSet& values, const ArgumentUse& unproven,
                                  NodeId place) {
  for (const Value& value : values) {
    if (unproven.kind == ArgumentKind::kFormula && value.contents != nullptr &&
        value.contents->mapping) {
      for (const ValueSet& item : value.contents->items) {
        analysis_.budget.spend() ? read_expression(item, unproven, place) : void();
      }
      continue;
    }
    if (value.kind != ValueKind::kText) {
      if (value.kind != ValueKind::kNone) {
        add_unproven(unproven);
      }
      continue;
    }
    if (!analysis_.budget.spend(value.text.size())) {
      return;
    }
    if (unproven.kind == ArgumentKind::kFormula) {
      read_formula(value.text, unproven, place);
      continue;
    }
    const std::optional<Expression> expression =
        parse_expression_string(value.text, unproven.kind == ArgumentKind::kVariableExpression);
    if (!expression) {
      add_unproven(unproven, true);
      continue;
    }
    for (const ExpressionPath& path : expression->paths) {
      read_path(path, unproven, place);
    }
  }
}

void CodeStrings::read_formula(std::string_view text, const ArgumentUse& unproven, NodeId place) {
  const std::optional<std::vector<FormulaName>> names = parse_formula(text, unproven.rule->pattern);
  if (!names) {
    return add_unproven(unproven, true);
  }
  for (FormulaName name : *names) {
    if (name.place == FormulaPlace::kTerm) {
      continue;
    }
    // Columns are often called `type` or `open`. Anywhere else, a builtin may end up being called.
    const Symbol* builtin = analysis_.symbols.builtin(name.path.root);
    name.path.called =
        name.place != FormulaPlace::kWrapped ||
        (builtin != nullptr &&
         (reaches_code(*builtin) || may_be_own((*names)[name.wrapper].path, unproven, place)));
    read_path(name.path, unproven, place);
  }
}

// The snippet's function, or a method of some value, can keep or call what it is given.
bool CodeStrings::may_be_own(const ExpressionPath& function, const ArgumentUse& unproven,
                             NodeId place) {
  const bool bound = analysis_.scopes.lookup(place, function.root).variable != kNoVariable ||
                     analysis_.scopes.lookup_global(function.root).variable != kNoVariable;
  return bound ? read_root(function, unproven, place).other : !function.attributes.empty();
}

Meaning CodeStrings::read_root(const ExpressionPath& path, const ArgumentUse& unproven,
                               NodeId place) {
  if (path.root.starts_with("__")) {
    facts_.special_names.push_back({unproven.span, path.root});
  }
  const bool variable = path.marked || unproven.kind != ArgumentKind::kColumnExpression;
  // A bare name is a column. Where it is used like a module or a function, we do not rely on that.
  if (path.root.empty() || (!variable && !path.called && path.attributes.empty())) {
    return {.other = true};
  }
  // The library searches the frame and the globals, where a closure's variable may be missing.
  Meaning meant;
  bool bound = false;
  for (Reference reference :
       {analysis_.scopes.lookup(place, path.root), analysis_.scopes.lookup_global(path.root)}) {
    reference.may_be_builtin = path.called && reference.variable == kNoVariable && !bound;
    bound = bound || reference.variable != kNoVariable;
    variables_.insert(reference.variable);
    const Meaning more = analysis_.symbols.meaning(reference, path.root);
    if (reference.variable != kNoVariable || reference.may_be_builtin) {
      meant.symbols.insert(meant.symbols.end(), more.symbols.begin(), more.symbols.end());
      meant.other = meant.other || more.other;
    }
  }
  if (path.marked && !bound && needs_a_value_now(analysis_, place, kNoVariable)) {
    facts_.undefined_names.push_back({unproven.span, path.root});
  }
  meant.other = meant.other || !variable || meant.symbols.empty();
  return meant;
}

void CodeStrings::read_path(const ExpressionPath& path, const ArgumentUse& unproven, NodeId place) {
  Meaning meant = read_root(path, unproven, place);
  for (std::size_t at = 0; at <= path.attributes.size(); ++at) {
    const bool last = at == path.attributes.size();
    for (const Symbol* symbol : meant.symbols) {
      facts_.symbols.push_back(
          {unproven.span, symbol, last ? Usage::kValue : Usage::kPath, Origin::kString});
      if (settings_entry(symbol->entries) != nullptr) {
        facts_.library_stores.push_back(unproven.span);
      }
    }
    if (last) {
      break;
    }
    if (Symbols::is_attribute_access(meant, path.attributes[at])) {
      add_attribute(unproven.span, path.attributes[at], Origin::kString);
    }
    meant = analysis_.symbols.step(meant, path.attributes[at]);
  }
}

}  // namespace snipgate
