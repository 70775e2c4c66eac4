// Looks library members up by their dotted paths, for lint, diff and audit.
#pragma once

#include <string_view>

#include "analyzer/policy/catalog.h"

namespace snipgate {

// "" for a path of one name.
inline std::string_view parent_of(std::string_view path) {
  const std::size_t dot = path.rfind('.');
  return path.substr(0, dot == std::string_view::npos ? 0 : dot);
}

inline std::string_view last_name(std::string_view path) {
  return path.substr(path.rfind('.') + 1);
}

// Null unless the table of the path's parent lists it.
inline const Member* member_at(const Catalog& catalog, std::string_view path) {
  const Module* module = catalog.module(parent_of(path));
  if (module == nullptr) {
    return nullptr;
  }
  const auto found = module->members.find(last_name(path));
  return found == module->members.end() ? nullptr : &found->second;
}

// The member's entries, and those of the member that it is an alias of.
inline Entries entries_of_member(const Catalog& catalog, std::string_view path) {
  Entries entries = catalog.member_entries(path);
  if (const Member* member = member_at(catalog, path); member != nullptr && !member->same.empty()) {
    const Entries& same = catalog.member_entries(member->same);
    entries.insert(entries.end(), same.begin(), same.end());
  }
  return entries;
}

}  // namespace snipgate
