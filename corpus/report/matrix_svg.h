// The matrix as SVG, for the HTML report, whose style sheet colours it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "corpus/report/tally.h"

namespace snipgate::corpus {

// Two pictures, for a wide screen and a narrow one. The name of the Nth class links to #class-N.
std::string matrix_svgs(const Matrix& matrix, const std::vector<std::string>& columns,
                        std::string_view caption);

}  // namespace snipgate::corpus
