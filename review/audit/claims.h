// What a reviewed file takes to exist in its library. crawler/claims.py tries each claim.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "review/audit/library_table.h"

namespace snipgate::review {

struct Claim {
  // What makes it, to complete "... matches nothing".
  std::string source;
  // It holds if one of these does: a rule may be for only some of its entry's names.
  Names spellings;
  bool is_record = false;
};

std::vector<Claim> claims_of(const LibraryTable& table);

// Whether a record's subject stands for one of the audit's. `*` is any text before the parameter.
bool record_covers(std::string_view record, std::string_view subject);

}  // namespace snipgate::review
