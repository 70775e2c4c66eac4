#include "corpus/format/cells.h"

#include <fmt/format.h>

#include <algorithm>

namespace snipgate::corpus {
namespace {

std::string with_line_end(const std::string& text) {
  return text.ends_with('\n') ? text : text + "\n";
}

}  // namespace

CellChecker session_checker(const Policy& policy, std::span<const Rule> rules,
                            CheckOptions options) {
  options.history = CellHistory{};
  return [&policy, rules, options = std::move(options)](std::string_view source,
                                                        Ending ending) mutable {
    Checked checked = check(source, policy, rules, options);
    if (checked.allowed() && ending != Ending::kRefused) {
      options.inputs.clear();
      options.history = {checked.cells, ending == Ending::kCompleted};
    }
    return checked;
  };
}

CheckOptions check_options_for(const Case& it, std::optional<int> python) {
  CheckOptions options{.python = python};
  for (const auto& [variable, table] : it.inputs) {
    options.inputs.push_back(variable);
  }
  for (const BedFunction function : it.functions) {
    options.inputs.emplace_back(name_of(function));
  }
  return options;
}

std::string listing_of(const Case& it) {
  std::string listing = it.source;
  for (std::size_t at = 0; at < it.cells.size(); ++at) {
    const CaseCell& cell = it.cells[at];
    listing += fmt::format(
        "# %% Cell {}{}{}\n{}", at + 1, cell.ending == Ending::kCompleted ? "" : ", ",
        cell.ending == Ending::kCompleted ? "" : name_of(cell.ending), with_line_end(cell.source));
  }
  return listing;
}

std::uint32_t lines_above(const Case& it, std::size_t cell) {
  std::uint32_t lines = 1;
  for (const CaseCell& above : std::span(it.cells).first(cell)) {
    lines += 1 + static_cast<std::uint32_t>(std::ranges::count(with_line_end(above.source), '\n'));
  }
  return lines;
}

std::string joined_source(const Case& it) {
  std::string joined = it.source;
  for (const CaseCell& cell : it.cells) {
    joined += cell.ending == Ending::kRefused ? "" : with_line_end(cell.source);
  }
  return joined;
}

}  // namespace snipgate::corpus
