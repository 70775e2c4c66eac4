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

// The exact text that a policy allowed. Only a Validator can make one.
class ApprovedSnippet {
 public:
  const std::string& text() const { return text_; }

 private:
  friend class Validator;
  friend class Runner;
  ApprovedSnippet() = default;

  std::string text_;
  std::vector<std::string> inputs_;
  std::vector<std::string> modules_;
  std::vector<Finding> warnings_;
  std::shared_ptr<const Policy> policy_;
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
  // Variables that the host predefines.
  std::vector<std::string> inputs;
};

// Immutable, cheap to copy, and safe to use from several threads.
class Validator {
 public:
  static Result<Validator> from_profile(std::string_view name);
  static Result<Validator> from_file(const std::filesystem::path& path);
  // As if the TOML stood in a file at `path`, which is not read.
  static Result<Validator> from_text(std::string_view text, const std::filesystem::path& path);

  Report check(std::string_view source, const CheckRequest& request = {}) const;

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
