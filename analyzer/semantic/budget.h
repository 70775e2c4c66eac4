// A bound on the work that one snippet can cause.
#pragma once

#include <cstddef>

namespace snipgate {

// Analyses give up when it is spent, and the snippet is then refused.
class Budget {
 public:
  explicit Budget(std::size_t steps) : left_(steps) {}

  bool spend(std::size_t steps = 1) {
    left_ = steps < left_ ? left_ - steps : 0;
    return left_ > 0;
  }
  void exhaust() { left_ = 0; }
  std::size_t left() const { return left_; }
  bool exhausted() const { return left_ == 0; }

 private:
  std::size_t left_;
};

}  // namespace snipgate
