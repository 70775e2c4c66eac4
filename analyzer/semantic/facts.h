// What a snippet does, with every name resolved. Rules read these and nothing else.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "analyzer/policy/entry.h"
#include "analyzer/policy/label.h"
#include "analyzer/semantic/symbol.h"
#include "analyzer/source/span.h"

namespace snipgate {

enum class Usage : std::uint8_t {
  kImported,
  kPath,  // a dot follows
  kCalled,
  kAliased,    // `name = it`
  kInspected,  // compared, printed or used as an annotation
  kStored,     // assigned to or deleted
  kValue,      // anything else: it may go anywhere
};

// Where a name stands. One inside a string has the span of the argument that holds the string.
enum class Origin : std::uint8_t { kCode, kString };

struct SymbolUse {
  Span span;
  const Symbol* symbol = nullptr;
  Usage usage = Usage::kValue;
  Origin origin = Origin::kCode;
  // False if it is reached through a variable; the assignment is recorded as a use of its own.
  bool named = true;
  // It is the base, decorator or field that its `class_use` names, so it needs no capability.
  bool declares = false;
  // It is a statement of its own.
  bool alone = false;
};

// Any way of reading or writing an attribute: a dot, a class pattern, a string that acts as code.
struct AttributeUse {
  Span span;
  std::string name;
  // The entries that hold for this receiver.
  Entries entries;
  Usage usage = Usage::kValue;
  Origin origin = Origin::kCode;
  // It is private, but the snippet's own class defines it, or the policy lists the whole path.
  bool own = false;

  // An attribute has entries only if a table spells its name.
  Label label() const { return entries.empty() ? Label() : Label(name); }
};

// An argument that does not plainly meet its rule.
struct ArgumentUse {
  Span span;
  Label callee;
  const Entry* entry = nullptr;
  ArgumentKind kind = ArgumentKind::kAbsent;
  // Null where the receiver, not an argument, is the string.
  const ArgumentRule* rule = nullptr;
  // Its text is known, but cannot be read with certainty.
  bool malformed = false;
  // The policy allows the callee, whatever it needs.
  bool waived = false;
  // No other argument of the call can pass a string to the method that this argument names.
  bool alone = false;
  // The receiver's assumed type is exempt, so only arguments known to be strings are checked.
  bool known_strings_only = false;
};

enum class PathEscape : std::uint8_t { kAbsolute, kParent, kUrl };

// A path that leaves the workspace, as far as it is written out.
struct EscapingPath {
  Span span;
  PathEscape escape = PathEscape::kAbsolute;
};

// A URL that is written out at least to the end of its host.
struct UrlUse {
  Span span;
  // As Policy::permits_domain takes it; empty unless it is a plain http or https URL.
  std::string authority;
};

// A constant, or a text that is built from constants.
struct TextUse {
  Span span;
  std::string text;
};

struct NameUse {
  Span span;
  std::string name;
  Usage usage = Usage::kValue;
  // It names a method or a variable of a class body.
  bool in_class = false;
};

enum class ConstructKind : std::uint8_t {
  kClass,
  kMetaclass,
  // A positional class pattern that may match an object of another class.
  kOpenPattern,

  kAsync,
  kStarImport,
  kRelativeImport
};

struct Construct {
  Span span;
  ConstructKind kind = ConstructKind::kClass;
};

struct LiteralCount {
  std::size_t numbers = 0;
  std::size_t texts = 0;
};

struct LiteralGroup {
  Span span;
  LiteralCount count;
};

struct Literals {
  // Each thing that counts as one container.
  std::vector<LiteralGroup> containers;
  // Each literal once, in source order; together they make the file's count.
  std::vector<LiteralGroup> additions;
};

enum class ResultState : std::uint8_t { kAssigned, kAbsent, kOnlyLocal, kOnlyAnnotated, kDeleted };

struct ResultBinding {
  ResultState state = ResultState::kAbsent;
  Span span;
};

struct Facts {
  std::string_view source;
  // The span at which `source` begins. What lies before it is in an earlier cell.
  std::uint32_t source_begin = 0;
  std::vector<SymbolUse> symbols;
  std::vector<AttributeUse> attributes;
  std::vector<ArgumentUse> arguments;
  std::vector<EscapingPath> escaping_paths;
  std::vector<UrlUse> urls;
  // Only if the policy has text patterns.
  std::vector<TextUse> texts;
  // Results that do not depend on any input; found only if the policy asks.
  std::vector<Span> results_without_input;
  std::vector<NameUse> undefined_names;
  // Those that start with two underscores.
  std::vector<NameUse> special_names;
  std::vector<Construct> constructs;
  // Results of `type(...)` that are not only compared or printed.
  std::vector<Span> escaping_type_calls;
  std::vector<Span> library_stores;
  Literals literals;
  ResultBinding df;
  // The analysis ran out of budget, so the rest is incomplete.
  bool exhausted = false;

  std::deque<Symbol> symbol_storage;
};

}  // namespace snipgate
