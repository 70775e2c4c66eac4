// Tells a model which libraries it has to work with, in the hints of findings and errors.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "analyzer/policy/policy.h"
#include "executor/runtime/runtime.h"
#include "snipgate/finding.h"
#include "snipgate/run.h"

namespace snipgate {

bool needs_installed_libraries(const std::vector<Finding>& findings, const Policy& policy);

// The check knows only what the policy allows. Where a hint lists that, this puts what is also
// installed in its place.
void name_installed_libraries(std::vector<Finding>& findings, const Policy& policy,
                              const executor::Runtime& runtime);

using LibraryNames = std::set<std::string, std::less<>>;

// The allowed packages whose names, or predefined aliases, are words of `source`.
LibraryNames libraries_named_in(std::string_view source, const Policy& policy);

// For an error about a library that is missing: what is there instead. For any other exception: the
// versions, since the tables cover several releases and a member may be missing from this one.
// `earlier` are the libraries that a session's earlier cells named.
void add_library_hints(RunResult& result, std::string_view source, const Policy& policy,
                       const executor::Runtime& runtime, const LibraryNames& earlier = {});

}  // namespace snipgate
