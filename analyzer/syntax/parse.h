// From admitted text to our own tree.
#pragma once

#include <tl/expected.hpp>

#include "analyzer/source/problem.h"
#include "analyzer/source/source.h"
#include "analyzer/syntax/tree.h"

namespace snipgate {

// Gives a tree only for a program that CPython 3.<options.python> compiles, and otherwise the first
// problem. Safe to call from several threads.
tl::expected<Tree, Problem> parse(const Source& source, const ReadOptions& options);

}  // namespace snipgate
