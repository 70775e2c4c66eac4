#include "analyzer/semantic/setting_keys.h"

#include <string>

namespace snipgate {
namespace {

bool is_no_text(const Value& value) {
  return (value.kind == ValueKind::kObject || value.kind == ValueKind::kAssumed) &&
         returns_of(value.symbol->entries) == Returns::kObject;
}

}  // namespace

bool SettingReader::is_settings(NodeId node) {
  return analysis_.symbols.is_surely(
      node, [](const Symbol& symbol) { return settings_entry(symbol.entries) != nullptr; });
}

void SettingReader::read_mention(NodeId node, const Symbol& symbol, Usage usage) {
  const Entry* entry = settings_entry(symbol.entries);
  const NodeId parent = tree_[node].parent;
  const Node& access = tree_[parent];
  bool accepted = false;
  if (access.kind == Kind::kSubscript && access.first_child == node &&
      access.context == Context::kStore) {
    const bool plain = tree_[access.parent].kind == Kind::kAssign;
    accepted = accepts_item(
        values_.of(tree_.child(parent, Role::kIndex)),
        plain ? values_.of(tree_.child(access.parent, Role::kValue)) : only(ValueKind::kUnknown),
        entry->settings, "");
  } else if (usage == Usage::kPath && access.text == "update" &&
             call_of(tree_, parent) != kNoNode) {
    accepted = accepts_update(access.parent, entry->settings);
  } else if (is_only_read(node, usage)) {
    return;
  } else if (usage == Usage::kPath) {
    accepted = names_a_key(node, entry->settings);
  } else {
    return facts_.library_stores.push_back(tree_[node].span);
  }
  if (!accepted) {
    facts_.arguments.push_back({access.span, symbol.label, entry, ArgumentKind::kSettings});
  }
}

// `options.display.width`, read or set.
bool SettingReader::names_a_key(NodeId node, const SettingKeys& keys) const {
  std::string key;
  for (; tree_[tree_[node].parent].kind == Kind::kAttribute; node = tree_[node].parent) {
    key.append(key.empty() ? "" : ".").append(tree_[tree_[node].parent].text);
  }
  return tree_[node].role != Role::kFunction && keys.allow.matches(key) &&
         !keys.deny.matches(key) && !keys.no_text.matches(key) &&
         key.find('.') != std::string::npos;
}

bool SettingReader::sets_a_key(NodeId target) {
  NodeId owner = tree_[target].first_child;
  while (tree_[target].kind == Kind::kAttribute && tree_[owner].kind == Kind::kAttribute &&
         !is_settings(owner)) {
    owner = tree_[owner].first_child;
  }
  return is_settings(owner);
}

bool SettingReader::is_only_read(NodeId node, Usage usage) {
  const Node& parent = tree_[tree_[node].parent];
  if (usage == Usage::kPath) {
    return parent.text == "get" || parent.text == "keys" || parent.text == "values" ||
           parent.text == "items";
  }
  if (parent.kind == Kind::kCall && tree_[parent.first_child].kind == Kind::kAttribute &&
      usage == Usage::kValue) {
    return tree_[parent.first_child].text == "update" &&
           is_settings(tree_[parent.first_child].first_child);
  }
  return usage == Usage::kAliased || usage == Usage::kInspected ||
         tree_[node].role == Role::kIter ||
         (parent.kind == Kind::kSubscript && parent.first_child == node &&
          parent.context == Context::kLoad);
}

bool SettingReader::accepts_update(NodeId call, const SettingKeys& keys) {
  const CallSite site(tree_, call);
  return site.unplaced.empty() && accepts_keywords(site, keys, "") &&
         std::ranges::all_of(site.positional, [&](NodeId argument) {
           return is_settings(argument) ||
                  std::ranges::all_of(values_.of(argument), [&](const Value& value) {
                    return accepts_mapping(value, keys, "");
                  });
         });
}

const SettingKeys* SettingReader::keys_of(const ArgumentRule& rule) const {
  const Entry* entry = settings_entry(analysis_.policy.catalog->member_entries(rule.of));
  return entry != nullptr ? &entry->settings : nullptr;
}

bool SettingReader::accepts(const ValueSet& values, const ArgumentRule& rule) {
  const SettingKeys* keys = keys_of(rule);
  return keys != nullptr && std::ranges::all_of(values, [&](const Value& value) {
           if (!analysis_.budget.spend(1 + value.text.size())) {
             return false;
           }
           if (value.contents != nullptr && !value.contents->mapping) {
             return accepts(values_.store().elements({value}), rule);
           }
           return value.kind == ValueKind::kNone ||
                  (value.is_exact_text() && rule.accepts(value.text)) ||
                  accepts_mapping(value, *keys, "");
         });
}

bool SettingReader::accepts_group(const ValueSet& groups, const CallSite& site,
                                  const ArgumentRule& rule) {
  const SettingKeys* keys = keys_of(rule);
  return keys != nullptr && std::ranges::all_of(groups, [&](const Value& group) {
           if (group.contents != nullptr) {
             return accepts_group(values_.store().elements({group}), site, rule);
           }
           return group.is_exact_text() && analysis_.budget.spend(group.text.size()) &&
                  accepts_keywords(site, *keys, std::string(group.text) + ".");
         });
}

bool SettingReader::accepts_keywords(const CallSite& site, const SettingKeys& keys,
                                     std::string_view prefix) {
  const auto keyword_passes = [&](NodeId keyword) {
    return accepts_item({{.kind = ValueKind::kText, .text = tree_[keyword].text}},
                        values_.of(tree_[keyword].first_child), keys, prefix);
  };
  const auto mapping_passes = [&](NodeId unpacked) {
    return std::ranges::all_of(values_.of(tree_[unpacked].first_child), [&](const Value& value) {
      return accepts_mapping(value, keys, prefix);
    });
  };
  return std::ranges::all_of(site.keywords, keyword_passes) &&
         std::ranges::all_of(site.mappings, mapping_passes);
}

bool SettingReader::accepts_mapping(const Value& value, const SettingKeys& keys,
                                    std::string_view prefix) {
  if (value.contents == nullptr || !value.contents->mapping) {
    return false;
  }
  for (std::size_t at = 0; at < value.contents->items.size(); ++at) {
    if (!accepts_item(value.contents->keys[at], value.contents->items[at], keys, prefix)) {
      return false;
    }
  }
  return true;
}

bool SettingReader::accepts_item(const ValueSet& names, const ValueSet& given,
                                 const SettingKeys& keys, std::string_view prefix) {
  // Any setting may be switched off.
  const bool off = must_be(given, ValueKind::kFalse);
  return std::ranges::all_of(names, [&](const Value& name) {
    if (!name.is_exact_text() || !analysis_.budget.spend(1 + name.text.size())) {
      return false;
    }
    const std::string key = std::string(prefix).append(name.text);
    return off || (keys.allow.matches(key) && !keys.deny.matches(key) &&
                   (!keys.no_text.matches(key) || std::ranges::all_of(given, is_no_text)));
  });
}

}  // namespace snipgate
