#include "analyzer/engine/checked_cells.h"

#include <memory>
#include <utility>

namespace snipgate {

// Left alone, each link would free the next from inside its own destructor. So the outermost one
// frees them all, and the others only hand it their link.
CheckedCells::~CheckedCells() {
  static thread_local std::shared_ptr<const CheckedCells>* handed_over = nullptr;
  if (handed_over != nullptr) {
    *handed_over = std::move(before.cells);
    return;
  }
  std::shared_ptr<const CheckedCells> next = std::move(before.cells);
  handed_over = &next;
  while (next) {
    std::exchange(next, nullptr).reset();
  }
  handed_over = nullptr;
}

}  // namespace snipgate
