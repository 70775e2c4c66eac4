// Compares a case's `needs` with the versions that a runtime has.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>

#include "corpus/format/case.h"

namespace snipgate::corpus {

bool Need::is_met_by(std::string_view installed) const {
  std::vector<int> numbers;
  const char* end = installed.data() + installed.size();
  for (const char* next = installed.data(); next < end && numbers.size() < version.size();) {
    next = std::from_chars(next, end, numbers.emplace_back()).ptr + 1;
  }
  numbers.resize(version.size());
  return relation.empty() || (!installed.empty() && (numbers < version) == (relation == "<"));
}

std::string Need::text() const {
  return fmt::format("{}{}{}", name, relation, fmt::join(version, "."));
}

}  // namespace snipgate::corpus
