// Turns a finding into the additions that would remove it, or into the reason against them.
#pragma once

#include <compare>
#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "review/init/code_hints.h"
#include "review/init/draft.h"
#include "snipgate/finding.h"

namespace snipgate::init {

// How many outputs must need a change.
struct Thresholds {
  std::size_t addition = 1;
  // For a looser profile, and for relaxing a rule that a model's own mistakes also break.
  std::size_t common = 1;
};

std::size_t least_for(const Addition& addition, const Thresholds& thresholds);

// What findings of several outputs have in common.
struct Subject {
  std::string rule;
  std::string name;
  // For a limit: whether it is on lines, and whether `policy init` would never raise it that far.
  bool of_lines = false;
  bool too_large = false;

  auto operator<=>(const Subject&) const = default;
};

Subject subject_of(const Finding& finding);

struct Tally {
  std::size_t outputs = 0;
  // The first finding's.
  std::string place;
  std::string message;
  // For an undefined name: in how many outputs it is called, and each method of it.
  std::size_t calls = 0;
  std::map<std::string, std::size_t> methods;
};

struct Need {
  std::vector<Addition> additions;
  // Why nothing is added. With neither, no setting answers the finding.
  std::string objection;
};

// The built-in policies, from the tightest on. They say which names are known to be of use.
struct Profiles {
  Profiles();
  const Policy* find(std::string_view name) const;

  std::vector<Policy> all;
};

// Whether the text is a dotted name that a policy and a terminal can hold as it is.
bool is_plain_name(std::string_view text);
bool is_domain(std::string_view text);

// What lint says against these additions to the profile, or "".
std::string lint_objection(const Policy& base, const std::vector<Addition>& additions);

using ImportCounts = std::map<Imports::value_type, std::size_t>;

class Needs {
 public:
  Needs(const Profiles& profiles, Thresholds thresholds)
      : profiles_(profiles), thresholds_(thresholds) {}

  // From the whole traffic, before any question.
  void note_imports(const ImportCounts& imported);
  // A name may be a misspelling of one that was noted before.
  void note_name(const std::string& name, std::size_t outputs);

  Need need_for(const Subject& subject, const Tally& tally, const Draft& draft) const;
  // For a finding that the finished draft still has.
  std::string reason_against(const Subject& subject, const Tally& tally, const Draft& draft) const;
  // Whether the finding is about files, charts or the network, which only a profile brings.
  bool asks_for_a_profile(const Finding& finding, const Policy& base) const;

 private:
  Need unvetted(const Subject& subject, const Tally& tally, const Draft& draft) const;
  Need for_import(const std::string& path, const Policy& base) const;
  Need for_undefined(const std::string& name, const Tally& tally, const Policy& base) const;
  std::string module_called(const std::string& name) const;
  std::string against_variable(const std::string& name, const Tally& tally) const;
  std::string as_an_alias(const std::string& name, const Tally& tally) const;
  std::string against_function(const std::string& name, const Tally& tally) const;
  bool is_module(std::string_view name) const;

  const Profiles& profiles_;
  const Policy& reference_ = *profiles_.find("analysis");
  Thresholds thresholds_;
  // From a name to its modules, each with the number of outputs that import it from there.
  std::map<std::string, std::map<std::string, std::size_t>> imported_;
  std::map<std::string, std::size_t> frequent_names_;
};

}  // namespace snipgate::init
