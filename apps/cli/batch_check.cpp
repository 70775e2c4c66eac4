#include "apps/cli/batch_check.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <thread>
#include <utility>

#include "analyzer/source/text.h"
#include "apps/cli/console.h"

namespace snipgate::cli {
namespace {

// Lines go to the threads in batches, which end at either of these.
constexpr std::size_t kLinesInBatch = 16;
constexpr std::size_t kBytesInBatch = std::size_t{1} << 16;
constexpr std::size_t kMostBuffered = std::size_t{1} << 18;
constexpr std::size_t kMostListedBroken = 100;

bool holds_outputs(const CheckInput& input) { return input.kind == prompts::FileKind::kOutputs; }

bool is_blank_output(std::string_view line) {
  return line.size() <= prompts::kLongestRecord && trimmed(line.substr(bom_length(line))).empty();
}

Result<std::vector<CheckedPart>> read_and_check(const prompts::Checker& checker,
                                                const CheckInput& input) {
  const Result<std::string> file = read_source(input.path, input.kind == prompts::FileKind::kPython
                                                               ? checker.validator.read_limit()
                                                               : prompts::kLargestFile + 1);
  if (const Error* error = std::get_if<Error>(&file)) {
    return *error;
  }
  return prompts::check_file(checker, input.path, std::get<std::string>(file), input.kind,
                             input.marks);
}

// The total for the progress bar. Outputs are counted only if there is a bar and they can be read
// twice.
std::size_t steps_in(const CheckPlan& plan) {
  std::size_t steps = 0;
  for (const CheckInput& input : plan.inputs) {
    std::error_code ignored;
    if (!holds_outputs(input)) {
      ++steps;
    } else if (takes_escapes(STDERR_FILENO) && input.path != "-" &&
               std::filesystem::is_regular_file(input.path, ignored)) {
      LineReader reader(input.path, prompts::kLongestRecord);
      while (const std::optional<std::string> line = reader.next()) {
        steps += is_blank_output(*line) ? 0 : 1;
      }
    }
  }
  return steps;
}

}  // namespace

bool CheckPlan::has_outputs() const { return std::ranges::any_of(inputs, holds_outputs); }

BatchCheck::BatchCheck(const Arguments& arguments, const PolicyInUse& policy, const CheckPlan& plan)
    : arguments_(arguments),
      policy_(policy),
      plan_(plan),
      checker_{policy.validator, {arguments.inputs}},
      progress_(steps_in(plan), plan.has_outputs() ? "outputs" : "files") {}

Exit BatchCheck::run() {
  writer_ = open_writer();
  for (const UnreadInput& input : plan_.unlisted) {
    report_unread(input);
  }
  std::size_t threads = plan_.has_outputs() ? SIZE_MAX : plan_.inputs.size();
  if (threads > 1) {
    threads = std::min<std::size_t>(
        threads, arguments_.jobs > 0 ? arguments_.jobs : std::thread::hardware_concurrency());
  }
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the task owns its closure.
  run_in_order(std::max<std::size_t>(threads, 1), [this] { return next_task(); });
  progress_.wipe();
  if (plan_.has_outputs()) {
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

Task BatchCheck::next_task() {
  if (next_input_ == plan_.inputs.size() || status_ == Exit::kInternalError) {
    return {};
  }
  const CheckInput& input = plan_.inputs[next_input_];
  return holds_outputs(input) ? task_for_lines(input) : task_for_file(input);
}

Task BatchCheck::task_for_file(const CheckInput& input) {
  ++next_input_;
  return [this, &input]() -> Callback {
    return [this, &input, checked = read_and_check(checker_, input)] {
      report_file(input.path, checked);
    };
  };
}

Task BatchCheck::task_for_lines(const CheckInput& input) {
  if (!reader_) {
    reader_.emplace(input.path, prompts::kLongestRecord);
    lines_read_ = 0;
    has_read_output_ = false;
  }
  std::vector<std::pair<std::uint32_t, std::string>> batch;
  std::optional<Error> error;
  for (std::size_t bytes = 0; reader_ && batch.size() < kLinesInBatch && bytes < kBytesInBatch;) {
    std::optional<std::string> line = reader_->next();
    ++lines_read_;
    if (!line) {
      error = reader_->error();
      if (!error && !has_read_output_) {
        error = {"there is no output in " + input.path};
      }
      reader_.reset();
      ++next_input_;
    } else if (!is_blank_output(*line)) {
      has_read_output_ = true;
      bytes += line->size();
      batch.emplace_back(lines_read_, *std::move(line));
    }
  }
  return [this, &input, batch = std::move(batch), error]() -> Callback {
    std::vector<CheckedPart> outputs;
    outputs.reserve(batch.size());
    for (const auto& [number, line] : batch) {
      outputs.push_back(prompts::check_output(checker_, input.path, number, line, plan_.field));
    }
    return [this, &input, outputs = std::move(outputs), error] {
      for (const CheckedPart& output : outputs) {
        report_output(output);
      }
      if (error) {
        report_unread({input.path, error->message});
      }
    };
  };
}

void BatchCheck::report_file(const std::string& path,
                             const Result<std::vector<CheckedPart>>& checked) {
  if (const Error* error = std::get_if<Error>(&checked)) {
    report_unread({path, error->message});
  } else {
    for (const CheckedPart& part : std::get<std::vector<CheckedPart>>(checked)) {
      status_ = std::max(status_, part.passed ? Exit::kOk : Exit::kDenied);
      writer_->add(part);
    }
  }
  progress_.advance();
}

void BatchCheck::report_output(const CheckedPart& output) {
  const bool broken = prompts::is_broken(output);
  if (broken && ending_.broken.size() < kMostListedBroken) {
    const Finding& it = output.findings.front();
    ending_.broken.push_back(
        {output.path, fmt::format("{}:{}:{}: {}", output.path, it.line, it.column, it.message)});
    progress_.wipe();
    print_error(ending_.broken.back().message);
  }
  if (!output.allowed && !plan_.by_rate) {
    status_ = std::max(status_, broken ? Exit::kBadInput : Exit::kDenied);
  }
  rate_.add(output);
  writer_->add(output);
  progress_.advance();
}

// What cannot be read is reported, and the rest is still checked.
void BatchCheck::report_unread(const UnreadInput& input) {
  progress_.wipe();
  status_ = std::max(status_, print_error(input.message));
  ending_.unread.push_back(input);
}

void BatchCheck::check_rate() {
  const OutputsSummary summary = rate_.summary(plan_.limits, policy_.validator);
  if (summary.broken > kMostListedBroken) {
    print_error("and " + std::to_string(summary.broken - kMostListedBroken) +
                " more broken lines; --format json lists them all");
  }
  if (!summary.min_rate_met || (summary.baseline && !summary.baseline->met)) {
    status_ = std::max(status_, Exit::kDenied);
  }
  ending_.outputs = summary;
  if (const std::optional<std::string>& path = arguments_.outputs.write_baseline) {
    write_baseline(*path, summary);
  }
}

// A run that failed must not become the next run's baseline.
void BatchCheck::write_baseline(const std::string& path, const OutputsSummary& summary) {
  const Validator& validator = policy_.validator;
  if (status_ != Exit::kOk) {
    print_error(path + " was not written, because the check failed");
  } else if (summary.approved == 0) {
    report_unread(
        {path, path + " was not written: no output was approved, so no run could fail it"});
  } else if (const std::optional<Error> error = replace_file(
                 path, prompts::baseline_file({validator.policy_name(), validator.policy_digest(),
                                               summary.total, summary.approved}))) {
    report_unread({path, error->message});
  }
}

void BatchCheck::flush() {
  progress_.wipe();
  if (status_ != Exit::kInternalError) {
    status_ = print(buffer_, status_);
  }
  buffer_.clear();
}

}  // namespace snipgate::cli
