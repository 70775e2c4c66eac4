// Decides whether a text is JSON, and whether that JSON is a table.
#pragma once

#include <optional>
#include <string_view>

#include "snipgate/classification.h"

namespace snipgate::pastes {

// A table for an array of objects or of arrays, for several of them in a row as in JSON Lines, and
// for an object of arrays that are equally long. None for other JSON. Nothing if the text has a
// token that JSON lacks, or its brackets do not close; commas and colons are not checked.
std::optional<Classification> read_json(std::string_view text);

}  // namespace snipgate::pastes
