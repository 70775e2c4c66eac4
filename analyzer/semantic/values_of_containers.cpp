// What builtin containers hold.
#include "analyzer/semantic/added_libraries.h"
#include "analyzer/semantic/values.h"

namespace snipgate {

ValueSet Values::of_display(NodeId id) {
  const Kind kind = tree_[id].kind;
  Contents contents{.mapping = kind == Kind::kDict || kind == Kind::kDictComp,
                    .exact = kind == Kind::kList || kind == Kind::kTuple,
                    .changeable = kind != Kind::kTuple && kind != Kind::kGeneratorExp};
  for (const NodeId element : tree_.children(id, Role::kElement)) {
    add_element(contents, element);
  }
  return {made(id, std::move(contents))};
}

void Values::add_element(Contents& contents, NodeId element) {
  const Node& node = tree_[element];
  if (node.kind == Kind::kPair) {
    contents.keys.push_back(of(node.first_child));
    contents.items.push_back(of(tree_.child(element, Role::kValue)));
  } else if (node.kind == Kind::kStarred) {
    contents.exact = false;
    contents.items.push_back(store_.elements(of(node.first_child)));
  } else if (node.kind == Kind::kDoubleStarred) {
    for (const Value& other : of(node.first_child)) {
      const bool known = other.contents != nullptr && other.contents->mapping;
      contents.keys.push_back(store_.elements({other}));
      contents.items.push_back(known ? store_.merge(other.contents->items)
                                     : only(ValueKind::kUnknown));
    }
  } else {
    contents.items.push_back(of(element));
  }
}

Contents Values::contents_of_arguments(const CallSite& site, bool mapping) {
  Contents contents{.mapping = mapping, .changeable = true};
  const auto put = [&contents](ValueSet key, ValueSet item) {
    contents.keys.push_back(std::move(key));
    contents.items.push_back(std::move(item));
  };
  if (site.unpacks()) {
    put(only(ValueKind::kUnknown), only(ValueKind::kUnknown));
  }
  for (const NodeId argument : site.positional) {
    for (const Value& source : of(argument)) {
      const ValueSet elements = store_.elements({source});
      if (!mapping) {
        put({}, elements);
      } else if (source.contents != nullptr && source.contents->mapping) {
        put(elements, store_.merge(source.contents->items));
      } else {
        put(store_.unpack(elements, 0, 2), store_.unpack(elements, 1, 2));
      }
    }
  }
  for (const NodeId keyword : site.keywords) {
    put({{.kind = ValueKind::kText, .text = tree_[keyword].text}}, of(tree_[keyword].first_child));
  }
  return contents;
}

Value Values::joined(NodeId operation, const Value& left, const Value& right) {
  if (tree_[operation].op == Op::kAdd) {
    return made(operation, {.changeable = left.contents->changeable,
                            .items = {store_.elements({left, right})}});
  }
  const Contents& added = *right.contents;
  if (tree_[operation].op != Op::kBitOr || !left.contents->mapping || !added.mapping ||
      !analysis_.budget.spend(left.contents->items.size() + added.items.size())) {
    return {};
  }
  Contents contents = *left.contents;
  contents.frozen = contents.frozen || added.frozen;
  contents.keys.insert(contents.keys.end(), added.keys.begin(), added.keys.end());
  contents.items.insert(contents.items.end(), added.items.begin(), added.items.end());
  return made(operation, std::move(contents));
}

Value Values::made(NodeId origin, Contents contents) {
  if (!contents.changeable) {
    return store_.container(std::move(contents));
  }
  contents.origin = origin;
  const Flow flow = follow_container(analysis_, origin, roughly_);
  const auto put = [&contents](ValueSet key, ValueSet item) {
    contents.exact = false;
    contents.items.push_back(std::move(item));
    if (contents.mapping) {
      contents.keys.push_back(std::move(key));
    }
  };
  // A store into a list may be one into a slice, which we do not follow.
  if (flow.escapes || (!contents.mapping && !flow.stores.empty())) {
    put(only(ValueKind::kUnknown), only(ValueKind::kUnknown));
  }
  for (const NodeId item : flow.appended) {
    put(only(ValueKind::kUnknown), of(item));
  }
  for (const NodeId call : flow.merges) {
    const Contents added = contents_of_arguments(CallSite(tree_, call), contents.mapping);
    put(store_.merge(added.keys), store_.merge(added.items));
  }
  for (const NodeId target : flow.stores) {
    put(of(tree_.child(target, Role::kIndex)), of(tree_.child(tree_[target].parent, Role::kValue)));
  }
  return store_.container(std::move(contents));
}

const ValueSet& Values::roughly(NodeId expression) {
  static const ValueSet kUnknown = only(ValueKind::kUnknown);
  if (is_rough_) {
    return kUnknown;
  }
  if (!rough_) {
    rough_ = std::make_unique<Values>(analysis_);
    rough_->is_rough_ = true;
  }
  return rough_->of(expression);
}

ValueSet Values::of_subscript(NodeId id) {
  const NodeId index = tree_.child(id, Role::kIndex);
  ValueSet values;
  for (const Value& owner : of(tree_[id].first_child)) {
    if (owner.kind == ValueKind::kNone) {
      continue;
    }
    if (is_added(owner) && owner.kind != ValueKind::kAssumed) {
      store_.add(values, Value{.kind = ValueKind::kAdded});
      continue;
    }
    if (owner.kind != ValueKind::kContainer) {
      store_.add(values, owner.kind == ValueKind::kGrouped || owner.kind == ValueKind::kAssumed
                             ? owner
                             : Value());
      continue;
    }
    if (tree_[index].kind != Kind::kSlice || owner.contents->mapping) {
      store_.add(values, look_up(*owner.contents, of(index)));
    }
    // Any index that is not a number may be a slice, and give a new sequence.
    if (!owner.contents->mapping && !must_be(of(index), ValueKind::kNumber)) {
      store_.add(values, made(id, {.changeable = owner.contents->changeable,
                                   .items = {store_.elements({owner})}}));
    }
  }
  return values;
}

ValueSet Values::look_up(const Contents& contents, const ValueSet& index) {
  const Value* single = index.size() == 1 ? &index.front() : nullptr;
  if (contents.mapping) {
    ValueSet values;
    for (std::size_t at = 0; at < contents.items.size() && analysis_.budget.spend(); ++at) {
      const ValueSet& keys = contents.keys[at];
      const bool differs = single != nullptr && single->is_exact_text() &&
                           std::ranges::all_of(keys, [single](const Value& key) {
                             return key.is_exact_text() && key.text != single->text;
                           });
      if (!differs) {
        store_.add(values, contents.items[at]);
      }
    }
    return values;
  }
  if (contents.exact && single != nullptr && single->integer) {
    const auto size = static_cast<std::int64_t>(contents.items.size());
    const std::int64_t at = *single->integer < 0 ? *single->integer + size : *single->integer;
    return at >= 0 && at < size ? contents.items[static_cast<std::size_t>(at)] : ValueSet();
  }
  return store_.merge(contents.items);
}

ValueSet Values::of_container_method(NodeId call, const CallSite& site, const Contents& contents) {
  const std::string_view name = tree_[site.function].text;
  if (!analysis_.budget.spend(contents.items.size())) {
    return only(ValueKind::kUnknown);
  }
  if (name == "copy") {
    return {made(call, contents)};
  }
  if (contents.mapping && (name == "keys" || name == "values")) {
    return {store_.iterable_of(store_.merge(name == "keys" ? contents.keys : contents.items))};
  }
  if (contents.mapping && name == "items") {
    const Value pair = store_.container(
        {.exact = true, .items = {store_.merge(contents.keys), store_.merge(contents.items)}});
    return {store_.iterable_of({pair})};
  }
  if (contents.mapping && name == "get" && site.only_positional() && !site.positional.empty()) {
    return store_.merge({look_up(contents, of(site.positional[0])), site.positional.size() > 1
                                                                        ? of(site.positional[1])
                                                                        : only(ValueKind::kNone)});
  }
  return store_.merge({only(ValueKind::kUnknown), store_.merge(contents.items)});
}

}  // namespace snipgate
