// Owns the texts and contents behind values, and keeps sets of values small.
#pragma once

#include <cstddef>
#include <deque>
#include <optional>
#include <string>

#include "analyzer/semantic/budget.h"
#include "analyzer/semantic/value.h"

namespace snipgate {

// Past any of its limits a result is unknown, which is never an approval.
class ValueStore {
 public:
  explicit ValueStore(Budget& budget) : budget_(budget) {}

  void add(ValueSet& into, const Value& value);
  void add(ValueSet& into, const ValueSet& values);

  Value text(std::string content);
  Value container(Contents contents);
  // Any number of these values, in a container that nothing changes.
  Value iterable_of(ValueSet values);

  // Each text of `left` followed by each text of `right`.
  ValueSet concatenate(const ValueSet& left, const ValueSet& right);
  // What a loop over these values yields.
  ValueSet elements(const ValueSet& values);
  // What the target at `index` gets when the values are unpacked into `count` plain targets.
  ValueSet unpack(const ValueSet& values, std::size_t index, std::size_t count);
  ValueSet merge(const std::vector<ValueSet>& sets);

 private:
  Value fragment(const Value& head, const Value& tail);

  Budget& budget_;
  std::deque<std::string> texts_;
  std::deque<Contents> contents_;
};

}  // namespace snipgate
