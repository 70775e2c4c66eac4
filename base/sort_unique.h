// Sorts a vector and removes repeats.
#pragma once

#include <algorithm>
#include <vector>

namespace snipgate {

// Of the items with the same key, the first stays.
template <typename Item, typename Key>
void sort_unique(std::vector<Item>& items, const Key& key) {
  std::ranges::stable_sort(items, {}, key);
  // Clang 14 cannot compile libstdc++'s std::ranges::unique.
  const auto same = [&key](const Item& left, const Item& right) { return key(left) == key(right); };
  items.erase(std::unique(items.begin(), items.end(), same), items.end());
}

}  // namespace snipgate
