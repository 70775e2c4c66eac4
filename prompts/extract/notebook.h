// Jupyter notebooks.
#pragma once

#include <tl/expected.hpp>

#include "prompts/extract/block.h"
#include "prompts/extract/document.h"

namespace snipgate::prompts {

// The code cells as one program, after any cell that is not valid Python on its own. A magic or a
// shell escape is a flaw, unless it is known to do nothing but time code or choose inline plots.
tl::expected<FoundCode, Unreadable> code_in_notebook(const Document& notebook);

}  // namespace snipgate::prompts
