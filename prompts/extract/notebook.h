// Finds the code in a Jupyter notebook.
#pragma once

#include <cstddef>
#include <tl/expected.hpp>
#include <vector>

#include "prompts/extract/block.h"
#include "prompts/extract/document.h"

namespace snipgate::prompts {

struct CodeCell {
  NodeId node = 0;
  // From 1, among the cells of every type.
  std::size_t number = 0;
  TracedText source;
};

// Every cell that is not Markdown or raw text. A notebook in another language is an error.
tl::expected<std::vector<CodeCell>, ReadError> code_cells(const Document& notebook);

// The cells of a notebook's file that hold code.
tl::expected<std::vector<Block>, ReadError> cells_to_check(std::string_view file);

}  // namespace snipgate::prompts
