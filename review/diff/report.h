// The whole result of comparing two policies, and how it is shown. See
// docs/reference/policy-tools.md#diff.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <tl/expected.hpp>
#include <vector>

#include "review/diff/change.h"
#include "snipgate/render.h"

namespace snipgate::diff {

// A bypass case that only the new policy allows.
struct Bypass {
  std::string id;
  std::string cause;
  // What refused it.
  std::string rule;
};

// One of the team's snippets that only one of the policies allows.
struct ChangedSnippet {
  std::string path;
  // From the corpus folder, so that it is the same wherever the command runs.
  std::string name;
  std::string digest;
  bool newly_allowed = false;
  // The errors under the other policy.
  std::vector<Finding> findings;
  std::optional<std::string> accepted;
};

struct Comparison {
  Direction verdict() const { return verdict_of(changes); }
  // How many loosenings and newly refused snippets are not accepted.
  std::size_t count_unaccepted() const;
  bool passed() const { return count_unaccepted() == 0; }
  // As Validator::read_limit, for both.
  std::size_t read_limit() const {
    return 2 * std::max(before.policy->max_bytes, after.policy->max_bytes) + 8;
  }

  Side before;
  Side after;
  std::vector<std::string> notes;
  std::vector<Change> changes;
  std::size_t bypasses_tried = 0;
  std::vector<Bypass> bypasses;
  std::size_t snippets_tried = 0;
  std::vector<ChangedSnippet> changed_snippets;
  // The file of accepted changes.
  std::optional<std::string> accept_file;
  bool accept_file_is_new = true;
};

// Compares the two, finds witnesses, and checks the built-in corpus under both. It fails only if
// that corpus cannot be read.
tl::expected<Comparison, std::string> comparison_of(Side before, Side after);
// Checks one of the user's snippets under both. A changed verdict that no change explains is added
// as a change.
void replay_snippet(Comparison& comparison, const std::string& path, const std::string& name,
                    std::string_view source, const std::vector<std::string>& inputs);

// Marks what the file accepts. A file that does not exist accepts nothing.
std::optional<std::string> apply_acceptances(Comparison& comparison, const std::string& path);
// What to add to that file for the gate to pass. An empty reason is left to be filled in.
std::string lines_to_accept(const Comparison& comparison, std::string_view reason = "");
// Accepts all that would fail, and gives the file's `text` with the entries for it.
Result<std::string> accept_all(Comparison& comparison, std::string text, const std::string& reason);

// The verdict in one sentence, with counts.
std::string summary_of(const Comparison& comparison);
// How to accept what has failed.
std::string advice_on(const Comparison& comparison);
// A note for a change that has no witness, or only one of its two. Otherwise empty.
std::string_view note_on(const Change& change);
// What the replay showed, in a few words.
std::string outcome_of(const Witness& witness);
// The start of a witness, without most of its padding.
std::string abridged(std::string_view source);

std::string comparison_as_text(const Comparison& comparison, const RenderOptions& options);
std::string comparison_as_json(const Comparison& comparison);
// `format` is one of `gate_formats`.
std::string comparison_for_ci(const Comparison& comparison, std::string_view format);

}  // namespace snipgate::diff
