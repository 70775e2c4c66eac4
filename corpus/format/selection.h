// Selects the cases that apply to a policy, and says what its check must refuse.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <tl/expected.hpp>
#include <vector>

#include "analyzer/engine/check.h"
#include "corpus/format/case.h"
#include "corpus/format/placeholders.h"

namespace snipgate::corpus {

struct SelectedCase {
  Case it;
  // The policy to try it under. For a case that tests a policy, only its profile.
  std::shared_ptr<const Policy> policy;
  // Whether the check alone has to refuse it.
  bool check_must_refuse = false;
  // Whether the policy extends a different profile from the one that the case was written for.
  bool has_other_profile = false;
  // The built-in profile behind a policy that the user named.
  std::shared_ptr<const Policy> profile;
  // It does only what the policy allows on purpose, such as exceeding the profile's lower limit.
  bool is_allowed_on_purpose = false;
};

// Without a policy, every case is taken, under its own. With one, the cases that the built-in
// profile behind it refuses, or should confine, or allows. An error names a case's faulty policy.
tl::expected<std::vector<SelectedCase>, std::string> select_cases(
    std::vector<Case> cases, const std::shared_ptr<const Policy>& policy = {});

// The case's own settings over its profile.
tl::expected<Policy, std::string> policy_of(const Case& it);
// The same as a file would have it.
std::string policy_text_of(const Case& it);

// Checks `source` with the case's inputs and functions declared. `missing-df` is dropped from a
// bypass that is not about it, so that it never counts as having stopped one.
Checked check_case(const Case& it, std::string_view source, const Policy& policy,
                   std::span<const Rule> rules, std::optional<int> python = {});

struct CheckedCase : Checked {
  // One for each cell, up to the first that is refused and should not be. Its findings, and those
  // of the cells that ran before it, are also the case's, by their lines in `listing_of`.
  std::vector<Checked> cells;
};

// Checks its source in the same way, or its cells as a session would.
CheckedCase check_case(const Case& it, const Placeholders& placeholders, const Policy& policy,
                       std::span<const Rule> rules, std::optional<int> python = {});

bool has_fired(const Checked& checked, std::string_view rule);

}  // namespace snipgate::corpus
