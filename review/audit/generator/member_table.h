// Joins the crawls of several interpreters into a library's generated files.
#pragma once

#include <string>
#include <vector>

#include "review/audit/crawler/crawl.h"

namespace snipgate::review {

// The text of members/NAME.toml. `loaded` are the tables that are always loaded with it, and
// itself.
Expected<std::string> members_text(const LibraryTable& table, const LibraryTables& loaded,
                                   const std::vector<Crawl>& crawls);

// The text of matched/NAME.toml.
std::string matched_text(const LibraryTable& table, const std::vector<Crawl>& crawls);

}  // namespace snipgate::review
