#include "tests/analyzer/syntax/tree_text.h"

#include <fmt/format.h>

#include <array>
#include <cstddef>
#include <iterator>
#include <string_view>

namespace snipgate {
namespace {

constexpr auto kKinds = std::to_array<std::string_view>({"Module",        "FunctionDef",
                                                         "ClassDef",      "Return",
                                                         "Delete",        "Assign",
                                                         "TypeAlias",     "AugAssign",
                                                         "AnnAssign",     "For",
                                                         "While",         "If",
                                                         "With",          "Match",
                                                         "Raise",         "Try",
                                                         "TryStar",       "Assert",
                                                         "Import",        "ImportFrom",
                                                         "Global",        "Nonlocal",
                                                         "Expression",    "Pass",
                                                         "Break",         "Continue",
                                                         "BoolOp",        "NamedExpr",
                                                         "BinOp",         "UnaryOp",
                                                         "Lambda",        "IfExp",
                                                         "Dict",          "Set",
                                                         "ListComp",      "SetComp",
                                                         "DictComp",      "GeneratorExp",
                                                         "Await",         "Yield",
                                                         "YieldFrom",     "Compare",
                                                         "Call",          "JoinedStr",
                                                         "TemplateStr",   "FormattedValue",
                                                         "String",        "Bytes",
                                                         "Integer",       "Float",
                                                         "Imaginary",     "True",
                                                         "False",         "None",
                                                         "Ellipsis",      "Attribute",
                                                         "Subscript",     "Starred",
                                                         "Name",          "List",
                                                         "Tuple",         "Slice",
                                                         "Pair",          "Keyword",
                                                         "DoubleStarred", "Comprehension",
                                                         "Parameter",     "TypeParam",
                                                         "ExceptHandler", "WithItem",
                                                         "Alias",         "Identifier",
                                                         "MatchCase",     "MatchValue",
                                                         "MatchSequence", "MatchMapping",
                                                         "MatchClass",    "MatchKeyword",
                                                         "MatchStar",     "MatchAs",
                                                         "MatchOr"});
static_assert(kKinds.size() == static_cast<std::size_t>(Kind::kMatchOr) + 1);

constexpr auto kRoles = std::to_array<std::string_view>(
    {"Root",   "Annotation", "Argument",  "Body",      "Cause",   "Decorator", "Default", "Element",
     "Else",   "Finally",    "Function",  "Generator", "Handler", "Index",     "Item",    "Iter",
     "Key",    "Left",       "Lower",     "Parameter", "Pattern", "Right",     "Spec",    "Step",
     "Target", "Test",       "TypeParam", "Upper",     "Value"});
static_assert(kRoles.size() == static_cast<std::size_t>(Role::kValue) + 1);

constexpr auto kContexts = std::to_array<std::string_view>({"Load", "Store", "Delete"});
static_assert(kContexts.size() == static_cast<std::size_t>(Context::kDelete) + 1);

constexpr auto kOps = std::to_array<std::string_view>(
    {"None",   "Add",   "Subtract",  "Multiply",   "MatMultiply", "Divide", "FloorDivide",
     "Modulo", "Power", "ShiftLeft", "ShiftRight", "BitOr",       "BitXor", "BitAnd",
     "And",    "Or",    "Not",       "Invert",     "Plus",        "Minus"});
static_assert(kOps.size() == static_cast<std::size_t>(Op::kMinus) + 1);

constexpr auto kParameterKinds = std::to_array<std::string_view>(
    {"Plain", "PositionalOnly", "KeywordOnly", "Star", "DoubleStar"});
static_assert(kParameterKinds.size() == static_cast<std::size_t>(ParameterKind::kDoubleStar) + 1);

// The first value of each enumeration is its default, and is left out.
template <typename Names, typename Value>
void write_flag(std::string& out, const Names& names, Value value) {
  if (value != Value{}) {
    out.append("/").append(names[static_cast<std::size_t>(value)]);
  }
}

void write_text(std::string& out, const Node& node) {
  if (node.inexact) {
    out += '?';
  } else if (!node.text.empty()) {
    out += '\'';
    for (const char c : node.text) {
      if (c < ' ' || c > '~' || c == '\'' || c == '%') {
        fmt::format_to(std::back_inserter(out), "%{:02x}", static_cast<unsigned char>(c));
      } else {
        out += c;
      }
    }
    out += '\'';
  }
}

bool has_span_in_ast(const Tree& tree, const Node& node) {
  switch (node.kind) {
    case Kind::kModule:
    case Kind::kPair:
    case Kind::kDoubleStarred:
    case Kind::kComprehension:
    case Kind::kParameter:
    case Kind::kWithItem:
    case Kind::kIdentifier:
    case Kind::kMatchCase:
    case Kind::kMatchKeyword:
      return false;
    default:
      break;
  }
  // `ast` keeps these names as plain strings.
  const Kind parent = tree[node.parent].kind;
  return !(node.role == Role::kTarget && (parent == Kind::kExceptHandler ||
                                          parent == Kind::kAlias || parent >= Kind::kMatchValue)) &&
         !(parent == Kind::kMatchValue && node.kind >= Kind::kTrue && node.kind <= Kind::kNone);
}

void write_node(std::string& out, const Tree& tree, NodeId id, bool with_spans) {
  const Node& node = tree[id];
  out.append(kRoles[static_cast<std::size_t>(node.role)]).append(":");
  out.append(kKinds[static_cast<std::size_t>(node.kind)]);
  write_text(out, node);
  write_flag(out, kContexts, node.context);
  write_flag(out, kOps, node.op);
  write_flag(out, kParameterKinds, node.parameter);
  out += node.is_async ? "/Async" : "";
  out += node.is_lazy ? "/Lazy" : "";
  if (with_spans && has_span_in_ast(tree, node)) {
    fmt::format_to(std::back_inserter(out), "@{}-{}", node.span.begin, node.span.end);
  }
  const bool has_fields = node.kind == Kind::kJoinedStr || node.kind == Kind::kTemplateStr;
  for (const NodeId child : tree.children(id)) {
    out += child == node.first_child ? '(' : ' ';
    write_node(out, tree, child, with_spans && !has_fields);
  }
  out += node.first_child == kNoNode ? "" : ")";
}

}  // namespace

std::string tree_text(const Tree& tree, bool with_spans) {
  std::string out;
  for (const NodeId statement : tree.children(tree.root())) {
    out += out.empty() ? "" : " ";
    write_node(out, tree, statement, with_spans);
  }
  return out;
}

}  // namespace snipgate
