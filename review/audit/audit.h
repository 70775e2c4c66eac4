// Compares a policy's tables with an interpreter's libraries. See docs/audit.md.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analyzer/policy/policy.h"
#include "review/audit/crawl.h"

namespace snipgate::review {

struct Problem {
  std::string_view kind;
  // What an entry or a record would name.
  std::string subject;
  // How a snippet gets there, or the file at fault.
  std::string path;
  std::string message;
};

struct Audit {
  // Sorted by kind and subject. Their texts may come from the sandbox.
  std::vector<Problem> problems;
  // Tables, and modules without one.
  Names crawled;
  Names skipped;
  std::size_t values_seen = 0;
  // The suspects that a record has cleared.
  std::size_t recorded = 0;
};

tl::expected<LibraryTables, Failure> tables_in_play(const Policy& policy);

tl::expected<Audit, Failure> audit(const Policy& policy, const executor::Runtime& runtime,
                                   const Watcher& watcher);

}  // namespace snipgate::review
