// Whether the snippet's results owe anything to what the host supplied.
#pragma once

#include <vector>

#include "analyzer/semantic/model.h"

namespace snipgate {

// Where each of `df` and `result` is assigned without depending on an input or a file. A snippet
// that assigns neither must read one somewhere. It errs towards finding a dependence.
std::vector<Span> find_results_without_input(Model& model);

}  // namespace snipgate
