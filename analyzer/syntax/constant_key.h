// Equality of literals, as Python sees it: `1`, `1.0`, `0x1` and `True` are the same key.
#pragma once

#include <optional>
#include <string>

#include "analyzer/syntax/tree.h"

namespace snipgate {

// Text that is the same for two keys of a mapping pattern exactly if they are equal; nothing for a
// dotted name or an inexact string.
std::optional<std::string> constant_key(const Tree& tree, NodeId key);

}  // namespace snipgate
