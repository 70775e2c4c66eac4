// Whether pasted text is code, a formula, a table or none of them. See
// docs/reference/prompts.md#classifying-a-paste.
#pragma once

#include <string>
#include <string_view>

#include "snipgate/classification.h"
#include "snipgate/render.h"

namespace snipgate {

// Takes any bytes, in linear time and bounded memory. It may be called from many threads.
Classification classify(std::string_view paste);

// One line. There is no form for a model; that format gives text.
std::string render_classification(const Classification& classification, Format format);

}  // namespace snipgate
