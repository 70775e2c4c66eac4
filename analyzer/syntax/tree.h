// Our own syntax tree: flat, and shaped like CPython's `ast` so that the two can be compared.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "analyzer/source/span.h"

namespace snipgate {

using NodeId = std::uint32_t;
inline constexpr NodeId kNoNode = UINT32_MAX;

// No tree is deeper than this, so a walk may recurse.
inline constexpr std::size_t kMaxTreeDepth = 500;

// Beside each kind: its text, then its children's roles (? optional, * repeated). Children stand in
// source order. Parentheses leave no node.
enum class Kind : std::uint8_t {
  kModule,  // Body*

  kFunctionDef,  // name; Decorator* TypeParam* Parameter* Annotation? Body*; may be async
  kClassDef,     // name; Decorator* TypeParam* Argument* Body*
  kReturn,       // Value?
  kDelete,       // Target*
  kAssign,       // Target* Value
  kTypeAlias,    // Target TypeParam* Value
  kAugAssign,    // Target Value; op
  kAnnAssign,    // Target Annotation Value?
  kFor,          // Target Iter Body* Else*; may be async
  kWhile,        // Test Body* Else*
  kIf,           // Test Body* Else*; `elif` is one kIf under Else
  kWith,         // Item* Body*; may be async
  kMatch,        // Value Item*
  kRaise,        // Value? Cause?
  kTry,          // Body* Handler* Else* Finally*
  kTryStar,      // as kTry
  kAssert,       // Test Value?
  kImport,       // Item*; may be lazy
  kImportFrom,   // the module with its leading dots ("..a.b"); Item*; may be lazy
  kGlobal,       // Item*, each a kIdentifier
  kNonlocal,     // as kGlobal
  kExpression,   // Value
  kPass,
  kBreak,
  kContinue,

  kBoolOp,          // Element*; op
  kNamedExpr,       // Target Value
  kBinOp,           // Left Right; op
  kUnaryOp,         // Value; op
  kLambda,          // Parameter* Value
  kIfExp,           // Value Test Else
  kDict,            // Element*, each a kPair or a kDoubleStarred
  kSet,             // Element*
  kListComp,        // Element Generator*; the element may be a kStarred
  kSetComp,         // as kListComp
  kDictComp,        // as kListComp; the element is a kPair or a kDoubleStarred
  kGeneratorExp,    // as kListComp
  kAwait,           // Value
  kYield,           // Value?
  kYieldFrom,       // Value
  kCompare,         // Element*
  kCall,            // Function Argument*: expressions, kStarred, kKeyword, kDoubleStarred
  kJoinedStr,       // Element*, each a kString or a kFormattedValue; `{x=}` gives both, as in `ast`
  kTemplateStr,     // as kJoinedStr
  kFormattedValue,  // the conversion ("", "r", "s", "a"); Value Spec? (a kJoinedStr)
  kString,          // the value: escapes decoded, adjacent literals joined; see Node::inexact
  kBytes,           // as kString
  kInteger,         // the literal as written
  kFloat,           // as kInteger
  kImaginary,       // as kInteger
  kTrue,
  kFalse,
  kNone,
  kEllipsis,
  kAttribute,  // the attribute; Value; context
  kSubscript,  // Value Index; context
  kStarred,    // Value; context
  kName,       // name; context
  kList,       // Element*; context
  kTuple,      // Element*; context
  kSlice,      // Lower? Upper? Step?

  kPair,           // Key Value
  kKeyword,        // name; Value
  kDoubleStarred,  // Value
  kComprehension,  // Target Iter Test*; may be async
  kParameter,      // name; Annotation? Default?; parameter
  kTypeParam,      // name; Annotation? (the bound) Default?; parameter
  kExceptHandler,  // Test? Target? (a kName) Body*
  kWithItem,       // Value Target?
  kAlias,          // the dotted name or "*"; Target? (the kName after `as`)
  kIdentifier,     // name
  kMatchCase,      // Pattern Test? Body*

  kMatchValue,     // Value; also None, True and False
  kMatchSequence,  // Pattern*
  kMatchMapping,   // (Key Pattern)* Target? (the kName after `**`)
  kMatchClass,     // Value Pattern*; a keyword pattern is a kMatchKeyword
  kMatchKeyword,   // the attribute; Pattern
  kMatchStar,      // Target? (a kName)
  kMatchAs,        // Pattern? Target? (a kName); `_` has neither
  kMatchOr,        // Pattern*
};

// What a node is to its parent.
enum class Role : std::uint8_t {
  kRoot,
  kAnnotation,
  kArgument,
  kBody,
  kCause,
  kDecorator,
  kDefault,
  kElement,
  kElse,
  kFinally,
  kFunction,
  kGenerator,
  kHandler,
  kIndex,
  kItem,
  kIter,
  kKey,
  kLeft,
  kLower,
  kParameter,
  kPattern,
  kRight,
  kSpec,
  kStep,
  kTarget,
  kTest,
  kTypeParam,
  kUpper,
  kValue,
};

enum class Context : std::uint8_t { kLoad, kStore, kDelete };

enum class Op : std::uint8_t {
  kNone,
  kAdd,
  kSubtract,
  kMultiply,
  kMatMultiply,
  kDivide,
  kFloorDivide,
  kModulo,
  kPower,
  kShiftLeft,
  kShiftRight,
  kBitOr,
  kBitXor,
  kBitAnd,
  kAnd,
  kOr,
  kNot,
  kInvert,
  kPlus,
  kMinus,
};

enum class ParameterKind : std::uint8_t {
  kPlain,
  kPositionalOnly,
  kKeywordOnly,
  kStar,
  kDoubleStar,
};

struct Node {
  Kind kind = Kind::kModule;
  Role role = Role::kRoot;
  Context context = Context::kLoad;
  Op op = Op::kNone;
  ParameterKind parameter = ParameterKind::kPlain;
  bool is_async = false;
  // An import after `lazy`. The analyses ignore this, since it gives the same names.
  bool is_lazy = false;
  // A kString whose text is not its exact value, as with a surrogate, which UTF-8 cannot hold.
  bool inexact = false;
  NodeId parent = kNoNode;
  NodeId first_child = kNoNode;
  NodeId next_sibling = kNoNode;
  Span span;
  // Where the name in `text` stands; `span` for a node without one.
  Span name_span;
  // Names are NFKC-normalised, and not mangled.
  std::string_view text;
};

// The children of one node, for a range-based `for`: all of them, or those with one role.
class Children {
 public:
  class Iterator {
   public:
    Iterator(const Node* nodes, NodeId at, Role role) : nodes_(nodes), at_(at), role_(role) {
      skip();
    }
    NodeId operator*() const { return at_; }
    Iterator& operator++() {
      at_ = nodes_[at_].next_sibling;
      skip();
      return *this;
    }
    bool operator!=(const Iterator& other) const { return at_ != other.at_; }

   private:
    void skip() {
      while (role_ != Role::kRoot && at_ != kNoNode && nodes_[at_].role != role_) {
        at_ = nodes_[at_].next_sibling;
      }
    }

    const Node* nodes_;
    NodeId at_;
    Role role_;
  };

  Children(const Node* nodes, NodeId first, Role role)
      : nodes_(nodes), first_(first), role_(role) {}
  Iterator begin() const { return {nodes_, first_, role_}; }
  Iterator end() const { return {nodes_, kNoNode, role_}; }

 private:
  const Node* nodes_;
  NodeId first_;
  Role role_;
};

// Every node is reachable from the root. Ids are in no particular order. A tree owns the text of
// its nodes.
class Tree {
 public:
  Tree() = default;
  Tree(const Tree&) = delete;
  Tree& operator=(const Tree&) = delete;
  Tree(Tree&&) noexcept = default;
  Tree& operator=(Tree&&) = default;
  ~Tree() = default;

  NodeId root() const { return root_; }
  NodeId size() const { return static_cast<NodeId>(nodes_.size()); }
  const Node& operator[](NodeId id) const { return nodes_[id]; }

  Children children(NodeId id) const { return children(id, Role::kRoot); }
  Children children(NodeId id, Role role) const {
    return {nodes_.data(), nodes_[id].first_child, role};
  }
  // The first child with this role, or kNoNode.
  NodeId child(NodeId id, Role role) const { return *children(id, role).begin(); }

 private:
  friend class TreeBuilder;

  std::vector<Node> nodes_;
  std::deque<std::string> texts_;
  NodeId root_ = kNoNode;
};

}  // namespace snipgate
