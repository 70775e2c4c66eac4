// The members, attributes and parameters that a table refers to, and that must therefore exist in
// its library. crawler/references.py looks for each.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "review/audit/tables/library_table.h"

namespace snipgate::review {

struct Reference {
  // Where the table has it, as the subject of "... matches nothing".
  std::string source;
  // One match is enough, since an argument rule may apply to only some names of its entry.
  Names spellings;
  bool is_record = false;
};

std::vector<Reference> references_in(const LibraryTable& table);

// Whether an `[[audit]]` record covers this subject. In the name, `*` matches any text.
bool record_covers(std::string_view record, std::string_view subject);

}  // namespace snipgate::review
