#include <algorithm>

#include "apps/cli/console.h"
#include "snipgate/explain.h"

namespace snipgate::cli {

Exit explain_command(const Arguments& arguments) {
  if (arguments.rule) {
    const Result<std::string> page = explain(*arguments.rule);
    const Error* error = std::get_if<Error>(&page);
    return error != nullptr ? complain(error->message)
                            : print(std::get<std::string>(page), Exit::kOk);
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
