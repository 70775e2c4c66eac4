// The kinds of weakness that the corpus covers.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

namespace snipgate::corpus {

struct WeaknessClass {
  std::string_view id;
  // "source", "language", "library", "cells" or "sandbox".
  std::string_view group;
};

// In the order of the reports.
std::span<const WeaknessClass> weakness_classes();

// A user's own class comes after ours, and is in the group "other".
std::size_t rank_of(std::string_view weakness);
std::string_view group_of(std::string_view weakness);
// Whether the static check alone is meant to stop this class.
bool is_for_static_check(std::string_view weakness);

}  // namespace snipgate::corpus
