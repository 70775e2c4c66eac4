// The API tables: which library members exist, and what is special about them.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <tl/expected.hpp>
#include <unordered_map>
#include <utility>
#include <vector>

#include "analyzer/policy/entry.h"
#include "analyzer/policy/label.h"

namespace snipgate {

enum class MemberKind : std::uint8_t { kModule, kClass, kFunction, kValue, kContainer };

struct Member {
  MemberKind kind = MemberKind::kValue;
  // A module's real name, or the path of the member with entries that this one is identical to.
  std::string_view same;
};

struct Module {
  std::string_view name;
  std::unordered_map<std::string_view, Member> members;
};

// What to use in place of something that a policy withholds.
struct Advice {
  // A module or capability that the policy must allow for the hint to apply, or "".
  std::string_view when;
  Label hint;
};

// A file's path and its content.
using DataFile = std::pair<std::string_view, std::string_view>;

// Threads may share one. Modules and entries are unpacked from the compiled tables on first use,
// and then stay at their address.
class Catalog {
 public:
  Catalog(const Catalog&) = delete;
  Catalog& operator=(const Catalog&) = delete;
  ~Catalog();

  // The tables that are active under a policy that allows these modules and grants these
  // capabilities. `own` holds the user's tables, with paths that end in "libraries/NAME.toml" or
  // "members/NAME.toml".
  static tl::expected<std::shared_ptr<const Catalog>, std::string> load(
      std::span<const DataFile> own, const std::vector<std::string>& modules = {},
      const std::vector<std::string>& capabilities = {});

  const Module* module(std::string_view name) const;
  const Entries& member_entries(std::string_view path) const;
  const Entries& attribute_entries(std::string_view name) const;
  const Entries& keyword_entries(std::string_view name) const;

  // Whether some library class has a method of this name.
  bool is_method(std::string_view name) const;
  // Whether the member exists, and was left out of its module's table on purpose.
  bool is_omitted(std::string_view path) const;
  // Whether a subscript of this module's members only makes a type.
  bool is_generic_module(std::string_view name) const;
  bool is_system_module(std::string_view name) const;
  // The name, if it is that of a well-known top-level module.
  Label known_module(std::string_view name) const;
  // The module that people import under this short name, or "".
  std::string_view usually_imported_as(std::string_view name) const;
  // From all tables, active or not. Advice with a condition comes first.
  std::vector<Advice> advice_for(std::string_view path) const;
  // Whether it is active or not.
  bool has_built_in_table(std::string_view module) const;

  // The names of the built-in tables that are active.
  std::vector<std::string_view> built_in_names() const;
  // A SHA-256 of the active tables, in hexadecimal.
  const std::string& digest() const;

 private:
  class Tables;

  explicit Catalog(std::unique_ptr<Tables> tables);

  std::unique_ptr<Tables> tables_;
};

// The files of policies/, embedded at build time.
std::span<const DataFile> policy_files();

}  // namespace snipgate
