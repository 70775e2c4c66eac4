// The bytes that wait to be relayed to the child, which takes them piece by piece.
#pragma once

#include <cstddef>
#include <deque>
#include <string>
#include <string_view>

namespace snipgate::executor {

class SendQueue {
 public:
  void add(std::string bytes);
  // Makes no copy, so the bytes must last until they are taken or the queue is cleared.
  void add_borrowed(std::string_view bytes);

  // Removes up to `most` bytes from the front.
  std::string take(std::size_t most);
  bool empty() const { return parts_.empty(); }
  void clear() { *this = SendQueue(); }

 private:
  struct Part {
    std::string owned;
    std::string_view borrowed;
  };

  std::deque<Part> parts_;
  // How much of the first part has been taken.
  std::size_t taken_ = 0;
};

}  // namespace snipgate::executor
