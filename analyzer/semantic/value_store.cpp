#include "analyzer/semantic/value_store.h"

#include <utility>

namespace snipgate {
namespace {

constexpr std::size_t kMostValues = 128;
constexpr std::size_t kLongestText = std::size_t{1} << 16U;
constexpr std::size_t kDeepestContents = 12;
constexpr std::size_t kBytesPerStep = 16;

}  // namespace

bool is_callable(const Value& value, const Catalog& catalog) {
  if (value.kind != ValueKind::kLibrary) {
    return value.kind == ValueKind::kFunction || value.kind == ValueKind::kClass ||
           value.kind == ValueKind::kCallable || value.kind == ValueKind::kDecorator;
  }
  const Symbol& symbol = *value.symbol;
  if (symbol.kind == SymbolKind::kNested) {
    return catalog.is_method(std::string_view(symbol.path).substr(symbol.parent->path.size() + 1));
  }
  return symbol.kind == SymbolKind::kClass || symbol.kind == SymbolKind::kFunction ||
         symbol.kind == SymbolKind::kUnreviewed;
}

void ValueStore::add(ValueSet& into, const Value& value) {
  budget_.spend(1 + into.size() / kBytesPerStep);
  const Value kept = into.size() < kMostValues ? value : Value();
  if (std::none_of(into.begin(), into.end(),
                   [&kept](const Value& held) { return held.is(kept); })) {
    into.push_back(kept);
  }
}

void ValueStore::add(ValueSet& into, const ValueSet& values) {
  for (const Value& value : values) {
    add(into, value);
  }
}

Value ValueStore::text(std::string content) {
  if (!budget_.spend(content.size() / kBytesPerStep) || content.size() > kLongestText) {
    return {};
  }
  return {.kind = ValueKind::kText, .text = texts_.emplace_back(std::move(content))};
}

Value ValueStore::container(Contents contents) {
  for (const std::vector<ValueSet>* sets : {&contents.items, &contents.keys}) {
    for (const ValueSet& values : *sets) {
      budget_.spend(values.size());
      for (const Value& value : values) {
        contents.depth =
            std::max(contents.depth, value.contents != nullptr ? value.contents->depth + 1 : 1);
      }
    }
  }
  if (contents.depth > kDeepestContents) {
    return {};
  }
  return {.kind = ValueKind::kContainer, .contents = &contents_.emplace_back(std::move(contents))};
}

Value ValueStore::iterable_of(ValueSet values) { return container({.items = {std::move(values)}}); }

ValueSet ValueStore::concatenate(const ValueSet& left, const ValueSet& right) {
  if (left.size() * right.size() > kMostValues) {
    return only(ValueKind::kUnknown);
  }
  ValueSet joined;
  for (const Value& head : left) {
    for (const Value& tail : right) {
      const bool known =
          head.kind == ValueKind::kText && tail.kind == ValueKind::kText && !budget_.exhausted();
      add(joined, known ? text(std::string(head.text).append(tail.text)) : Value());
    }
  }
  return joined;
}

ValueSet ValueStore::merge(const std::vector<ValueSet>& sets) {
  ValueSet merged;
  for (const ValueSet& values : sets) {
    if (budget_.exhausted()) {
      return only(ValueKind::kUnknown);
    }
    add(merged, values);
  }
  return merged;
}

ValueSet ValueStore::elements(const ValueSet& values) {
  ValueSet found;
  for (const Value& value : values) {
    if (value.kind != ValueKind::kContainer) {
      add(found, Value());
    } else {
      add(found, merge(value.contents->mapping ? value.contents->keys : value.contents->items));
    }
  }
  return found;
}

ValueSet ValueStore::unpack(const ValueSet& values, std::size_t index, std::size_t count) {
  ValueSet found;
  for (const Value& value : values) {
    const Contents* contents = value.contents;
    const bool placed = contents != nullptr && contents->exact && !contents->mapping &&
                        contents->items.size() == count;
    add(found, placed ? contents->items[index] : elements({value}));
  }
  return found;
}

}  // namespace snipgate
