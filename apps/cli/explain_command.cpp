// `snipgate explain`: prints the page of a rule or of another finding, or lists the rules.
#include <algorithm>
#include <span>

#include "apps/cli/console.h"
#include "snipgate/explain.h"

namespace snipgate::cli {

// The files of findings/, by name. They describe the findings that are not rules of the check.
std::span<const std::pair<std::string_view, std::string_view>> finding_pages();

namespace {

std::optional<std::string_view> finding_page(const std::string& id) {
  const std::string wanted = "findings/" + id + ".md";
  for (const auto& [name, page] : finding_pages()) {
    if (name == wanted) {
      return page;
    }
  }
  return std::nullopt;
}

}  // namespace

Exit explain_command(const Arguments& arguments) {
  if (arguments.rule) {
    if (const std::optional<std::string_view> page = finding_page(*arguments.rule)) {
      return print(*page, Exit::kOk);
    }
    const Result<std::string> page = explain(*arguments.rule);
    const Error* error = std::get_if<Error>(&page);
    return error != nullptr ? print_error(error->message)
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
