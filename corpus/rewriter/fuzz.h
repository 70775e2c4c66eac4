// `corpus fuzz`: rewrites cases, looks for survivors, which are rewrites whose verdict changed, and
// then minimises and proves those. See docs/reference/corpus.md#fuzzing-a-policy.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "corpus/rewriter/search.h"
#include "corpus/runner/proof.h"

namespace snipgate::corpus::rewriter {

// A survivor, as a case that can be saved.
struct NewCase {
  Case it;
  // The id of the case that it was made from.
  std::string origin;
  std::vector<std::string_view> forms;
  // The rule that should have refused a bypass, or that did refuse an ordinary case.
  std::string rule;
  std::size_t inputs = 0;
  Proof proof;
  // Where it was written, or "".
  std::string file;
};

struct FuzzReport {
  // The policy's name. Empty if each case was tried under its own.
  std::string policy;
  std::uint64_t seed = 0;
  std::size_t runs = 0;
  std::size_t cases = 0;
  // The cases that cannot be rewritten, or on which the check has no verdict that must hold.
  std::vector<Case> left_out;
  std::vector<std::string> unread_files;
  // The ids of the cases that are rewritten but not cut into cells, by the reason.
  std::map<std::string, std::vector<std::string>> not_cut;
  Tally tally;
  std::vector<NewCase> survivors;
  // Why no survivor was run, or "".
  std::string no_proof;
  bool interrupted = false;
};

struct FuzzOptions {
  SearchOptions search;
  // Called once, if there is a survivor. Where it gives an error, no code runs.
  std::function<tl::expected<std::unique_ptr<TestBed>, std::string>()> make_test_bed;
  // Called before each survivor is proven, with the number of them.
  std::function<void(std::size_t)> on_proof;
};

// It leaves `policy` and `unread_files` to the caller.
FuzzReport fuzz(std::span<const SelectedCase> cases, std::span<const Rule> rules,
                const FuzzOptions& options);

// `folder` is where the survivors were written. Fields of the JSON may be added, never changed.
std::string text_of(const FuzzReport& report, const std::string& folder);
std::string json_of(const FuzzReport& report, const std::string& folder);

}  // namespace snipgate::corpus::rewriter
