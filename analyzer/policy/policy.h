// The effective policy: a profile or a file, merged over what it extends. See
// docs/reference/policy.md.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analyzer/policy/capability.h"
#include "analyzer/policy/catalog.h"
#include "analyzer/policy/entry.h"
#include "analyzer/source/source_options.h"
#include "base/result_use.h"

namespace snipgate {

// What a policy changes about one rule.
struct RuleSetting {
  Label hint;
  bool warning = false;
  // The file and line that named the rule.
  std::string place;
};

// The defaults hold for a file that extends nothing: it can import nothing.
struct Policy {
  std::string name;
  // The built-in profile that it is, or that it goes back to. Empty if it extends none.
  std::string profile;
  std::string digest;
  std::shared_ptr<const Catalog> catalog;

  std::optional<int> python;
  std::size_t max_bytes = SourceOptions().max_bytes;
  std::size_t max_characters = SourceOptions().max_characters;
  std::size_t max_lines = SourceOptions().max_lines;
  std::size_t max_nesting = SourceOptions().max_nesting;

  std::vector<std::string> allowed_imports;
  std::vector<std::string> denied_imports;
  std::vector<std::string> allowed_members;
  std::vector<std::string> denied_members;
  // The last names of those of the two lists that go on into a class.
  std::vector<std::string> allowed_attributes;
  std::vector<std::string> denied_attributes;
  // Folders with the user's own tables.
  std::vector<std::string> table_folders;
  // From each name to its module.
  std::map<std::string, std::string> predefined_modules;
  std::vector<std::string> predefined_names;
  std::vector<Pattern> denied_texts;
  std::vector<std::string> domains;
  std::map<std::string, RuleSetting, std::less<>> rules;
  std::vector<std::string> private_attributes;
  std::vector<std::string> special_methods;
  std::vector<std::string> capabilities;
  bool classes = false;
  bool async = false;
  bool dynamic = false;

  bool literal_caps = true;
  std::size_t literals_per_container = 20;
  std::size_t literals_per_file = 40;
  ResultUse df = ResultUse::kRequired;
  ResultUse result_value = ResultUse::kIgnored;
  bool input_required = false;

  std::size_t wall_seconds = 30;
  std::size_t cpu_seconds = 30;
  std::size_t memory_mib = 1024;
  std::size_t cores = 1;
  std::size_t threads = 64;
  std::size_t table_rows = 1'000'000;
  std::size_t table_columns = 1000;
  std::size_t table_mib = 64;
  std::size_t result_kib = 1024;
  bool table_needs_measure = false;
  std::vector<Pattern> denied_headers;
  std::vector<Pattern> denied_cells;
  std::size_t output_characters = 0;
  bool error_messages = false;
  std::size_t workspace_mib = 256;
  std::size_t workspace_files = 1000;
  std::size_t artifacts = 50;
  std::size_t artifact_mib = 16;
  std::size_t all_artifacts_mib = 64;
  std::vector<std::string> artifact_types;
  std::vector<std::string> network_methods = {"GET", "POST"};
  std::vector<std::string> private_addresses;
  std::size_t network_requests = 3;
  std::size_t connect_seconds = 3;
  std::size_t read_seconds = 3;
  std::size_t response_kib = 1024;
  std::vector<std::string> preload;
  std::vector<std::string> guard_trips;
  bool needs_approval = false;
  std::size_t function_calls = 1000;
  std::size_t function_mib = 16;

  // Whether a module or a member is allowed, by its dotted path.
  bool permits(std::string_view path) const;
  // Whether something allowed lies below this module, so that a path may pass through it.
  bool leads_to_permitted(std::string_view module) const;
  // The entry of `allowed_imports` that opens this path although no table describes it, or "".
  std::string_view unreviewed_root(std::string_view path) const;
  // Whether it is in an allowed library for which snipgate has no table of its own.
  bool is_added_library(std::string_view path) const;
  // What to use in place of a module, member or attribute that is not on offer, if the tables say.
  Label instead_of(std::string_view path) const;
  bool permits_private_attribute(std::string_view attribute) const;
  bool permits_special_method(std::string_view method) const;
  // Whether `members.allow` names this member, or a class's attribute of this name.
  bool waives_member(std::string_view path) const;
  bool waives_attribute(std::string_view attribute) const;
  // `authority` is a host in lower case, with its port unless that is the scheme's own.
  bool permits_domain(std::string_view authority) const;
  bool only_warns(std::string_view rule) const;
  bool grants(Capability capability) const;
  // Whether it is granted, or a member that `members.allow` names can need it.
  bool may_use(Capability capability) const;
  // The first of these capabilities that is not granted.
  std::optional<Capability> lacks(const std::vector<Capability>& needs) const;
  // The same for an entry, whose needs an allowed module may waive.
  std::optional<Capability> lacks(const Entry& entry) const;
  // How many a run may have at once.
  std::size_t most_threads() const;
};

}  // namespace snipgate
