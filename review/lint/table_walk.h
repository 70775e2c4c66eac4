// Follows a dotted path through the tables, as the check follows a snippet's.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analyzer/policy/catalog.h"

namespace snipgate::lint {

struct WalkResult {
  // The path with each module under its real name, which is what entries are matched with.
  std::string real;
  // The last module of the path, if it has a table.
  const Module* module = nullptr;
  // The next name, if the path goes on; and what the table has under it, if anything.
  std::string_view name;
  const Member* member = nullptr;
  // What follows that name, from its dot.
  std::string_view rest;

  bool is_unlisted() const { return module != nullptr && !name.empty() && member == nullptr; }
  // The last name of a path that goes on below a member, or "".
  std::string_view attribute() const {
    return member == nullptr || rest.empty() ? "" : rest.substr(rest.rfind('.') + 1);
  }
};

WalkResult walk(const Catalog& catalog, std::string_view path);

// The entries that hold where the walk ends: those that `members.allow` waives.
Entries entries_at(const Catalog& catalog, const WalkResult& walked);

// From all built-in tables, whether or not the policy loads them.
const std::vector<std::string_view>& tabled_modules();
const std::vector<std::string_view>& tabled_methods();

}  // namespace snipgate::lint
