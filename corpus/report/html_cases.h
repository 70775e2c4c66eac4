// The cases on the report's page, and the markup that the rest of the page shares with them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "corpus/runner/report.h"

namespace snipgate::corpus {

std::string_view css_class_of(Impact impact);

// Empty if `markup` is.
std::string definition_html(std::string_view name, std::string_view markup);

// Code with numbered lines, of which those with a finding are marked. Empty if `code` is.
std::string listing_html(std::string_view title, std::string_view code,
                         const std::vector<Finding>& findings = {});

// A row that opens to show `body`, which is markup.
std::string details_html(Impact impact, std::string_view label, std::string_view title,
                         std::string_view body, bool is_open);

std::string cases_html(const CorpusReport& report);

}  // namespace snipgate::corpus
