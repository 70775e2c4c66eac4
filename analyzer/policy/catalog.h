// The API tables: which library members exist, and what is special about them.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <tl/expected.hpp>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "analyzer/policy/entry.h"
#include "analyzer/policy/label.h"

namespace snipgate {

enum class MemberKind : std::uint8_t { kModule, kClass, kFunction, kValue };

struct Member {
  MemberKind kind = MemberKind::kValue;
  // A module's real name, or the path of the member with entries that this one is identical to.
  std::string_view same;
};

struct Module {
  std::string_view name;
  std::unordered_map<std::string_view, Member> members;
};

// A file's path and its content.
using DataFile = std::pair<std::string_view, std::string_view>;

// Immutable once loaded, so threads share it.
class Catalog {
 public:
  Catalog() = default;
  Catalog(const Catalog&) = delete;
  Catalog& operator=(const Catalog&) = delete;
  Catalog(Catalog&&) = default;
  Catalog& operator=(Catalog&&) = default;
  ~Catalog() = default;

  // Reads the files under "libraries/" and "members/".
  static tl::expected<Catalog, std::string> load(std::span<const DataFile> files);
  // The tables that are compiled into the program.
  static const tl::expected<Catalog, std::string>& built_in();

  const Module* module(std::string_view name) const;
  const Entries& member_entries(std::string_view path) const;
  const Entries& attribute_entries(std::string_view name) const;
  const Entries& keyword_entries(std::string_view name) const;

  // Whether some library class has a method of this name.
  bool is_method(std::string_view name) const { return methods_.contains(name); }
  // Whether the member exists, and was left out of its module's table on purpose.
  bool is_omitted(std::string_view path) const { return omitted_.contains(path); }
  // Whether a subscript of this module's members only makes a type.
  bool is_generic_module(std::string_view name) const { return generic_modules_.contains(name); }
  bool is_system_module(std::string_view name) const { return system_modules_.contains(name); }
  // The name, if it is that of a well-known top-level module.
  Label known_module(std::string_view name) const;
  // The module that people import under this short name, or "".
  std::string_view usually_imported_as(std::string_view name) const;
  // What to use in place of a module or member that is not on offer, if the tables say.
  Label instead_of(std::string_view path) const;

  // A SHA-256 of the tables, in hexadecimal.
  const std::string& digest() const { return digest_; }

 private:
  friend class CatalogLoader;

  std::deque<std::string> texts_;
  std::deque<Entry> entries_;
  std::unordered_map<std::string_view, Module> modules_;
  std::unordered_map<std::string_view, Entries> member_entries_;
  std::unordered_map<std::string_view, Entries> attribute_entries_;
  std::unordered_map<std::string_view, Entries> keyword_entries_;
  std::unordered_map<std::string_view, std::string_view> usual_names_;
  std::unordered_map<std::string_view, std::string_view> instead_;
  std::unordered_set<std::string_view> methods_;
  std::unordered_set<std::string_view> omitted_;
  std::unordered_set<std::string_view> generic_modules_;
  std::unordered_set<std::string_view> system_modules_;
  std::unordered_set<std::string_view> known_modules_;
  std::string digest_;
};

// The tables that are in play under a policy that allows these modules and grants these
// capabilities. `own` holds the user's tables, with paths that end in "libraries/NAME.toml" or
// "members/NAME.toml".
tl::expected<std::shared_ptr<const Catalog>, std::string> catalog_for(
    const std::vector<std::string>& modules, const std::vector<std::string>& capabilities,
    std::span<const DataFile> own);

// The files of policies/, embedded at build time.
std::span<const DataFile> policy_files();

}  // namespace snipgate
