// The corners of a table, for a person.
#pragma once

#include <cstddef>
#include <string>

#include "base/terminal.h"
#include "snipgate/runner.h"

namespace snipgate {

std::string preview(const ResultTable& table, std::size_t width, const Painter& paint);

}  // namespace snipgate
