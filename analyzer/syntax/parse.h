// Parses a source into our own syntax tree.
#pragma once

#include <tl/expected.hpp>

#include "analyzer/source/source.h"
#include "analyzer/source/source_options.h"
#include "analyzer/syntax/tree.h"

namespace snipgate {

// Gives a tree only for a program that CPython 3.<options.python> compiles, and otherwise the first
// finding. Safe to call from several threads.
tl::expected<Tree, Finding> parse(const Source& source, const SourceOptions& options);

}  // namespace snipgate
