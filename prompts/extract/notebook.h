// Finds the code in a Jupyter notebook.
#pragma once

#include <tl/expected.hpp>

#include "prompts/extract/block.h"
#include "prompts/extract/document.h"

namespace snipgate::prompts {

// The code cells as one program, after any cell that is not valid Python on its own. A magic or a
// shell escape is a finding, unless it only times code or chooses inline plots.
tl::expected<FoundCode, ReadError> code_in_notebook(const Document& notebook);

}  // namespace snipgate::prompts
