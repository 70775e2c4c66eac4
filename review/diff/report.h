// The whole result of comparing two policies, and how it is shown. See
// docs/reference/policy-tools.md#diff.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tl/expected.hpp>
#include <vector>

#include "api/render/check_writer.h"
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
  // Where a block or an output starts; 0 for a whole file.
  std::uint32_t line = 0;
};

// What of the team's files could show no change.
struct CorpusGaps {
  std::size_t refused_by_both = 0;
  // How many of those each rule of the new policy refuses.
  std::map<std::string, std::size_t> rules;
  std::size_t without_code = 0;
  // The files that could not be read, and the first of the lines.
  std::vector<UnreadInput> unread;
  std::size_t unread_count = 0;
  std::vector<SkippedInput> skipped;
  LeftOut left_out;
};

struct Comparison {
  Direction verdict() const { return verdict_of(changes); }
  // How many loosenings and newly refused snippets are not accepted.
  std::size_t count_unaccepted() const;
  // Why the team's files prove less than they seem to. Each is a sentence, and fails the gate.
  std::vector<std::string> corpus_failures() const;
  bool passed() const { return count_unaccepted() == 0 && corpus_failures().empty(); }

  Side before;
  Side after;
  std::vector<std::string> notes;
  std::vector<Change> changes;
  std::size_t bypasses_tried = 0;
  std::vector<Bypass> bypasses;
  std::size_t snippets_tried = 0;
  std::vector<ChangedSnippet> changed_snippets;
  std::optional<CorpusGaps> corpus;
  // The file of accepted changes.
  std::optional<std::string> accept_file;
  bool accept_file_is_new = true;
};

// Compares the two, finds witnesses, and checks the built-in corpus under both. It fails only if
// that corpus cannot be read.
tl::expected<Comparison, std::string> comparison_of(Side before, Side after);
// Adds one of the team's snippets, as each policy sees it. A changed verdict that no change
// explains is added as a change.
void add_snippet(Comparison& comparison, const std::string& name, const CheckedPart& before,
                 const CheckedPart& after, const std::vector<std::string>& inputs);
void add_unread(Comparison& comparison, UnreadInput input);

// Marks what the file accepts. A file that does not exist accepts nothing.
std::optional<std::string> apply_acceptances(Comparison& comparison, const std::string& path);
// What to add to that file for the gate to pass. An empty reason is left to be filled in.
std::string lines_to_accept(const Comparison& comparison, std::string_view reason = "");
// Accepts all that would fail, and gives the file's `text` with the entries for it.
Result<std::string> accept_all(Comparison& comparison, std::string text, const std::string& reason);

// The verdict in one sentence, with counts.
std::string summary_of(const Comparison& comparison);
// What of the team's files was not compared. They may hold any text.
std::vector<std::string> corpus_lines(const Comparison& comparison);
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
