#include "apps/cli/check_inputs.h"

#include <unistd.h>

#include <algorithm>
#include <thread>
#include <utility>

#include "api/check/block_checks.h"
#include "apps/cli/console.h"

namespace snipgate::cli {
namespace {

// Lines go to the threads in batches, which end at either of these.
constexpr std::size_t kLinesInBatch = 16;
constexpr std::size_t kBytesInBatch = std::size_t{1} << 16;

bool holds_outputs(const CheckInput& input) { return input.kind == prompts::FileKind::kOutputs; }

std::size_t bytes_to_read(std::span<const prompts::Checker> checkers, const CheckInput& input) {
  if (input.kind != prompts::FileKind::kPython) {
    return prompts::kLargestFile + 1;
  }
  std::size_t limit = 0;
  for (const prompts::Checker& checker : checkers) {
    limit = std::max(limit, checker.validator.read_limit());
  }
  return limit;
}

Result<std::vector<prompts::PartVerdicts>> read_and_check(
    std::span<const prompts::Checker> checkers, const CheckInput& input) {
  const Result<std::string> read = read_source(input.path, bytes_to_read(checkers, input));
  if (const Error* error = std::get_if<Error>(&read)) {
    return *error;
  }
  const auto& file = std::get<std::string>(read);
  std::vector<prompts::PartVerdicts> all;
  for (const prompts::Checker& checker : checkers) {
    Result<std::vector<CheckedPart>> checked =
        input.kind == prompts::FileKind::kNotebook
            ? prompts::check_notebook(checker, input.path, file)
            : prompts::check_file(checker, input.path, file, input.kind, input.marks);
    if (const Error* error = std::get_if<Error>(&checked)) {
      return *error;
    }
    auto& parts = std::get<std::vector<CheckedPart>>(checked);
    if (!all.empty() && all.size() != parts.size()) {
      return Error{input.path + ": the policies do not find the same blocks in it"};
    }
    all.resize(parts.size());
    for (std::size_t at = 0; at < parts.size(); ++at) {
      if (parts[at].kind == PartKind::kFile && outcome_of(parts[at]) != PartOutcome::kNoCode) {
        parts[at].code = file;
      }
      all[at].push_back(std::move(parts[at]));
    }
  }
  return all;
}

// The total for the progress bar. Lines are counted only if there is a bar and they can be read
// twice.
std::size_t steps_in(const InputList& list) {
  std::size_t steps = 0;
  for (const CheckInput& input : list.inputs) {
    std::error_code ignored;
    if (!holds_outputs(input)) {
      ++steps;
    } else if (takes_escapes(STDERR_FILENO) && input.path != "-" &&
               std::filesystem::is_regular_file(input.path, ignored)) {
      for (RecordReader reader(input.path); reader.next();) {
        ++steps;
      }
    }
  }
  return steps;
}

}  // namespace

bool has_recorded_outputs(const InputList& list) {
  return std::ranges::any_of(list.inputs, holds_outputs);
}

Result<prompts::RecordOptions> record_options(const OutputOptions& outputs, const InputList& list) {
  if ((outputs.field || !outputs.skipped_tools.empty()) && !has_recorded_outputs(list) &&
      list.unlisted.empty()) {
    return Error{
        "--field and --skip-tool are for recorded outputs; name a .jsonl or .ndjson file, or add "
        "--as jsonl"};
  }
  prompts::RecordOptions options{.skipped_tools = outputs.skipped_tools};
  if (outputs.field) {
    const std::optional<prompts::FieldPath> field = prompts::read_field_path(*outputs.field);
    if (!field) {
      return Error{"--field: write keys and indices with dots, as in choices.0.message.content"};
    }
    options.field = *field;
  }
  return options;
}

InputCheck::InputCheck(const InputList& list, prompts::RecordOptions options,
                       std::vector<prompts::Checker> checkers, unsigned jobs)
    : list_(list),
      options_(std::move(options)),
      checkers_(std::move(checkers)),
      jobs_(jobs),
      progress_(steps_in(list), has_recorded_outputs(list) ? "outputs" : "files") {
  for (const std::string& name : options_.skipped_tools) {
    left_out_.tool_calls[name] = 0;
  }
}

LeftOut InputCheck::run(InputCallbacks callbacks) {
  callbacks_ = std::move(callbacks);
  for (const UnreadInput& input : list_.unlisted) {
    callbacks_.unread(input);
  }
  std::size_t threads = has_recorded_outputs(list_) ? SIZE_MAX : list_.inputs.size();
  if (threads > 1) {
    threads =
        std::min<std::size_t>(threads, jobs_ > 0 ? jobs_ : std::thread::hardware_concurrency());
  }
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the task owns its closure.
  run_in_order(std::max<std::size_t>(threads, 1), [this] { return next_task(); });
  progress_.wipe();
  return left_out_;
}

Task InputCheck::next_task() {
  if (next_input_ == list_.inputs.size()) {
    return {};
  }
  const CheckInput& input = list_.inputs[next_input_];
  return holds_outputs(input) ? task_for_lines(input) : task_for_file(input);
}

Task InputCheck::task_for_file(const CheckInput& input) {
  ++next_input_;
  return [this, &input]() -> Callback {
    return [this, &input, checked = read_and_check(checkers_, input)] {
      if (const Error* error = std::get_if<Error>(&checked)) {
        callbacks_.unread({input.path, error->message});
      } else {
        for (const auto& part : std::get<std::vector<prompts::PartVerdicts>>(checked)) {
          callbacks_.checked(input, part);
        }
      }
      progress_.advance();
    };
  };
}

Task InputCheck::task_for_lines(const CheckInput& input) {
  if (!reader_) {
    reader_.emplace(input.path);
  }
  std::vector<NumberedRecord> batch;
  std::optional<Error> error;
  for (std::size_t bytes = 0; reader_ && batch.size() < kLinesInBatch && bytes < kBytesInBatch;) {
    if (std::optional<NumberedRecord> record = reader_->next()) {
      bytes += record->text.size();
      batch.push_back(*std::move(record));
    } else {
      error = reader_->error();
      reader_.reset();
      ++next_input_;
    }
  }
  return [this, &input, batch = std::move(batch), error, is_last = !reader_]() -> Callback {
    std::vector<prompts::CheckedLine> lines;
    lines.reserve(batch.size());
    for (const auto& [number, line] : batch) {
      lines.push_back(prompts::check_line(checkers_, input.path, number, line, options_));
    }
    return [this, &input, lines = std::move(lines), error, is_last] {
      for (const prompts::CheckedLine& line : lines) {
        deliver_line(input, line);
      }
      if (is_last) {
        end_outputs(input, error);
      }
    };
  };
}

void InputCheck::deliver_line(const CheckInput& input, const prompts::CheckedLine& line) {
  has_line_ = true;
  left_out_.add(line.left_out);
  for (const prompts::PartVerdicts& output : line.outputs) {
    has_output_ = true;
    callbacks_.checked(input, output);
  }
  progress_.advance();
}

void InputCheck::end_outputs(const CheckInput& input, const std::optional<Error>& error) {
  if (error) {
    callbacks_.unread({input.path, error->message});
  } else if (!has_output_) {
    callbacks_.unread(
        {input.path, "there is no output in " + input.path +
                         (has_line_ ? ": it holds only calls of skipped tools, or spans and runs "
                                      "that are no model calls; --field PATH names the reply"
                                    : "")});
  }
  has_line_ = false;
  has_output_ = false;
}

}  // namespace snipgate::cli
