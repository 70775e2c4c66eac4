// `snipgate explain`: prints the page of a rule or of another finding, or lists the rules.
#include <algorithm>

#include "api/render/gate.h"
#include "apps/cli/console.h"
#include "snipgate/explain.h"

namespace snipgate::cli {

Exit explain_command(const Arguments& arguments) {
  if (arguments.rule) {
    if (const std::string_view page = page_about(*arguments.rule); !page.empty()) {
      return print(page, Exit::kOk);
    }
    return print_error(std::get<Error>(explain(*arguments.rule)).message);
  }
  const std::vector<RuleSummary> rules = list_rules();
  std::size_t widest = 0;
  for (const RuleSummary& rule : rules) {
    widest = std::max(widest, rule.id.size());
  }
  std::string text;
  for (const RuleSummary& rule : rules) {
    text.append(rule.id).append(widest + 2 - rule.id.size(), ' ').append(rule.summary).append("\n");
  }
  return print(text, Exit::kOk);
}

}  // namespace snipgate::cli
