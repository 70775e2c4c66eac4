// Writes the results of `check` as they come, and decides its exit status.
#pragma once

#include <memory>
#include <string>

#include "api/check/approval_rate.h"
#include "apps/cli/check_inputs.h"
#include "apps/cli/policy_in_use.h"

namespace snipgate::cli {

struct CheckPlan : InputList {
  prompts::RecordOptions reading;
  prompts::RateLimits limits;
  // Whether the rate sets the exit status, in place of single outputs.
  bool by_rate = false;
};

class BatchCheck {
 public:
  BatchCheck(const Arguments& arguments, const PolicyInUse& policy, const CheckPlan& plan);

  Exit run();

 private:
  std::unique_ptr<CheckWriter> open_writer();
  void report_part(const CheckedPart& part);
  void report_output(const CheckedPart& output);
  void report_unread(const UnreadInput& input);
  void check_rate();
  void write_baseline(const std::string& path, const OutputsSummary& summary);
  void flush();

  const Arguments& arguments_;
  const PolicyInUse& policy_;
  const CheckPlan& plan_;
  InputCheck inputs_;
  prompts::ApprovalRate rate_;

  std::unique_ptr<CheckWriter> writer_;
  std::string buffer_;
  CheckEnding ending_;
  Exit status_ = Exit::kOk;
};

}  // namespace snipgate::cli
