// Checks the cells of a notebook, or the turns of a conversation, as a session would.
#pragma once

#include <cstddef>
#include <functional>
#include <set>
#include <span>
#include <string>

#include "api/check/part_builder.h"
#include "prompts/extract/conversation.h"

namespace snipgate::prompts {

// A recording does not prove that a cell ran to its end, so each may have stopped anywhere.
class SessionCheck {
 public:
  SessionCheck(const Checker& checker, PartBuilder& builder)
      : checker_(checker), builder_(builder) {}

  // Before the first cell, with the inputs bound.
  History start() const { return checker_.validator.history_of({}, checker_.request.inputs); }
  // Gives the history after the cell, which is `before` if it is refused.
  History add(const Block& cell, const History& before);

 private:
  void add_after_refusal(const Block& cell, const CheckRequest& request,
                         std::vector<Finding> findings);
  void note_refused(const Block& cell);

  const Checker& checker_;
  PartBuilder& builder_;
  std::size_t bytes_allowed_ = 0;
  std::size_t bytes_reread_ = 0;
  // The words of the refused cells, among which are the names that those would have bound.
  std::set<std::string, std::less<>> refused_words_;
};

// A cell with none before or after it is a snippet. Of a session, the rules about a snippet's
// result see all the cells together.
void check_recorded_cells(const Checker& checker, std::span<const RecordedCell> cells,
                          PartBuilder& builder);

}  // namespace snipgate::prompts
