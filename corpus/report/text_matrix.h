// The matrix of classes and layers on a terminal.
#pragma once

#include <string>

#include "corpus/report/tally.h"
#include "snipgate/render.h"

namespace snipgate::corpus {

std::string matrix_as_text(const CorpusReport& report, const Matrix& matrix,
                           const RenderOptions& options);

}  // namespace snipgate::corpus
