#include "analyzer/semantic/value_store.h"

#include <utility>

#include "analyzer/semantic/added_libraries.h"

namespace snipgate {
namespace {

constexpr std::size_t kMostValues = 128;
constexpr std::size_t kLongestText = std::size_t{1} << 16U;
constexpr std::size_t kDeepestContents = 12;
constexpr std::size_t kBytesPerStep = 16;
// Fragments only serve to judge paths and URLs.
constexpr std::size_t kLongestFragment = 256;

bool has_text(const Value& value) {
  return value.kind == ValueKind::kText || value.kind == ValueKind::kFragment;
}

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
  if (std::ranges::none_of(into, [&kept](const Value& held) { return held.is(kept); })) {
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
  // Beside a fragment, the unknown value is that same text.
  const bool left_told = may_be(left, ValueKind::kFragment);
  const bool right_told = may_be(right, ValueKind::kFragment);
  for (const Value& head : left) {
    for (const Value& tail : right) {
      if (budget_.exhausted()) {
        return only(ValueKind::kUnknown);
      }
      if (head.kind == ValueKind::kText && tail.kind == ValueKind::kText) {
        add(joined, text(std::string(head.text).append(tail.text)));
        continue;
      }
      add(joined, Value());
      if ((has_text(head) || has_text(tail)) && (has_text(head) || !left_told) &&
          (has_text(tail) || !right_told)) {
        add(joined, fragment(head, tail));
      }
    }
  }
  return joined;
}

Value ValueStore::fragment(const Value& head, const Value& tail) {
  const auto part = [](const Value& value) {
    return has_text(value) ? value.text.substr(0, kLongestFragment)
                           : std::string_view(&kTextHole, 1);
  };
  if (head.kind == ValueKind::kFragment && head.text.size() > kLongestFragment) {
    return head;
  }
  Value made = text(std::string(part(head)).append(part(tail)));
  made.kind = made.kind == ValueKind::kText ? ValueKind::kFragment : made.kind;
  return made;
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
    if (value.kind == ValueKind::kContainer) {
      add(found, merge(value.contents->mapping ? value.contents->keys : value.contents->items));
    } else if (is_added(value) && !value.holds_assumed()) {
      add(found, Value{.kind = ValueKind::kAdded});
    } else if (value.kind != ValueKind::kNone) {
      add(found, value.holds_assumed() ? value : Value());
    }
  }
  return found;
}

ValueSet ValueStore::unpack(const ValueSet& values, std::size_t index, std::size_t count) {
  ValueSet found;
  for (const Value& value : values) {
    const Contents* contents = value.contents;
    const bool selected = contents != nullptr && contents->exact && !contents->mapping &&
                          contents->items.size() == count;
    add(found, selected ? contents->items[index] : elements({value}));
  }
  return found;
}

}  // namespace snipgate
