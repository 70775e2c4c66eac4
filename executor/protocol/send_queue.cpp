#include "executor/protocol/send_queue.h"

#include <utility>

namespace snipgate::executor {

void SendQueue::add(std::string bytes) { parts_.push_back({.owned = std::move(bytes)}); }

void SendQueue::add_borrowed(std::string_view bytes) {
  if (!bytes.empty()) {
    parts_.push_back({.borrowed = bytes});
  }
}

std::string SendQueue::take(std::size_t most) {
  std::string piece;
  while (!parts_.empty() && piece.size() < most) {
    const Part& part = parts_.front();
    const std::string_view bytes = part.borrowed.empty() ? part.owned : part.borrowed;
    const std::string_view next = bytes.substr(taken_, most - piece.size());
    piece += next;
    taken_ += next.size();
    if (taken_ == bytes.size()) {
      parts_.pop_front();
      taken_ = 0;
    }
  }
  return piece;
}

}  // namespace snipgate::executor
