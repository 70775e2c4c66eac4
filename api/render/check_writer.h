// The interface through which `check` streams its results to a format, in bounded memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "api/render/gate.h"
#include "snipgate/render.h"

namespace snipgate {

// The line of code that a finding points into, and its code points from `begin` up to `end`.
struct QuotedLine {
  std::string text;
  std::size_t begin = 0;
  std::size_t end = 0;
};

// Text shows no more findings of one part.
inline constexpr std::size_t kMostShownFindings = 100;

enum class PartKind : std::uint8_t { kFile, kBlock, kOutput };

// A file, a block of a prompt, the cells of a notebook, or a recorded output.
struct CheckedPart {
  std::string path;
  PartKind kind = PartKind::kFile;
  // Where a block or an output starts.
  std::uint32_t line = 0;
  // Whether the part before it was of the same file.
  bool continues = false;
  bool allowed = false;
  // These two differ for a counter-example.
  bool passed = false;
  std::string mark;
  // They point into the file at `path`.
  std::vector<Finding> findings;
  // One for each finding that text shows. Without them, lines are taken from `source`.
  std::vector<QuotedLine> quotes;
  std::string source;
  // All the code that was checked, by which a part can be known again.
  std::string code;

  // The findings of a counter-example that passed are expected, so they are not shown.
  bool is_refused_as_marked() const { return passed && !allowed; }
};

CheckedPart part_for(std::string path, Report report);

// The ids of findings that no rule reports, since there is no code to check.
inline constexpr std::string_view kNoCodeFinding = "no-code";
inline constexpr std::string_view kBrokenLineFinding = "broken-line";

enum class PartOutcome : std::uint8_t { kApproved, kRefused, kNoCode, kBroken };

// A counter-example that is refused as its mark asks counts as refused.
PartOutcome outcome_of(const CheckedPart& part);

// What recorded outputs hold that is no output to check.
struct LeftOut {
  // For each name of `--skip-tool`.
  std::map<std::string, std::size_t> tool_calls;
  // By a noun, such as "tool run".
  std::map<std::string, std::size_t> records;
  // The calls in which no Python was found, by the first tools' names. Their outputs are refused.
  std::map<std::string, std::size_t> unchecked_calls;

  void add(const LeftOut& more);
  void add_unchecked(std::string_view tool, std::size_t calls);
};

struct BaselineComparison {
  double rate = 0;
  double tolerance = 0;
  bool same_policy = true;
  bool rate_met = true;
  std::size_t outputs = 0;
  // Why the sample cannot stand for the baseline's. Each is a sentence.
  std::vector<std::string> shortfalls;

  bool met() const { return rate_met && shortfalls.empty(); }
};

struct OutputsSummary {
  std::size_t total = 0;
  std::size_t approved = 0;
  std::size_t refused = 0;
  std::size_t without_code = 0;
  std::size_t broken = 0;
  // How many outputs each rule refused, the most frequent first.
  std::vector<std::pair<std::string, std::size_t>> rules;
  std::optional<double> min_rate;
  bool min_rate_met = true;
  std::optional<BaselineComparison> baseline;

  double rate() const {
    return total == 0 ? 0 : static_cast<double>(approved) / static_cast<double>(total);
  }
  // Whether no output had code that could be checked, so that any rate means nothing.
  bool is_unchecked() const { return total > 0 && total == without_code + broken; }
  bool limits_met() const { return min_rate_met && (!baseline || baseline->met()); }
};

struct CheckHeading {
  std::string policy_name;
  std::string policy_digest;
  // Empty for a profile.
  std::string policy_path;
  // The policy in words.
  std::string policy;
  // Whether the approval rate decides, so that a refused output is no failure.
  bool by_rate = false;
};

struct UnreadInput {
  // Empty if it is not known.
  std::string path;
  // The message includes the path.
  std::string message;
};

// What a folder holds, and the check did not take.
struct SkippedInput {
  std::string path;
  // A few words that many files share, such as "not Python".
  std::string reason;
};

struct CheckEnding {
  bool passed = true;
  std::vector<UnreadInput> unread;
  // The first of the broken lines, which are also parts.
  std::vector<UnreadInput> broken;
  std::optional<OutputsSummary> outputs;
  std::vector<SkippedInput> skipped;
  LeftOut left_out;
};

class CheckWriter {
 public:
  CheckWriter() = default;
  CheckWriter(const CheckWriter&) = delete;
  CheckWriter& operator=(const CheckWriter&) = delete;
  virtual ~CheckWriter() = default;

  virtual void add(const CheckedPart& part) = 0;
  virtual void finish(const CheckEnding& ending) = 0;
};

std::unique_ptr<CheckWriter> check_writer(const RenderOptions& options, CheckHeading heading,
                                          TextSink sink);
// Null unless `format` is one of `gate_formats()`.
std::unique_ptr<CheckWriter> check_gate_writer(std::string_view format, const CheckHeading& heading,
                                               TextSink sink);

}  // namespace snipgate
