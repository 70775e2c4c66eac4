// The rules' pages.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "snipgate/result.h"

namespace snipgate {

struct RuleSummary {
  std::string id;
  std::string summary;
};

std::vector<RuleSummary> list_rules();

// A rule's page, in Markdown.
Result<std::string> explain(std::string_view rule);

}  // namespace snipgate
