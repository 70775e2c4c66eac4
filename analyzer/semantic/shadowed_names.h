// Finds names that the snippet may have put on its own objects, shadowing a library's methods.
#pragma once

#include <optional>
#include <string_view>
#include <unordered_set>

#include "analyzer/policy/catalog.h"
#include "analyzer/semantic/analysis_state.h"
#include "analyzer/semantic/scopes.h"

namespace snipgate {

// Every attribute that is stored to. Where the tables describe a method of that name, also what
// class bodies bind, and keywords and words in strings, which can become the fields of a named
// tuple or a result object.
std::unordered_set<std::string_view> shadowed_names(const Tree& tree, const Scopes& scopes,
                                                    const Catalog& catalog);

// Whether the snippet calls a method, of this name or of any, that is trusted to behave as the
// tables say. A field of that name would be mistaken for it.
bool trusts_a_method(const AnalysisState& analysis, std::optional<std::string_view> name);

}  // namespace snipgate
