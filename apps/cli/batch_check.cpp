#include "apps/cli/batch_check.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "apps/cli/console.h"

namespace snipgate::cli {
namespace {

constexpr std::size_t kMostBuffered = std::size_t{1} << 18;
constexpr std::size_t kMostListedBroken = 100;

}  // namespace

BatchCheck::BatchCheck(const Arguments& arguments, const PolicyInUse& policy, const CheckPlan& plan)
    : arguments_(arguments),
      policy_(policy),
      plan_(plan),
      inputs_(plan, plan.reading, {{policy.validator, {arguments.inputs}}}, arguments.jobs) {}

Exit BatchCheck::run() {
  writer_ = open_writer();
  ending_.skipped = plan_.skipped;
  ending_.left_out = inputs_.run(
      {[this](const CheckInput&, std::span<const CheckedPart> part) { report_part(part.front()); },
       [this](const UnreadInput& input) { report_unread(input); }});
  if (has_recorded_outputs(plan_)) {
    check_rate();
  }
  ending_.passed = status_ == Exit::kOk;
  writer_->finish(ending_);
  flush();
  return status_;
}

std::unique_ptr<CheckWriter> BatchCheck::open_writer() {
  const Validator& validator = policy_.validator;
  const CheckHeading heading{validator.policy_name(), validator.policy_digest(),
                             validator.policy_path(), policy_.description, plan_.by_rate};
  const TextSink sink = [this](std::string_view text) {
    buffer_ += text;
    if (buffer_.size() > kMostBuffered) {
      flush();
    }
  };
  auto for_ci = check_gate_writer(arguments_.format_name, heading, sink);
  return for_ci ? std::move(for_ci)
                : check_writer(render_options(arguments_.format), heading, sink);
}

void BatchCheck::report_part(const CheckedPart& part) {
  if (part.kind == PartKind::kOutput) {
    report_output(part);
  } else if (!part.passed) {
    status_ = std::max(status_, Exit::kDenied);
  }
  writer_->add(part);
}

void BatchCheck::report_output(const CheckedPart& output) {
  const bool broken = outcome_of(output) == PartOutcome::kBroken;
  if (broken && ending_.broken.size() < kMostListedBroken) {
    const Finding& it = output.findings.front();
    ending_.broken.push_back(
        {output.path, fmt::format("{}:{}:{}: {}", output.path, it.line, it.column, it.message)});
    inputs_.wipe_progress();
    print_error(ending_.broken.back().message);
  }
  if (!output.allowed && !plan_.by_rate) {
    status_ = std::max(status_, broken ? Exit::kBadInput : Exit::kDenied);
  }
  rate_.add(output);
}

// What cannot be read is reported, and the rest is still checked.
void BatchCheck::report_unread(const UnreadInput& input) {
  inputs_.wipe_progress();
  status_ = std::max(status_, print_error(input.message));
  ending_.unread.push_back(input);
}

void BatchCheck::check_rate() {
  const OutputsSummary summary = rate_.summary(plan_.limits, policy_.validator, ending_.left_out);
  if (summary.broken > kMostListedBroken) {
    print_error("and " + std::to_string(summary.broken - kMostListedBroken) +
                " more broken lines; --format json lists them all");
  }
  if (!summary.limits_met()) {
    status_ = std::max(status_, Exit::kDenied);
  }
  ending_.outputs = summary;
  if (const std::optional<std::string>& path = arguments_.outputs.write_baseline) {
    write_baseline(*path, summary);
  }
}

// A run that failed must not become the next run's baseline.
void BatchCheck::write_baseline(const std::string& path, const OutputsSummary& summary) {
  if (status_ != Exit::kOk) {
    print_error(path + " was not written, because the check failed");
  } else if (summary.approved == 0) {
    report_unread(
        {path, path + " was not written: no output was approved, so no run could fail it"});
  } else if (const std::optional<Error> error = replace_file(
                 path,
                 prompts::baseline_file(rate_.baseline(policy_.validator, ending_.left_out)))) {
    report_unread({path, error->message});
  }
}

void BatchCheck::flush() {
  inputs_.wipe_progress();
  if (status_ != Exit::kInternalError) {
    status_ = print(buffer_, status_);
  }
  if (status_ == Exit::kInternalError) {
    inputs_.stop();
  }
  buffer_.clear();
}

}  // namespace snipgate::cli
