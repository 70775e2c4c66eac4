// Whether a range holds a value, until C++23 brings std::ranges::contains.
#pragma once

#include <algorithm>
#include <iterator>

namespace snipgate {

template <typename Range, typename Value>
bool contains(const Range& range, const Value& value) {
  return std::find(std::begin(range), std::end(range), value) != std::end(range);
}

}  // namespace snipgate
