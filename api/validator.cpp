#include "snipgate/validator.h"

#include <utility>

#include "analyzer/policy/policy_loader.h"
#include "api/findings.h"
#include "rules/registry.h"

namespace snipgate {

Validator::Validator(std::shared_ptr<const Policy> policy) : policy_(std::move(policy)) {}

Result<Validator> Validator::from_profile(std::string_view name) {
  tl::expected<Policy, std::string> policy = load_profile(name);
  if (!policy) {
    return Error{policy.error()};
  }
  return Validator(std::make_shared<const Policy>(*std::move(policy)));
}

Result<Validator> Validator::from_file(const std::filesystem::path& path) {
  tl::expected<Policy, std::string> policy = load_policy_file(path);
  if (!policy) {
    return Error{policy.error()};
  }
  return Validator(std::make_shared<const Policy>(*std::move(policy)));
}

Report Validator::check(std::string_view source, const CheckRequest& request) const {
  Checked checked = snipgate::check(source, *policy_, all_rules(), {request.inputs});
  Report report{findings_of(std::move(checked.diagnostics)), std::move(checked.text)};
  if (report.findings.empty()) {
    ApprovedSnippet approved;
    approved.text_ = report.source;
    approved.inputs_ = request.inputs;
    approved.modules_ = std::move(checked.modules);
    approved.policy_ = policy_;
    report.approved = std::move(approved);
  }
  return report;
}

const std::string& Validator::policy_name() const { return policy_->name; }

const std::string& Validator::policy_digest() const { return policy_->digest; }

// Admission shortens a text by a BOM, and to no less than half by its line ends.
std::size_t Validator::read_limit() const { return 2 * policy_->max_bytes + 8; }

}  // namespace snipgate
