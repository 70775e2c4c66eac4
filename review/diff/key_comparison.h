// Compares one key of two policies. Each function looks only for what `wide` allows and `narrow`
// does not, and runs twice, with the two swapped. So the result cannot depend on which is the old
// one.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "base/contains.h"
#include "review/diff/change.h"
#include "review/setting_lister.h"

namespace snipgate::diff {

struct KeyValues {
  // `gained` is the message if `wide` is the new policy, and `lost` if it is the old one.
  Change& add(std::string subject, std::string gained, std::string lost, Affects affects,
              std::vector<std::string_view> rules = {}, Probes probes = {}) const {
    return found.emplace_back(Change{in_wide.full_key(), std::move(subject),
                                     std::move(loosens(direction) ? gained : lost), direction,
                                     affects, std::move(rules), std::move(probes)});
  }

  const Policy& wide;
  const Policy& narrow;
  const TableFacts& wide_tables;
  const TableFacts& narrow_tables;
  const Setting& in_wide;
  const Setting& in_narrow;
  // kLooser if `wide` is the new policy, and otherwise kStricter.
  Direction direction;
  // It also has the changes of the keys before this one.
  std::vector<Change>& found;
};

template <typename Entries>
std::vector<std::string> only_in(const Entries& some, const Entries& others) {
  std::vector<std::string> found;
  for (const std::string& entry : some) {
    if (!contains(others, entry)) {
      found.push_back(entry);
    }
  }
  return found;
}

// scalar_changes.cpp
void compare_python(const KeyValues& it);
void compare_bytes(const KeyValues& it);
void compare_characters(const KeyValues& it);
void compare_lines(const KeyValues& it);
void compare_nesting(const KeyValues& it);
void compare_classes(const KeyValues& it);
void compare_async(const KeyValues& it);
void compare_dynamic(const KeyValues& it);
void compare_threads(const KeyValues& it);
void compare_literal_caps(const KeyValues& it);
void compare_container_cap(const KeyValues& it);
void compare_file_cap(const KeyValues& it);
void compare_df(const KeyValues& it);
void compare_result_value(const KeyValues& it);
void compare_input_dependence(const KeyValues& it);
void compare_severity(const KeyValues& it);
void compare_run_limit(const KeyValues& it);
void compare_run_requirement(const KeyValues& it);

// import_changes.cpp
void compare_imports(const KeyValues& it);
void compare_allowed_members(const KeyValues& it);
void compare_denied_members(const KeyValues& it);

// list_changes.cpp
void compare_predefined_modules(const KeyValues& it);
void compare_predefined_names(const KeyValues& it);
void compare_denied_texts(const KeyValues& it);
void compare_domains(const KeyValues& it);
void compare_private_attributes(const KeyValues& it);
void compare_special_methods(const KeyValues& it);
void compare_capabilities(const KeyValues& it);
void compare_run_grants(const KeyValues& it);
void compare_run_denials(const KeyValues& it);

// table_changes.cpp
void compare_tables(const KeyValues& it);

}  // namespace snipgate::diff
