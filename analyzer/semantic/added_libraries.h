// Values that come from an added library: one that a policy allows, and that has no built-in table.
#pragma once

#include <string_view>

#include "analyzer/policy/catalog.h"
#include "analyzer/semantic/value.h"

namespace snipgate {

// The entries for an attribute of this name on such a value.
const Entries& entries_on_added(const Catalog& catalog, std::string_view name);

// Whether that attribute gives an object of a library with a built-in table.
bool leads_back(const Catalog& catalog, std::string_view name);

bool is_added(const Value& value);

// Whether the entry is about a name that several libraries use, each for a thing of its own.
inline bool is_shared(const Entry* entry) { return entry->built_in && !entry->not_on.empty(); }

}  // namespace snipgate
