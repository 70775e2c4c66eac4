#include "analyzer/semantic/arguments.h"

#include <utility>

#include "analyzer/semantic/attribute_entries.h"
#include "analyzer/semantic/paths_and_urls.h"
#include "analyzer/semantic/shadowed_names.h"
#include "analyzer/semantic/usage.h"
#include "analyzer/source/identifier.h"

namespace snipgate {
namespace {

bool is_library_class(const Value& value) {
  return value.kind == ValueKind::kLibrary && value.symbol->kind == SymbolKind::kClass;
}

bool meets(const ArgumentRule& rule, const Value& value) {
  switch (rule.kind) {
    case ArgumentKind::kReadPath:
    case ArgumentKind::kWritePath:
      return value.kind == ValueKind::kNone || value.kind == ValueKind::kBuffer;
    case ArgumentKind::kAbsent:
      return value.kind == ValueKind::kNone || value.kind == ValueKind::kFalse;
    case ArgumentKind::kChoice:
      if (value.kind == ValueKind::kTrue || value.kind == ValueKind::kFalse) {
        return rule.accepts(value.kind == ValueKind::kTrue ? "True" : "False");
      }
      if (value.integer) {
        return rule.accepts(std::to_string(*value.integer));
      }
      if (is_library_class(value) && value.symbol->builtin) {
        return rule.each && rule.accepts(value.symbol->path);
      }
      return value.kind == ValueKind::kNone || (value.is_exact_text() && rule.accepts(value.text));
    case ArgumentKind::kContainer:
      return value.kind == ValueKind::kContainer;
    case ArgumentKind::kBytes:
      return value.kind == ValueKind::kBytes;
    default:
      return false;
  }
}

// The rule is broken by what cannot be shown, and not by what is written.
bool asks_for_proof(const ArgumentRule& rule) {
  return rule.kind == ArgumentKind::kContainer || rule.kind == ArgumentKind::kBytes ||
         rule.kind == ArgumentKind::kKeywordNames || rule.kind == ArgumentKind::kFieldNames;
}

// Directly above a `def`, a decorator gets a new function and nothing else.
bool decorates_a_function(const Tree& tree, NodeId call) {
  const Node& node = tree[call];
  return node.role == Role::kDecorator && tree[node.parent].kind == Kind::kFunctionDef &&
         tree[node.next_sibling].role != Role::kDecorator;
}

// A statement of its own, the item of a `with` that has no `as`, or a function's decorator.
bool is_discarded(const Tree& tree, NodeId call) {
  const Node& node = tree[call];
  return tree[node.parent].kind == Kind::kExpression || decorates_a_function(tree, call) ||
         (tree[node.parent].kind == Kind::kWithItem && node.next_sibling == kNoNode);
}

bool is_scalar(const Value& value) {
  return value.kind == ValueKind::kNumber || value.kind == ValueKind::kNone ||
         value.kind == ValueKind::kTrue || value.kind == ValueKind::kFalse;
}

// A field is a name, or a tuple that starts with one, as in `("x", List[int])`.
ValueSet without_field_types(const ValueSet& fields) {
  ValueSet names;
  for (const Value& field : fields) {
    const Contents* parts = field.contents;
    if (parts != nullptr && parts->exact && !parts->changeable && !parts->items.empty()) {
      names.insert(names.end(), parts->items.front().begin(), parts->items.front().end());
    } else {
      names.push_back(field);
    }
  }
  return names;
}

// A library that keeps such a value can return it, and it may then be changed unseen.
bool holds_changeable(const Contents& contents, Budget& budget) {
  return std::ranges::any_of(contents.items, [&](const ValueSet& item) {
    return std::ranges::any_of(item, [&](const Value& value) {
      return value.contents != nullptr && (!budget.spend() || value.contents->changeable ||
                                           holds_changeable(*value.contents, budget));
    });
  });
}

}  // namespace

void ArgumentReader::read_mapped(NodeId iterable, const Callee& callee) {
  lasting_ = true;
  for (const Entry* entry : callee.entries) {
    for (const ArgumentRule& rule : entry->arguments) {
      if (rule.position == 0U) {
        read({iterable, values_.store().elements(values_.of(iterable))},
             {{}, callee.label, entry, rule.kind, &rule, false, callee.waived});
      }
    }
  }
}

void ArgumentReader::read_call(NodeId call, const Callee& callee) {
  if (!must_be_called(callee.entries)) {
    return;
  }
  const CallSite site(tree_, call);
  const NodeId receiver = any_has(callee.entries, &Entry::class_method) ? kNoNode : callee.receiver;
  for (const Entry* entry : callee.entries) {
    for (const ArgumentRule& rule : entry->arguments) {
      if (analysis_.policy.dynamic && asks_for_proof(rule)) {
        continue;
      }
      ArgumentUse unproven{tree_[call].span, callee.label, entry, rule.kind, &rule, false,
                           callee.waived};
      if (rule.kind == ArgumentKind::kWrapped || rule.kind == ArgumentKind::kDiscarded) {
        if (!(rule.kind == ArgumentKind::kWrapped ? decorates_a_function(tree_, call)
                                                  : is_discarded(tree_, call))) {
          facts_.arguments.push_back(unproven);
        }
        continue;
      }
      lasting_ = lasting_ || rule.kind == ArgumentKind::kKeywordNames ||
                 rule.kind == ArgumentKind::kFieldNames || rule.kind == ArgumentKind::kFormula;
      if (rule.kind == ArgumentKind::kKeywordNames) {
        read_keyword_names(site, unproven);
        continue;
      }
      unproven.alone = rule.kind == ArgumentKind::kDispatch && receiver != kNoNode &&
                       has_one_operand(call, site);
      unproven.known_strings_only = rule.kind == ArgumentKind::kDispatch && receiver != kNoNode &&
                                    may_be(values_.of(receiver), ValueKind::kAssumed) &&
                                    are_exempt(analysis_, values_.of(receiver), *entry);
      for (const Given& given : find(site, rule, receiver)) {
        if (rule.kind != ArgumentKind::kSettingsGroup) {
          read(given, unproven);
        } else if (!SettingReader(analysis_, values_, facts_)
                        .accepts_group(given.values, site, rule)) {
          facts_.arguments.push_back(unproven);
        }
      }
      if (rule.keywords) {
        read_named_aggregations(site, receiver, unproven);
      }
    }
  }
}

// All its arguments but one are numbers, truth values or None.
bool ArgumentReader::has_one_operand(NodeId call, const CallSite& site) {
  if (site.unpacks()) {
    return false;
  }
  std::size_t operands = 0;
  for (const NodeId argument : tree_.children(call, Role::kArgument)) {
    const Node& node = tree_[argument];
    const ValueSet& given = values_.of(node.kind == Kind::kKeyword ? node.first_child : argument);
    operands += std::ranges::all_of(given, is_scalar) ? 0 : 1;
  }
  return operands == 1;
}

// A value of unknown type can be a library's class only if the snippet uses one as a value: the
// rules leave no other way to a class.
ArgumentReader::Bound ArgumentReader::binding_of(const CallSite& site, NodeId receiver) {
  if (receiver == kNoNode || (site.positional.empty() && site.unplaced.empty())) {
    return Bound::kYes;
  }
  const ValueSet& owners = values_.of(receiver);
  if (!owners.empty() && std::ranges::all_of(owners, is_library_class)) {
    return Bound::kNo;
  }
  if (must_be(owners, ValueKind::kGrouped)) {
    return Bound::kYes;
  }
  return uses_class_as_value(analysis_) || may_be(owners, ValueKind::kLibrary) ? Bound::kPerhaps
                                                                               : Bound::kYes;
}

std::vector<ArgumentReader::Given> ArgumentReader::find(const CallSite& site,
                                                        const ArgumentRule& rule, NodeId receiver) {
  std::vector<Given> found;
  const auto take = [&](NodeId argument) { found.push_back({argument, values_.of(argument)}); };
  const Bound bound = binding_of(site, receiver);
  bool filled = false;
  if (rule.position) {
    const std::size_t first = *rule.position + static_cast<std::size_t>(bound == Bound::kNo);
    const std::size_t last = *rule.position + static_cast<std::size_t>(bound != Bound::kYes);
    filled = last < site.positional.size();
    for (std::size_t at = first; at < site.positional.size(); ++at) {
      if (at <= last || (rule.rest && (first != last || (at - first) % rule.step == 0))) {
        take(site.positional[at]);
      }
    }
    for (const NodeId argument : site.unplaced) {
      if (!analysis_.policy.dynamic && (rule.rest || last >= site.positional.size())) {
        const Node& node = tree_[argument];
        node.kind == Kind::kStarred
            ? found.push_back({argument, values_.store().elements(values_.of(node.first_child))})
            : take(argument);
      }
    }
  }
  if (const NodeId named = site.find(tree_, std::nullopt, rule.name); named != kNoNode) {
    take(named);
  } else if (!rule.name.empty() && !rule.keywords && !filled) {
    find_in_mappings(site, rule.name, found);
  }
  return found;
}

void ArgumentReader::find_in_mappings(const CallSite& site, std::string_view name,
                                      std::vector<Given>& found) {
  // Under `dynamic`, only what is known to be passed counts.
  const bool certain = analysis_.policy.dynamic;
  const auto may_match = [name, certain](const Value& key) {
    return key.is_exact_text() ? key.text == name : !certain;
  };
  for (const NodeId argument : site.mappings) {
    for (const Value& mapping : values_.of(tree_[argument].first_child)) {
      if (mapping.contents == nullptr || !mapping.contents->mapping) {
        found.push_back({argument, certain ? ValueSet() : only(ValueKind::kUnknown)});
        continue;
      }
      for (std::size_t at = 0; at < mapping.contents->keys.size() && analysis_.budget.spend();
           ++at) {
        const ValueSet& keys = mapping.contents->keys[at];
        if (std::ranges::any_of(keys, may_match)) {
          found.push_back({argument, mapping.contents->items[at]});
        }
      }
    }
  }
}

void ArgumentReader::read(const Given& given, ArgumentUse unproven) {
  unproven.span = tree_[given.place].span;
  lasting_ =
      lasting_ || (analysis_.scopes.has_cells() && may_be(given.values, ValueKind::kContainer) &&
                   !is_written_in_place(given.place));
  switch (unproven.kind) {
    case ArgumentKind::kAttribute:
      return strings_.read_attribute_name(given.values, unproven);
    case ArgumentKind::kDispatch:
      // Given None, the library dispatches on the keywords, which only some rules read.
      if (!unproven.rule->keywords && may_be(given.values, ValueKind::kNone)) {
        facts_.arguments.push_back(unproven);
      }
      return strings_.read_dispatch(given.values, unproven);
    case ArgumentKind::kFormat:
      return strings_.read_format(given.values, unproven);
    case ArgumentKind::kColumnExpression:
    case ArgumentKind::kVariableExpression:
    case ArgumentKind::kFormula:
      return strings_.read_expression(given.values, unproven, given.place);
    case ArgumentKind::kSettings:
      if (!SettingReader(analysis_, values_, facts_).accepts(given.values, *unproven.rule)) {
        facts_.arguments.push_back(std::move(unproven));
      }
      return;
    case ArgumentKind::kFieldNames:
      if (may_shadow(given.values)) {
        unproven.kind = ArgumentKind::kChoice;
        facts_.arguments.push_back(std::move(unproven));
      }
      return;
    case ArgumentKind::kPath:
    case ArgumentKind::kUrl:
      return read_location(given, unproven);
    case ArgumentKind::kReadPath:
    case ArgumentKind::kWritePath:
      read_location(given, unproven);
      [[fallthrough]];
    default:
      if (!std::ranges::all_of(given.values, [&](const Value& value) {
            if (unproven.rule->each && value.contents != nullptr) {
              read({given.place, values_.store().elements({value})}, unproven);
              return !value.contents->mapping ||
                     !holds_changeable(*value.contents, analysis_.budget);
            }
            return analysis_.budget.spend(value.text.size()) && meets(*unproven.rule, value);
          })) {
        facts_.arguments.push_back(std::move(unproven));
      }
  }
}

// A display that holds no container from elsewhere, so that no variable leads to any part of it.
bool ArgumentReader::is_written_in_place(NodeId node) {
  const Kind kind = tree_[node].kind;
  if (kind != Kind::kList && kind != Kind::kTuple && kind != Kind::kDict && kind != Kind::kPair) {
    return kind == Kind::kString || kind == Kind::kInteger || kind == Kind::kLambda ||
           ((kind == Kind::kName || kind == Kind::kAttribute) &&
            !may_be(values_.of(node), ValueKind::kContainer));
  }
  for (const NodeId part : tree_.children(node)) {
    if (!is_written_in_place(part)) {
      return false;
    }
  }
  return true;
}

// Whether a field of one of these names could pass for a library's method.
bool ArgumentReader::may_shadow(const ValueSet& names) {
  return std::ranges::any_of(names, [this](const Value& value) {
    if (!analysis_.budget.spend(1 + value.text.size())) {
      return true;
    }
    if (value.contents != nullptr) {
      return may_shadow(without_field_types(values_.store().elements({value})));
    }
    if (!value.is_exact_text()) {
      const bool no_name = is_scalar(value) || is_library_class(value);
      return !no_name && trusts_a_method(analysis_, std::nullopt);
    }
    for (std::string_view rest = value.text; !rest.empty();) {
      const auto length = std::ranges::find_if_not(rest, is_ascii_word) - rest.begin();
      const std::string_view word = rest.substr(0, static_cast<std::size_t>(length));
      rest.remove_prefix(std::min(rest.size(), word.size() + 1));
      if (trusts_a_method(analysis_, word)) {
        return true;
      }
    }
    return false;
  });
}

void ArgumentReader::read_keyword_names(const CallSite& site, ArgumentUse unproven) {
  const auto read_names = [&](NodeId place, const ValueSet& names) {
    if (!std::ranges::all_of(names, [&](const Value& name) {
          return name.is_exact_text() && unproven.rule->accepts(name.text) &&
                 !trusts_a_method(analysis_, name.text);
        })) {
      unproven.span = tree_[place].span;
      facts_.arguments.push_back(unproven);
    }
  };
  for (const NodeId keyword : site.keywords) {
    read_names(keyword, {{.kind = ValueKind::kText, .text = tree_[keyword].text}});
  }
  for (const NodeId argument : site.mappings) {
    read_names(argument, values_.store().elements(values_.of(tree_[argument].first_child)));
  }
}

void ArgumentReader::read_location(const Given& given, const ArgumentUse& unproven) {
  builds_paths_ = builds_paths_ || unproven.kind == ArgumentKind::kPath;
  // Where the capability is lacking, that is the finding.
  const bool lacks = analysis_.policy.lacks(*unproven.entry) ||
                     (unproven.kind == ArgumentKind::kReadPath &&
                      !analysis_.policy.grants(Capability::kReadFile)) ||
                     (unproven.kind == ArgumentKind::kWritePath &&
                      !analysis_.policy.grants(Capability::kWriteFile));
  const ArgumentRule& rule = *unproven.rule;
  const bool lifted = unproven.kind == ArgumentKind::kPath && !rule.needs.empty() &&
                      (unproven.waived || !analysis_.policy.lacks(rule.needs));
  if ((lacks && !unproven.waived) || lifted) {
    return;
  }
  ValueSet places = given.values;
  std::erase_if(places, [&rule](const Value& it) {
    return it.is_exact_text() && !rule.except.empty() && rule.except.matches(it.text);
  });
  unproven.kind == ArgumentKind::kUrl ? read_urls(places, unproven.span, facts_)
                                      : read_paths(places, unproven.span, analysis_.budget, facts_);
}

void ArgumentReader::read_unpacked_function(const CallSite& site, const ArgumentUse& unproven) {
  std::vector<Given> found;
  find_in_mappings(site, unproven.rule->name, found);
  for (const Given& given : found) {
    read(given, unproven);
  }
}

void ArgumentReader::read_named_aggregations(const CallSite& site, NodeId receiver,
                                             const ArgumentUse& unproven) {
  // With a function, the keywords are only passed on to it.
  const NodeId function = site.find(tree_, unproven.rule->position, unproven.rule->name);
  const ValueSet owners = receiver != kNoNode ? values_.of(receiver) : ValueSet();
  const Bound bound = binding_of(site, receiver);
  const auto gives_function = [&](NodeId argument) {
    return argument != kNoNode && !may_be(values_.of(argument), ValueKind::kNone);
  };
  // Through a class the first argument is the object, and only a table's method reads keywords.
  const NodeId shifted =
      site.find(tree_, unproven.rule->position.value_or(0) + 1, unproven.rule->name);
  if (gives_function(bound == Bound::kNo ? shifted : function)) {
    return bound == Bound::kPerhaps ? read_unpacked_function(site, unproven) : void();
  }
  const bool grouped = must_be(owners, ValueKind::kGrouped);
  const auto read_one = [&](NodeId place, const ValueSet& values, bool column_first) {
    for (const Value& value : values) {
      const bool pair = column_first && value.contents != nullptr && value.contents->exact &&
                        !value.contents->changeable && value.contents->items.size() == 2;
      read({place, pair ? value.contents->items.back() : ValueSet{value}}, unproven);
    }
  };
  // Under the function's own name a pair is two functions, so a key must be known to differ.
  const auto names_a_result = [&](const Value& key) {
    return key.kind == ValueKind::kText && key.text != unproven.rule->name;
  };
  for (const NodeId keyword : site.keywords) {
    read_one(tree_[keyword].first_child, values_.of(tree_[keyword].first_child), grouped);
  }
  for (const NodeId argument : site.mappings) {
    for (const Value& mapping : values_.of(tree_[argument].first_child)) {
      const bool known = mapping.contents != nullptr && mapping.contents->mapping;
      const ValueSet keys = values_.store().elements({mapping});
      read_one(argument,
               known ? values_.store().merge(mapping.contents->items) : only(ValueKind::kUnknown),
               grouped && std::ranges::all_of(keys, names_a_result));
    }
  }
}

}  // namespace snipgate
