#include "apps/cli/running/case_selection.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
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

std::string describe_selection(const Arguments& arguments) {
  std::vector<std::string> places = arguments.paths;
  if (places.empty()) {
    places.emplace_back("built-in");
  }
  places.insert(places.end(), arguments.added_cases.begin(), arguments.added_cases.end());
  return fmt::format("{}{}{}", fmt::join(places, ", "), arguments.classes.empty() ? "" : "; only ",
                     fmt::join(arguments.classes, ", "));
}

Cases without_selected(Cases cases, const std::vector<corpus::SelectedCase>& selected) {
  std::set<std::pair<bool, std::string>> taken;
  for (const corpus::SelectedCase& one : selected) {
    taken.emplace(one.it.is_built_in, one.it.path);
  }
  std::erase_if(cases, [&](const corpus::Case& it) {
    return taken.contains({it.is_built_in, it.path});
  });
  return cases;
}

}  // namespace

std::optional<CaseSelection> select_cases_to_try(const Arguments& arguments) {
  CaseSelection chosen{.description = describe_selection(arguments)};
  if (arguments.policy || arguments.names_profile) {
    const Result<Validator> loaded = load_validator(arguments);
    if (const Error* error = std::get_if<Error>(&loaded)) {
      print_error(error->message);
      return std::nullopt;
    }
    chosen.policy = std::get<Validator>(loaded).policy();
  }
  std::vector<std::filesystem::path> places(arguments.paths.begin(), arguments.paths.end());
  places.insert(places.end(), arguments.added_cases.begin(), arguments.added_cases.end());
  const auto selected = corpus::load_cases(places, arguments.paths.empty())
                            .and_then([&](corpus::LoadedCases loaded) {
                              chosen.unread_files = std::move(loaded.unread_files);
                              return of_classes(std::move(loaded.cases), arguments.classes);
                            })
                            .and_then([&](Cases cases) {
                              chosen.left_out = cases;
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
  chosen.left_out = without_selected(std::move(chosen.left_out), chosen.cases);
  return chosen;
}

}  // namespace snipgate::cli
