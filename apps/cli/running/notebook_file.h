// Reads the cells that `run` takes from a Jupyter notebook.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "snipgate/result.h"

namespace snipgate::cli {

struct NotebookCell {
  // From 1, among the cells of every type.
  std::size_t number = 0;
  // The line of the file where its source starts.
  std::uint32_t line = 0;
  // Empty before format 4.5.
  std::string id;
  std::string source;
  // The tags `skip-execution` and `raises-exception`.
  bool is_skipped = false;
  bool may_raise = false;
};

// The cells that hold more than comments. It is an error if none of them would run.
Result<std::vector<NotebookCell>> read_notebook(const std::string& path);

}  // namespace snipgate::cli
