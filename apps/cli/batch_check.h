// Checks many files on several threads, from reading them to writing the results.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "api/check/approval_rate.h"
#include "api/check/block_checks.h"
#include "api/check/output_checks.h"
#include "apps/cli/files.h"
#include "apps/cli/input_list.h"
#include "apps/cli/policy_in_use.h"
#include "apps/cli/progress.h"
#include "apps/cli/run_in_order.h"

namespace snipgate::cli {

struct CheckPlan : InputList {
  prompts::FieldPath field;
  prompts::RateLimits limits;
  // Whether the rate sets the exit status, in place of single outputs.
  bool by_rate = false;

  bool has_outputs() const;
};

class BatchCheck {
 public:
  BatchCheck(const Arguments& arguments, const PolicyInUse& policy, const CheckPlan& plan);

  Exit run();

 private:
  std::unique_ptr<CheckWriter> open_writer();
  Task next_task();
  Task task_for_file(const CheckInput& input);
  Task task_for_lines(const CheckInput& input);
  void report_file(const std::string& path, const Result<std::vector<CheckedPart>>& checked);
  void report_output(const CheckedPart& output);
  void report_unread(const UnreadInput& input);
  void check_rate();
  void write_baseline(const std::string& path, const OutputsSummary& summary);
  void flush();

  const Arguments& arguments_;
  const PolicyInUse& policy_;
  const CheckPlan& plan_;
  const prompts::Checker checker_;
  prompts::ApprovalRate rate_;
  Progress progress_;

  std::size_t next_input_ = 0;
  // Of the outputs that are being read.
  std::optional<LineReader> reader_;
  std::uint32_t lines_read_ = 0;
  bool has_read_output_ = false;

  std::unique_ptr<CheckWriter> writer_;
  std::string buffer_;
  CheckEnding ending_;
  Exit status_ = Exit::kOk;
};

}  // namespace snipgate::cli
