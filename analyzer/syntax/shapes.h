// tree-sitter's parse of a skeleton, flattened to the nodes whose kind and extent are CPython's.
#pragma once

#include <cstdint>
#include <tl/expected.hpp>
#include <vector>

#include "analyzer/syntax/skeleton.h"

namespace snipgate {

enum class Form : std::uint8_t {
  kUnknown,
  // A leaf, a clause, or an operator, which the grammar groups wrongly in places. It leaves no
  // shape: lowering takes its parts in order.
  kSpliced,

  kAssert,
  kBreak,
  kContinue,
  kDelete,
  kExpressionStatement,
  kGlobal,
  kImport,
  kImportFrom,
  kNonlocal,
  kPass,
  kRaise,
  kReturn,
  kTypeAlias,

  kClass,
  kDecorated,
  kFor,
  kFunction,
  kIf,
  kMatch,
  kTry,
  kWhile,
  kWith,

  kAttribute,
  kCall,
  kClassPattern,
  kDict,
  kDictComprehension,
  kGenerator,
  kList,
  kListComprehension,
  kParentheses,
  kSet,
  kSetComprehension,
  kSubscript,
};

struct Shape {
  Form form = Form::kUnknown;
  // Indexes into Skeleton::pieces; the end is exclusive.
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
};

// The shapes in pre-order, if the tree has no error, no unknown node, and exactly the pieces for
// leaves. Otherwise the index of the first piece that does not fit, or the number of pieces.
tl::expected<std::vector<Shape>, std::uint32_t> parse_shapes(const Skeleton& skeleton);

}  // namespace snipgate
