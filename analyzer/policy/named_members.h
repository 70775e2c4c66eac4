// Checks the members and modules that a policy names against the tables.
#pragma once

#include <string_view>
#include <vector>

#include "analyzer/policy/policy.h"
#include "analyzer/policy/toml_error.h"

namespace snipgate {

// A dotted path, split into its longest known module and what follows.
struct TablePath {
  const Module* module = nullptr;
  std::string_view member;
  bool listed = false;
  // The last name of a path that goes on below the member.
  std::string_view attribute;
};

TablePath locate_in_tables(const Catalog& catalog, std::string_view path);

// The member of `found.module` that was probably meant, or "".
std::string_view nearest_offered(const TablePath& found);

// Resolves `members.allow` and `members.deny`. An entry that could never match is an error, since a
// misspelt denial would deny nothing. The errors have no place yet.
std::vector<TomlError> resolve_named_members(Policy& policy);

}  // namespace snipgate
