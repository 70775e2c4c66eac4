// Follows the links that lead out of a runtime's package folders, as uv and Nix make them.
#pragma once

#include "executor/runtime/runtime.h"

namespace snipgate::executor {

// Adds the packages behind them, and their shared libraries, to `support_paths`: mostly one folder
// for each distribution. A library whose link is not followed moves to `hidden_libraries`.
void follow_links(Runtime& runtime);

}  // namespace snipgate::executor
