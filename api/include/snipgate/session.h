// Cells that build on each other. See docs/reference/sessions.md.
#pragma once

#include <memory>
#include <optional>
#include <stop_token>
#include <string_view>

#include "snipgate/run.h"
#include "snipgate/runner.h"
#include "snipgate/validator.h"

namespace snipgate {

struct CellRun {
  // The check of the cell, against the cells before it.
  Report report;
  RunResult result;
};

// One confined interpreter whose variables and files last from cell to cell. Safe to use from
// several threads: cells run one at a time. Its own host functions and listeners may only `check`;
// the rest throws std::logic_error there.
class Session {
 public:
  // Starts nothing yet. The inputs, files and functions of `start` are supplied to the first cell,
  // and again after each loss of state. Its other fields hold for the whole session.
  Session(Validator validator, Runner runner, RunRequest start = {});
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  // Starts the interpreter and waits for it, so that no cell has to. Gives what went wrong.
  std::optional<RunError> warm_up(const std::stop_token& stop = {});

  // As the next cell. `request` names the inputs that would come with it.
  Report check(std::string_view source, const CheckRequest& request = {}) const;

  // Checks the cell, and runs it if it is allowed. The request's inputs, files and functions join
  // the session's, or replace those of the same names. Its times, `released` and `on_output` are
  // for this cell; its other fields must be unset.
  CellRun run(std::string_view source, const RunRequest& request = {},
              const std::stop_token& stop = {});

  // Whether an interpreter holds variables of earlier cells.
  bool has_state() const;

  // Both cancel the cell that is running, and return when the interpreter and its files are gone.
  // After `reset` the next cell starts afresh with what was supplied; after `close` none runs.
  void reset();
  void close();

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace snipgate
