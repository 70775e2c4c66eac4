// Asks the real checker what a snippet can reach, by having it check small snippets.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analyzer/policy/policy.h"
#include "review/audit/crawler/crawl.h"

namespace snipgate::review {

// Paths have the syntax that `Leak` describes.
class Prober {
 public:
  explicit Prober(Policy policy);

  // `tables` are those of `tables_of_policy`.
  Reach reach(const LibraryTables& tables) const;

  // Whether a snippet can keep the value, or only call it in place.
  bool can_hold(std::string_view path) const;
  bool can_call(std::string_view path) const;
  // Whether this constant, given for the parameter, is a reason to refuse the call.
  bool refuses_argument(std::string_view path, std::string_view parameter,
                        std::string_view constant) const;

  // The entries that hold for the last name of the path.
  Entries entries_at(std::string_view path) const;

 private:
  enum class Access : std::uint8_t { kFree, kCallOnly, kRefused };
  struct ProbeResult {
    Access access = Access::kFree;
    std::size_t findings = 0;
  };

  std::string line_for(std::string_view path, std::size_t number) const;
  std::vector<ProbeResult> probe(std::span<const std::string> paths) const;
  ProbeResult probe(const std::string& path) const { return probe(std::span(&path, 1)).front(); }
  Access best_access(std::string_view path) const;
  void classify_members(const LibraryTable& table, Reach& reach) const;
  void classify_attributes(const LibraryTable& table, Reach& reach) const;

  Policy policy_;
};

// The built-in tables that the policy loads, and those of its own that apply.
Expected<LibraryTables> tables_of_policy(const Policy& policy);

// Whether a snippet can name some of the library's members.
bool opens(const Policy& policy, const LibraryTable& table);
bool opens_module(const Policy& policy, std::string_view module);

}  // namespace snipgate::review
