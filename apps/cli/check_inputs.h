// Reads files of every kind and checks their code, for `check`, `policy diff` and `policy init`.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "api/check/output_checks.h"
#include "apps/cli/files.h"
#include "apps/cli/input_list.h"
#include "apps/cli/progress.h"
#include "apps/cli/record_reader.h"
#include "apps/cli/run_in_order.h"

namespace snipgate::cli {

bool has_recorded_outputs(const InputList& list);

// From `--field` and `--skip-tool`, which are errors if no input has a use for them.
Result<prompts::RecordOptions> record_options(const OutputOptions& outputs, const InputList& list);

// They are called in the order of the inputs, one at a time.
struct InputCallbacks {
  // One part, as each of the checkers sees it. `outcome_of` says how it fared.
  std::function<void(const CheckInput&, std::span<const CheckedPart>)> checked;
  // A file or a folder that cannot be read, or a file of outputs that holds none.
  std::function<void(const UnreadInput&)> unread;
};

// Each input is read once. `list` and the checkers' validators must outlive this.
class InputCheck {
 public:
  // With 0 `jobs`, there is a thread for each core.
  InputCheck(const InputList& list, prompts::RecordOptions options,
             std::vector<prompts::Checker> checkers, unsigned jobs);

  // Gives what the recorded outputs held, and was left out.
  LeftOut run(InputCallbacks callbacks);

  // For a callback: before it prints, and when no more should be read.
  void wipe_progress() { progress_.wipe(); }
  void stop() { next_input_ = list_.inputs.size(); }

 private:
  Task next_task();
  Task task_for_file(const CheckInput& input);
  Task task_for_lines(const CheckInput& input);
  void deliver_line(const CheckInput& input, const prompts::CheckedLine& line);
  void end_outputs(const CheckInput& input, const std::optional<Error>& error);

  const InputList& list_;
  const prompts::RecordOptions options_;
  const std::vector<prompts::Checker> checkers_;
  const unsigned jobs_;
  InputCallbacks callbacks_;
  Progress progress_;
  LeftOut left_out_;

  std::size_t next_input_ = 0;
  // Of the outputs that are being read.
  std::optional<RecordReader> reader_;
  // Of those that are being delivered.
  bool has_line_ = false;
  bool has_output_ = false;
};

}  // namespace snipgate::cli
