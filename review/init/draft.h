// A policy in the making: a profile and what is added to it.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "analyzer/policy/policy.h"

namespace snipgate::init {

inline constexpr std::string_view kImports = "imports.allow";
inline constexpr std::string_view kNames = "predefined.names";
inline constexpr std::string_view kModules = "predefined.modules";
inline constexpr std::string_view kDomains = "network.domains";
inline constexpr std::string_view kPrivateAttributes = "language.private_attributes";
inline constexpr std::string_view kSpecialMethods = "language.special_methods";
inline constexpr std::string_view kSourceSize = "source.max_characters";
inline constexpr std::string_view kLiterals = "literals.per_container";
inline constexpr std::string_view kTable = "result.df";

enum class Shape : std::uint8_t { kListEntry, kModuleName, kWord, kFlag, kLimit };

// One line of a policy. Its texts are names, so they need no escapes.
struct Addition {
  std::string_view key;
  Shape shape = Shape::kListEntry;
  // The entry, the word, or the name under which `module` is predefined.
  std::string text;
  std::string module;
  std::size_t limit = 0;
  // It allows a library that has no API table.
  bool unreviewed = false;

  // Such as `"sales"`, `pd = "pandas"` or `40`.
  std::string value() const;

  auto operator<=>(const Addition&) const = default;
};

struct Draft {
  // The profile.
  const Policy* base = nullptr;
  // With the number of outputs that need each. A limit has an entry for each time that it doubled.
  std::map<Addition, std::size_t> additions;

  // Also without what rests on it: a higher limit, a module's name, or a special method.
  Draft without(const Addition& addition) const;
  // Of each limit only the highest, with the number of outputs that are over the profile's.
  std::map<Addition, std::size_t> written() const;
  // Everything after `extends`, with comments.
  std::string settings() const;
  std::string toml() const;
};

// A file of this folder that was embedded at build time.
std::string_view init_file(std::string_view name);

}  // namespace snipgate::init
