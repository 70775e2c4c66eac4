// A tree as one line of text, for tests to compare.
#pragma once

#include <string>

#include "analyzer/syntax/tree.h"

namespace snipgate {

// `role:Kind'text'/flag@begin-end(children)`. Bytes outside printable ASCII, quotes and percent
// signs in a text are written as `%xx`, and an inexact text as `?`. Spans are written only if asked
// for, and only for the nodes to which `ast` gives the same span in every version.
std::string tree_text(const Tree& tree, bool with_spans);

}  // namespace snipgate
