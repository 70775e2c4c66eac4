// Validates untrusted JSON that is passed on as text, without building a tree.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace snipgate {

// Why the text is not one JSON value of a depth that a recursive reader can take.
std::optional<std::string> error_in_json(std::string_view text);

}  // namespace snipgate
