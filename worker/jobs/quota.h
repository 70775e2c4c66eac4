// Something of which there is a fixed amount, and of which no one principal may take all.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <utility>

namespace snipgate::worker {

struct Principal;

class Shares {
 public:
  // A principal gets its `least` even beyond the total.
  Shares(std::uint64_t total, std::uint64_t each, std::uint64_t least = 0)
      : total_(total), each_(each), least_(least) {}

  std::uint64_t taken() const {
    const std::lock_guard lock(mutex_);
    return taken_;
  }

 private:
  friend class Share;

  const std::uint64_t total_;
  const std::uint64_t each_;
  const std::uint64_t least_;
  mutable std::mutex mutex_;
  std::uint64_t taken_ = 0;
  std::map<const Principal*, std::uint64_t> held_;
};

// Gives back what it took when it goes.
class Share {
 public:
  Share() = default;
  Share(Shares& shares, const Principal* holder) : shares_(&shares), holder_(holder) {}
  Share(Share&& other) noexcept { *this = std::move(other); }
  Share& operator=(Share&& other) noexcept {
    std::swap(shares_, other.shares_);
    std::swap(holder_, other.holder_);
    std::swap(amount_, other.amount_);
    return *this;
  }
  ~Share() {
    if (amount_ > 0) {
      const std::lock_guard lock(shares_->mutex_);
      shares_->taken_ -= amount_;
      shares_->held_.find(holder_)->second -= amount_;
    }
  }

  // While nobody else holds any, any amount is given, so that nothing is too large for ever.
  bool take(std::uint64_t more) {
    const std::lock_guard lock(shares_->mutex_);
    std::uint64_t& held = shares_->held_[holder_];
    if (shares_->taken_ > amount_ && held + more > shares_->least_ &&
        (shares_->taken_ + more > shares_->total_ || held + more > shares_->each_)) {
      return false;
    }
    shares_->taken_ += more;
    held += more;
    amount_ += more;
    return true;
  }

 private:
  Shares* shares_ = nullptr;
  const Principal* holder_ = nullptr;
  std::uint64_t amount_ = 0;
};

}  // namespace snipgate::worker
