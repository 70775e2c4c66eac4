#include "apps/cli/case_selection.h"

#include <algorithm>
#include <sstream>

#include "apps/cli/console.h"
#include "apps/cli/files.h"
#include "corpus/format/case_reader.h"
#include "corpus/format/classes.h"

namespace snipgate::cli {
namespace {

using Cases = std::vector<corpus::Case>;

tl::expected<Cases, std::string> of_classes(Cases cases, const std::vector<std::string>& names) {
  const auto is_of = [](const corpus::Case& it, const std::string& name) {
    return it.weakness == name || corpus::group_of(it.weakness) == name;
  };
  for (const std::string& name : names) {
    if (std::ranges::none_of(cases, [&](const auto& it) { return is_of(it, name); })) {
      return tl::unexpected("no case is of the class or group `" + name + "`");
    }
  }
  std::erase_if(cases, [&](const corpus::Case& it) {
    return !names.empty() &&
           std::ranges::none_of(names, [&](const auto& name) { return is_of(it, name); });
  });
  return cases;
}

}  // namespace

std::optional<CaseSelection> select_cases_to_try(const Arguments& arguments) {
  CaseSelection chosen;
  if (arguments.policy || arguments.names_profile) {
    const Result<Validator> loaded = load_validator(arguments);
    if (const Error* error = std::get_if<Error>(&loaded)) {
      print_error(error->message);
      return std::nullopt;
    }
    chosen.policy = std::get<Validator>(loaded).policy();
  }
  const std::vector<std::string>& paths = arguments.paths;
  const auto selected =
      (paths.empty() ? corpus::built_in_cases() : corpus::cases_at({paths.begin(), paths.end()}))
          .and_then([&](Cases cases) { return of_classes(std::move(cases), arguments.classes); })
          .and_then([&](Cases cases) {
            chosen.left_out = cases.size();
            return corpus::select_cases(std::move(cases), chosen.policy);
          });
  if (!selected || selected->empty()) {
    std::istringstream lines(selected ? "none of the cases applies to this policy"
                                      : selected.error());
    for (std::string line; std::getline(lines, line);) {
      print_error(line);
    }
    return std::nullopt;
  }
  chosen.cases = *selected;
  chosen.left_out -= chosen.cases.size();
  return chosen;
}

}  // namespace snipgate::cli
