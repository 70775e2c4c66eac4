// The names that findings are about.
#pragma once

#include <string_view>

#include "analyzer/engine/rule.h"

namespace snipgate {

// The one label that is the snippet's own text, cut to a bounded length. It is empty unless the
// snippet could print or raise that text anyway.
Label snippets_own(std::string_view name, const Policy& policy);

// Its whole path, if the tables spell that or the policy lets it out. A builtin has no prefix.
Label name_of(const Symbol& symbol, const Policy& policy);

}  // namespace snipgate
