// The bindings and uses of names, in the order in which they run.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analyzer/semantic/cells.h"
#include "analyzer/syntax/tree.h"

namespace snipgate {

using ScopeId = std::uint32_t;
inline constexpr ScopeId kModuleScope = 0;

enum class ScopeKind : std::uint8_t {
  kModule,
  kFunction,
  kClass,
  kComprehension,
  kGenerator,
  kTypeParameters,
};

struct Scope {
  ScopeKind kind = ScopeKind::kModule;
  ScopeId parent = kModuleScope;
  NodeId node = kNoNode;
  // The index of its first event.
  std::uint32_t begin = 0;
};

enum class BindingKind : std::uint8_t {
  kTarget,      // a kName that is assigned to, by any statement or pattern
  kWalrus,      // the kName of a kNamedExpr
  kException,   // the kName of a kExceptHandler
  kImport,      // a kAlias
  kDefinition,  // a kFunctionDef or kClassDef
  kParameter,   // a kParameter or kTypeParam
  kInput,       // data that the host supplies; it has no node
  kFunction,    // a function that the host supplies; likewise
  kProvided,    // any other value that the host predefines
  kModule,      // a module that the host predefines
  kDelete,      // a kName that `del`, or the end of a handler, unbinds
};

struct ScopeEvent {
  enum class Type : std::uint8_t {
    kBind,
    kDeclare,  // makes the name local without giving it a value
    kGlobal,
    kNonlocal,
    kUse,
    kLazyUse,    // in an annotation, which may be evaluated at any later time
    kOpenBlock,  // what follows may not run
    kElseBlock,  // closes a block and opens the one that runs in its place
    kCloseBlock,
    kOpenLoop,
    kCloseLoop,
  };

  Type type = Type::kUse;
  BindingKind binding = BindingKind::kTarget;
  ScopeId scope = kModuleScope;
  NodeId node = kNoNode;
  // For kOpenLoop, the index of its kCloseLoop.
  std::uint32_t end = 0;
  std::string_view name;
};

struct ScopeEvents {
  std::vector<Scope> scopes;
  std::vector<ScopeEvent> events;
  std::vector<ScopeId> scope_of_node;
  // For each cell, the index of its first event.
  std::vector<std::uint32_t> cell_begins;
};

// A global that has a value before the snippet starts.
struct Predefined {
  std::string_view name;
  BindingKind kind = BindingKind::kInput;
};

// A snippet has no cells.
ScopeEvents list_scope_events(const Tree& tree, const std::vector<Predefined>& predefined,
                              std::span<const Cell> cells);

}  // namespace snipgate
