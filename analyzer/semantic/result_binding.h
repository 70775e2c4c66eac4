// Whether a snippet leaves its result in a global.
#pragma once

#include <string_view>

#include "analyzer/semantic/facts.h"
#include "analyzer/semantic/model.h"

namespace snipgate {

ResultBinding find_result_binding(const Model& model, std::string_view name);

}  // namespace snipgate
