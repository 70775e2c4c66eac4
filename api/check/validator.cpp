#include "snipgate/validator.h"

#include <stdexcept>
#include <utility>

#include "analyzer/engine/check.h"
#include "analyzer/policy/policy_loader.h"
#include "rules/registry.h"

namespace snipgate {

namespace {

tl::expected<std::shared_ptr<const Policy>, std::string> validated(
    tl::expected<Policy, std::string> policy) {
  if (!policy) {
    return tl::unexpected(policy.error());
  }
  if (std::optional<std::string> error = error_in_rule_settings(*policy, all_rules())) {
    return tl::unexpected(*std::move(error));
  }
  return std::make_shared<const Policy>(*std::move(policy));
}

}  // namespace

History::History(const ApprovedSnippet& cell, CellEnding ending)
    : cells_(cell.cells_), ending_(ending) {
  if (!cells_) {
    throw std::invalid_argument("the snippet was checked without a history, so it is no cell");
  }
}

Validator::Validator(std::shared_ptr<const Policy> policy, std::string path)
    : policy_(std::move(policy)), path_(std::move(path)) {}

Result<Validator> Validator::from_profile(std::string_view name) {
  const auto policy = validated(load_profile(name));
  return policy ? Result<Validator>(Validator(*policy)) : Error{policy.error()};
}

Result<Validator> Validator::from_file(const std::filesystem::path& path) {
  const auto policy = validated(load_policy_file(path));
  return policy ? Result<Validator>(Validator(*policy, path.string())) : Error{policy.error()};
}

Result<Validator> Validator::from_text(std::string_view text, const std::filesystem::path& path) {
  const auto policy = validated(load_policy_text(text, path));
  return policy ? Result<Validator>(Validator(*policy)) : Error{policy.error()};
}

Validator Validator::from_policy(std::shared_ptr<const Policy> policy) {
  return Validator(std::move(policy));
}

Report Validator::check(std::string_view source, const CheckRequest& request) const {
  CheckOptions options{.inputs = request.inputs, .functions = request.functions};
  if (request.history) {
    options.history = {request.history->cells_, request.history->ending_ == CellEnding::kCompleted};
  }
  Checked checked = snipgate::check(source, *policy_, all_rules(), options);
  const bool allowed = checked.allowed();
  Report report{std::move(checked.findings), std::move(checked.text)};
  if (allowed) {
    ApprovedSnippet approved;
    approved.text_ = report.source;
    approved.inputs_ = request.inputs;
    approved.modules_ = std::move(checked.modules);
    approved.warnings_ = report.findings;
    approved.policy_ = policy_;
    approved.cells_ = std::move(checked.cells);
    report.approved = std::move(approved);
  }
  return report;
}

History Validator::history_of(const std::vector<std::string>& cells,
                              const std::vector<std::string>& inputs,
                              const std::vector<CellEnding>& endings) const {
  if (!endings.empty() && endings.size() != cells.size()) {
    throw std::invalid_argument("there must be one ending for each cell, or none");
  }
  History history;
  const auto add = [&](std::string_view cell, const std::vector<std::string>& bound,
                       CellEnding ending) {
    if (const Report report = check(cell, {bound, history}); report.approved) {
      history = History(*report.approved, ending);
    }
  };
  // The inputs come with a cell of their own, as the first one may be refused.
  if (!inputs.empty()) {
    add("", inputs, CellEnding::kFailed);
  }
  for (std::size_t at = 0; at < cells.size(); ++at) {
    add(cells[at], {}, endings.empty() ? CellEnding::kFailed : endings[at]);
  }
  return history;
}

const std::string& Validator::policy_name() const { return policy_->name; }

const std::string& Validator::policy_digest() const { return policy_->digest; }

// Source::read drops a BOM, and turning CRLF into LF at most halves the rest.
std::size_t Validator::read_limit() const { return 2 * policy_->max_bytes + 8; }

}  // namespace snipgate
