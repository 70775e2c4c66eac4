// What CPython refuses after parsing, in the order in which it looks. Each gives the first finding.
#pragma once

#include <optional>

#include "analyzer/source/span_finding.h"
#include "analyzer/syntax/tree.h"

namespace snipgate {

// `from __future__` imports that are late or unknown.
std::optional<SpanFinding> check_futures(const Tree& tree, int python);
bool imports_future_annotations(const Tree& tree, int python);
// Whether annotations have a scope of their own.
inline bool postpones_annotations(const Tree& tree, int python) {
  return python >= 14 || imports_future_annotations(tree, python);
}

// The symbol table's rules: `global`, `nonlocal`, `:=`, repeated parameters, annotation scopes.
std::optional<SpanFinding> check_scopes(const Tree& tree, int python);

// The code generator's rules: what may stand where. It calls check_patterns for each kMatchCase.
std::optional<SpanFinding> check_placement(const Tree& tree, int python);
std::optional<SpanFinding> check_patterns(const Tree& tree, NodeId match_case);

}  // namespace snipgate
