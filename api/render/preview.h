// Shows the first and last rows of a table as aligned text.
#pragma once

#include <cstddef>
#include <string>

#include "base/terminal.h"
#include "snipgate/runner.h"

namespace snipgate {

std::string preview(const ResultTable& table, std::size_t width, const Painter& paint);

}  // namespace snipgate
