// Python's spelling of names.
#pragma once

#include <string>
#include <string_view>

namespace snipgate {

// The NFKC form, under which CPython looks a name up. `name` is valid UTF-8.
std::string normalise_identifier(std::string_view name);

}  // namespace snipgate
