#include "snipgate/explain.h"

#include <fmt/format.h>

#include "analyzer/policy/spelling.h"
#include "rules/registry.h"

namespace snipgate {

std::vector<RuleSummary> list_rules() {
  std::vector<RuleSummary> rules;
  for (const Rule& rule : all_rules()) {
    // A page has a title, an empty line and a summary of one line.
    std::string_view summary = rule_page(rule.id);
    summary.remove_prefix(summary.find("\n\n") + 2);
    rules.push_back({std::string(rule.id), std::string(summary.substr(0, summary.find('\n')))});
  }
  return rules;
}

Result<std::string> explain(std::string_view rule) {
  if (const std::string_view page = rule_page(rule); !page.empty()) {
    return std::string(page);
  }
  std::vector<std::string_view> ids;
  for (const Rule& known : all_rules()) {
    ids.push_back(known.id);
  }
  const std::string_view nearest = nearest_spelling(rule, ids);
  return Error{nearest.empty()
                   ? fmt::format("there is no rule `{}`; `snipgate explain` lists them", rule)
                   : fmt::format("there is no rule `{}`; did you mean `{}`?", rule, nearest)};
}

}  // namespace snipgate
