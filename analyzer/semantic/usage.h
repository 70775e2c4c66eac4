// What the code around an expression does with its value.
#pragma once

#include "analyzer/semantic/facts.h"
#include "analyzer/semantic/model.h"

namespace snipgate {

Usage usage_of(Model& model, NodeId node);

// Whether the value is only compared, printed or asked for its name.
bool is_only_inspected(Model& model, NodeId node);

// Whether the node is an annotation, or a plain part of one as in `list[int] | None`.
bool is_annotation(Model& model, NodeId node);

}  // namespace snipgate
