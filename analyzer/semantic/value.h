// What we can tell about the value of an expression without running it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "analyzer/semantic/symbols.h"
#include "analyzer/syntax/tree.h"

namespace snipgate {

// In a folded text, stands for the spelling of some number. It is not valid UTF-8.
inline constexpr char kNumberHole = '\xFF';
// Likewise in a fragment, for any text.
inline constexpr char kTextHole = '\xFE';

enum class ValueKind : std::uint8_t {
  kUnknown,
  kText,      // text
  kFragment,  // text; what is known of a built text. It always stands beside kUnknown
  kBytes,     // text
  kNumber,    // integer, if it is known
  kNone,
  kFalse,
  kTrue,
  kContainer,  // contents; a builtin list, tuple, set, dict or iterator
  kFunction,   // node; defined by the snippet
  kClass,      // node; defined by the snippet, or another of that family
  kInstance,   // node; of such a class
  kLibrary,    // symbol
  kObject,     // symbol; made by calling it
  kAssumed,    // symbol; taken for an object from under that path, without proof
  kAdded,      // taken for an object of an added library, without proof
  kCallable,   // any other callable
  kDecorator,  // a callable that makes a callable of a function
  kBuffer,     // a file in memory
  kGrouped,    // see Returns::kGrouped
};

struct Contents;

struct Value {
  ValueKind kind = ValueKind::kUnknown;
  NodeId node = kNoNode;
  std::string_view text;
  std::optional<std::int64_t> integer;
  const Symbol* symbol = nullptr;
  const Contents* contents = nullptr;

  bool is_exact_text() const {
    return kind == ValueKind::kText && text.find(kNumberHole) == std::string_view::npos;
  }
  // An object assumed from a table's `gives`, which also covers what the object holds. Any other
  // has the symbol of a member, whose entries do not apply to its elements.
  bool holds_assumed() const {
    return kind == ValueKind::kAssumed && symbol->kind == SymbolKind::kModule;
  }
  // Equal texts from two places stay apart, since each counts as typed-in data.
  bool is(const Value& other) const {
    return kind == other.kind && node == other.node && text.data() == other.text.data() &&
           text.size() == other.text.size() && integer == other.integer && symbol == other.symbol &&
           contents == other.contents;
  }
};

// Every value that an expression may have. It is empty if the expression can never be evaluated.
using ValueSet = std::vector<Value>;

struct Contents {
  bool mapping = false;
  // It may be a frozendict. That is no `dict`, so a library may take it for a list of its keys.
  bool frozen = false;
  // The container holds exactly `items`, in order. Otherwise it holds any number of them.
  bool exact = false;
  // A list, set or dict, which stays as it is only while nothing can reach it.
  bool changeable = false;
  // The expression that makes it, if it is changeable.
  NodeId origin = kNoNode;
  std::size_t depth = 1;
  std::vector<ValueSet> items;
  // For a mapping, one for each item.
  std::vector<ValueSet> keys;
};

inline ValueSet only(ValueKind kind) { return {Value{.kind = kind}}; }

inline bool may_be(const ValueSet& values, ValueKind kind) {
  return std::ranges::any_of(values, [kind](const Value& value) { return value.kind == kind; });
}

inline bool must_be(const ValueSet& values, ValueKind kind) {
  return !values.empty() &&
         std::ranges::all_of(values, [kind](const Value& value) { return value.kind == kind; });
}

// Whether the value can be called, and so is not text.
bool is_callable(const Value& value, const Catalog& catalog);

}  // namespace snipgate
