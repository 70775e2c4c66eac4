// A module or a member of a library, as one snippet reaches it.
#pragma once

#include <cstdint>
#include <string>

#include "analyzer/policy/catalog.h"
#include "analyzer/policy/entry.h"
#include "analyzer/policy/label.h"

namespace snipgate {

enum class SymbolKind : std::uint8_t {
  kModule,
  kClass,
  kFunction,
  kValue,
  kNested,      // an attribute of one of the three above
  kUnreviewed,  // in a library that the policy allows although no table lists it
  kUnlisted,    // no table has it, and the policy does not open it
};

struct Symbol {
  SymbolKind kind = SymbolKind::kUnlisted;
  std::string path;
  // As much of the path as the tables list, which is safe to quote.
  Label label;
  Entries entries;
  const Symbol* parent = nullptr;
  // The table of a module that has one.
  const Module* module = nullptr;
  bool builtin = false;
  // The policy allows this very member, whatever it needs.
  bool waived = false;
  // It is an added library's: one that the policy allows, and that has no built-in table.
  bool added = false;
  // A kValue that can be changed in place, such as a dict.
  bool changeable = false;
};

}  // namespace snipgate
