// `run` for a notebook: its code cells in order, in one session.
#include <utility>

#include "apps/cli/files.h"
#include "apps/cli/running/interrupt.h"
#include "apps/cli/running/notebook_report.h"
#include "apps/cli/running/run_exit.h"
#include "apps/cli/running/run_inputs.h"
#include "executor/errors.h"

namespace snipgate::cli {
namespace {

// Counts the cell, and decides whether the notebook goes on after it.
void judge_cell(const NotebookCell& cell, const RunResult& result, NotebookEnding& ending) {
  const bool is_denied = result.status == RunStatus::kDenied;
  const bool raised = result.status == RunStatus::kError && executor::raised(result.error->type);
  if (result.status == RunStatus::kOk) {
    ++ending.completed;
  } else if (raised && cell.may_raise) {
    ++ending.raised_as_tagged;
  } else {
    ++(is_denied ? ending.denied : ending.failed);
    ending.status = result.status;
    // The check finds an undefined name before it can raise. None of such a cell has run, so the
    // notebook is not ok, but its author meant the other cells to run all the same.
    if (!is_denied || !cell.may_raise) {
      ending.stopped_at = cell.number;
    }
  }
  if (result.state_lost) {
    ending.state_lost = true;
    ending.stopped_at = cell.number;
    // It was lost from outside, and this cell did not see what the earlier ones made.
    if (result.status == RunStatus::kOk || is_denied || raised) {
      ending.status = RunStatus::kUnavailable;
    }
  }
}

Exit run_cells(const std::vector<NotebookCell>& cells, Session& session, const Arguments& arguments,
               const std::stop_token& stop) {
  NotebookReport report(arguments.paths.front(), render_options(arguments.format));
  NotebookOutputs outputs;
  NotebookEnding ending;
  std::optional<Exit> own_error;
  for (const NotebookCell& cell : cells) {
    std::string text;
    if (cell.is_skipped || ending.stopped_at) {
      ++(cell.is_skipped ? ending.skipped : ending.not_run);
      text = report.cell_not_run(cell);
    } else {
      CellRun run = session.run(cell.source, {}, stop);
      judge_cell(cell, run.result, ending);
      if (has_bad_input(run.result)) {
        own_error = print_bad_input(*run.result.error);
        if (arguments.format == Format::kText) {
          return *own_error;
        }
      }
      text = report.cell(cell, run);
      if (arguments.out) {
        outputs.add(cell.number, std::move(run.result));
      } else if (!run.result.artifacts.empty()) {
        ending.drops_files = true;
      }
    }
    if (const Exit printed = print(text, Exit::kOk); printed != Exit::kOk) {
      return printed;
    }
  }
  if (arguments.out) {
    if (!ending.stopped_at) {
      outputs.renew(session, stop);
    }
    std::vector<std::string> originals = supplied_paths(arguments);
    originals.push_back(arguments.paths.front());
    ending.files = std::move(outputs).write(*arguments.out, originals);
    if (!ending.stopped_at && stop.stop_requested()) {
      ending.status = RunStatus::kCancelled;
    }
  }
  for (const Error& error : ending.files.errors) {
    own_error = print_error(error.message);
    ending.files.notices.push_back(error.message);
    ending.status = ending.status == RunStatus::kOk ? RunStatus::kError : ending.status;
  }
  return print(report.ending(ending), own_error.value_or(exit_for_run(ending.status)));
}

}  // namespace

Exit run_notebook_command(const Arguments& arguments) {
  const Result<Validator> loaded = load_session_validator(arguments);
  if (const Error* error = std::get_if<Error>(&loaded)) {
    return print_error(error->message);
  }
  const auto& validator = std::get<Validator>(loaded);
  const Result<std::vector<NotebookCell>> cells = read_notebook(arguments.paths.front());
  if (const Error* error = std::get_if<Error>(&cells)) {
    return print_error(error->message);
  }
  Result<RunRequest> supplied = read_request(arguments, validator);
  if (const Error* error = std::get_if<Error>(&supplied)) {
    return print_error(error->message);
  }
  if (const auto error = arguments.out ? prepare_folder(*arguments.out) : std::nullopt) {
    return print_error(error->message);
  }
  const Interruption interruption;
  Session session(validator, Runner(runner_options(arguments, 1)),
                  std::get<RunRequest>(std::move(supplied)));
  return run_cells(std::get<std::vector<NotebookCell>>(cells), session, arguments,
                   interruption.token());
}

}  // namespace snipgate::cli
