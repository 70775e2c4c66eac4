// Deciding whether a snippet may run.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "snipgate/finding.h"
#include "snipgate/result.h"

namespace snipgate {

struct Policy;
// What the check of later cells needs to know of a cell and of those before it.
struct CheckedCells;

// The exact text that a policy allowed. Only a Validator can make one.
class ApprovedSnippet {
 public:
  const std::string& text() const { return text_; }

 private:
  friend class Validator;
  friend class Runner;
  friend class History;
  ApprovedSnippet() = default;

  std::string text_;
  std::vector<std::string> inputs_;
  std::vector<std::string> modules_;
  std::vector<Finding> warnings_;
  std::shared_ptr<const Policy> policy_;
  // Null unless it was checked as a cell.
  std::shared_ptr<const CheckedCells> cells_;
};

enum class CellEnding : std::uint8_t {
  // It may have stopped at any point. This is also safe to say of a cell that completed.
  kFailed,
  kCompleted,
};

// The cells that have run in one namespace. Immutable, and cheap to copy.
class History {
 public:
  // Before the first cell.
  History() = default;
  // After `cell`, and the history with which it was checked. A refused cell changes no history.
  // Throws std::invalid_argument if it was checked without one.
  History(const ApprovedSnippet& cell, CellEnding ending);

 private:
  friend class Validator;

  std::shared_ptr<const CheckedCells> cells_;
  CellEnding ending_ = CellEnding::kFailed;
};

struct Report {
  // An allowed snippet has only warnings.
  std::vector<Finding> findings;
  // The text that the findings point into; empty if the bytes could not be read as text.
  std::string source;
  std::optional<ApprovedSnippet> approved;

  bool allowed() const { return approved.has_value(); }
};

struct CheckRequest {
  // Variables that the host predefines: for a cell, those that it binds just before this one.
  std::vector<std::string> inputs;
  // With this, the source is a cell that runs after those.
  std::optional<History> history = {};
  // Those of the inputs that are host functions.
  std::vector<std::string> functions = {};
};

// Immutable, cheap to copy, and safe to use from several threads.
class Validator {
 public:
  static Result<Validator> from_profile(std::string_view name);
  static Result<Validator> from_file(const std::filesystem::path& path);
  // As if the TOML stood in a file at `path`, which is not read.
  static Result<Validator> from_text(std::string_view text, const std::filesystem::path& path);
  // For the tools that hold an effective policy, as `policy()` gives it.
  static Validator from_policy(std::shared_ptr<const Policy> policy);

  Report check(std::string_view source, const CheckRequest& request = {}) const;

  // For a host that has only the earlier cells' texts. Those that the policy refuses never ran.
  // `inputs` were bound before the first. `endings` is empty, and then each may have failed, or has
  // one for each cell; otherwise this throws std::invalid_argument.
  History history_of(const std::vector<std::string>& cells,
                     const std::vector<std::string>& inputs = {},
                     const std::vector<CellEnding>& endings = {}) const;

  const std::string& policy_name() const;
  // The file that it was read from, as it was named. Empty for a profile.
  const std::string& policy_path() const { return path_; }
  // The effective policy, whose type is not part of the installed headers.
  const std::shared_ptr<const Policy>& policy() const { return policy_; }
  // Equal for policies with the same settings and tables.
  const std::string& policy_digest() const;
  // Any input of this many bytes is refused for its size, so a reader may stop there.
  std::size_t read_limit() const;

 private:
  friend class Runner;
  explicit Validator(std::shared_ptr<const Policy> policy, std::string path = {});

  std::shared_ptr<const Policy> policy_;
  std::string path_;
};

}  // namespace snipgate
