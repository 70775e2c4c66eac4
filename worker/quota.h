// A limit that callers share, such as queue slots or memory, with a cap on what each may take.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <utility>

namespace snipgate::worker {

struct Principal;

// A smaller body or response takes no memory from a quota: the limit on connections bounds it.
inline constexpr std::size_t kSmallMessage = std::size_t{32} << 10U;

class Quota {
 public:
  // A principal always gets `guaranteed`, even beyond the total.
  Quota(std::uint64_t total, std::uint64_t per_principal, std::uint64_t guaranteed = 0)
      : total_(total), per_principal_(per_principal), guaranteed_(guaranteed) {}

  std::uint64_t taken() const {
    const std::lock_guard lock(mutex_);
    return taken_;
  }

 private:
  friend class QuotaLease;

  const std::uint64_t total_;
  const std::uint64_t per_principal_;
  const std::uint64_t guaranteed_;
  mutable std::mutex mutex_;
  std::uint64_t taken_ = 0;
  std::map<const Principal*, std::uint64_t> held_;
};

// The part of a quota that one request holds. The destructor returns it.
class QuotaLease {
 public:
  QuotaLease() = default;
  QuotaLease(Quota& quota, const Principal* holder) : quota_(&quota), holder_(holder) {}
  QuotaLease(QuotaLease&& other) noexcept { *this = std::move(other); }
  QuotaLease& operator=(QuotaLease&& other) noexcept {
    std::swap(quota_, other.quota_);
    std::swap(holder_, other.holder_);
    std::swap(amount_, other.amount_);
    return *this;
  }
  ~QuotaLease() {
    if (amount_ > 0) {
      const std::lock_guard lock(quota_->mutex_);
      quota_->taken_ -= amount_;
      quota_->held_.find(holder_)->second -= amount_;
    }
  }

  // False if there is no room. If this is the only lease, any amount is granted, so that a large
  // request can succeed once the worker is idle.
  bool take(std::uint64_t more) {
    const std::lock_guard lock(quota_->mutex_);
    std::uint64_t& held = quota_->held_[holder_];
    if (quota_->taken_ > amount_ && held + more > quota_->guaranteed_ &&
        (quota_->taken_ + more > quota_->total_ || held + more > quota_->per_principal_)) {
      return false;
    }
    quota_->taken_ += more;
    held += more;
    amount_ += more;
    return true;
  }

 private:
  Quota* quota_ = nullptr;
  const Principal* holder_ = nullptr;
  std::uint64_t amount_ = 0;
};

}  // namespace snipgate::worker
