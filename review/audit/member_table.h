// Joins the crawls of several interpreters into a library's generated files.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "review/audit/crawl.h"

namespace snipgate::review {

// Grows from "values" to "functions" to "classes".
std::size_t promise_of(std::string_view kind);

// The text of members/NAME.toml. `beside` are the tables that are in play with it, and itself.
tl::expected<std::string, Failure> members_text(const LibraryTable& table,
                                                const LibraryTables& beside,
                                                const std::vector<Crawl>& crawls);

// The text of matched/NAME.toml.
std::string matched_text(const LibraryTable& table, const std::vector<Crawl>& crawls);

}  // namespace snipgate::review
