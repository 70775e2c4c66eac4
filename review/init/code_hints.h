// What the text of a snippet suggests about its names. These are guesses from patterns, so they
// choose between additions and never decide a verdict.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <utility>

namespace snipgate::init {

using NameSet = std::set<std::string, std::less<>>;

// By an assignment, also to an item, or by `def`, `class` or `for`.
NameSet assigned_names(std::string_view code);

// Each `name` of `name(...)`, and each `name.method` of `name.method(...)`.
NameSet called_names(std::string_view code);

// Each name that an import binds, with the module that it comes from.
using Imports = std::set<std::pair<std::string, std::string>>;
Imports imported_names(std::string_view code);

}  // namespace snipgate::init
