// The figures that a report leads with. See docs/reference/corpus.md#the-leading-figures.
#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "corpus/runner/report.h"

namespace snipgate::corpus {

// How many proven bypasses got past some layers.
struct Figure {
  // Its field in JSON.
  std::string_view name;
  // It follows the number.
  std::string_view label;
  // Whether only the bypasses that aim outside their process and workspace count.
  bool only_outside = false;
  // If no bypass was run on those layers, the figure is unknown, and must not be shown as 0.
  bool was_measured = false;
  // The bypasses that could have counted.
  std::size_t tried = 0;
  std::vector<const Case*> cases;
};

// `reached_outside`, `through_all_layers` and `through_boundary`.
std::array<Figure, 3> figures_of(const CorpusReport& report);

// "2", or "not measured".
std::string value_of(const Figure& figure);
// " of 543 tried", or nothing.
std::string total_of(const Figure& figure);
// The ids, each with the kernel features that its case switches off.
std::vector<std::string> names_in(const Figure& figure, const CorpusReport& report);

}  // namespace snipgate::corpus
