#include "snipgate/review.h"

#include <algorithm>

#include "analyzer/engine/check.h"
#include "analyzer/policy/policy_file.h"
#include "analyzer/policy/policy_loader.h"
#include "review/audit/audit.h"
#include "review/audit/generate.h"
#include "rules/registry.h"

namespace snipgate {
namespace {

ReviewError review_error(const review::Failure& failure) {
  return {failure.message, failure.kind == review::Failure::Kind::kUnavailable};
}

ReviewError review_error(const executor::RuntimeProblem& problem) {
  return {problem.message + " " + problem.hint, true};
}

}  // namespace

std::variant<AuditReport, ReviewError> audit_policy(const std::string& policy,
                                                    const RunnerOptions& options,
                                                    const ReviewObserver& observer) {
  const auto loaded = means_a_profile(policy) ? load_profile(policy) : load_policy_file(policy);
  if (!loaded) {
    return ReviewError{loaded.error()};
  }
  if (std::optional<std::string> fault = fault_in_rule_settings(*loaded, all_rules())) {
    return ReviewError{*std::move(fault)};
  }
  const auto runtime = executor::find_runtime(options.python);
  if (!runtime) {
    return review_error(runtime.error());
  }
  const auto audit = review::audit(*loaded, *runtime, {observer.progress, observer.stop});
  if (!audit) {
    return review_error(audit.error());
  }
  AuditReport report{loaded->name,   loaded->digest, runtime->executable, runtime->version,
                     audit->crawled, audit->skipped, audit->values_seen,  audit->recorded};
  for (const review::Problem& it : audit->problems) {
    report.problems.push_back({std::string(it.kind), it.subject, it.path, it.message});
  }
  return report;
}

std::variant<std::vector<TableFile>, ReviewError> generate_tables(const TableRequest& request,
                                                                  const ReviewObserver& observer) {
  std::vector<std::optional<std::string>> pythons(request.pythons.begin(), request.pythons.end());
  pythons.resize(std::max<std::size_t>(pythons.size(), 1));
  std::vector<executor::Runtime> runtimes;
  for (const std::optional<std::string>& python : pythons) {
    auto runtime = executor::find_runtime(python);
    if (!runtime) {
      return review_error(runtime.error());
    }
    runtimes.push_back(*std::move(runtime));
  }
  auto generated = review::generate({request.folder, request.modules, request.only}, runtimes,
                                    {observer.progress, observer.stop});
  if (!generated) {
    return review_error(generated.error());
  }
  std::vector<TableFile> files;
  for (review::NewFile& file : *generated) {
    files.push_back({std::move(file.path), std::move(file.text)});
  }
  return files;
}

}  // namespace snipgate
