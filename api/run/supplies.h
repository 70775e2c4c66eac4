// What the host has given a session: inputs, files and functions. It is kept for a fresh start.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analyzer/policy/policy.h"
#include "executor/job.h"
#include "snipgate/run.h"
#include "snipgate/validator.h"

namespace snipgate {

struct Supplies {
  std::vector<RunInput> inputs;
  std::vector<SuppliedFile> files;
  std::vector<HostFunction> functions;

  bool empty() const { return inputs.empty() && files.empty() && functions.empty(); }
  // Each replaces what has its name.
  void add(Supplies newer);
};

// Each cell is given what no earlier one was. Until it has begun, nothing counts as given.
class SessionSupplies {
 public:
  explicit SessionSupplies(Supplies start) : owed_(std::move(start)) {}

  // Takes what came with a cell, unless the session could then not start afresh with all of it.
  std::optional<RunError> offer(const RunRequest& request, const Policy& policy,
                                std::optional<std::uint64_t> memory_bytes);
  bool has_offer() const { return !offered_.empty(); }
  // The globals that are bound just before the next cell.
  CheckRequest due_names() const;
  // Of all the files that the next cell has been given, or gets.
  std::vector<std::string> file_names() const;
  // The job borrows from this object, until its next change.
  void lend_to(executor::Job& job);

  // After a cell: it has them; or what was offered is at fault. Otherwise they wait for the next.
  void deliver();
  // Drops what came with the latest cell that brought anything, and leaves older offers waiting.
  void drop_offer();
  // The child is gone, so all is due again.
  void start_afresh();
  // The workspace as it is kept, which a fresh start gets in place of the files that were supplied.
  void replace_files(std::vector<SuppliedFile> kept) { delivered_.files = std::move(kept); }

 private:
  Supplies delivered_;
  // From the session's start, or from before a loss of state.
  Supplies owed_;
  // From cells that did not begin, and from the next one.
  Supplies offered_;
  Supplies offered_before_;
  // For a job: the last two together, if there are both; and every function.
  Supplies merged_;
  std::vector<HostFunction> all_functions_;
};

}  // namespace snipgate
