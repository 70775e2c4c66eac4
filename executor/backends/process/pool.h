// A fixed number of slots for warm parents, each lent to one caller at a time. A parent's memory
// has traces of its runs, so it serves one tenant for all its life.
#pragma once

#include <algorithm>
#include <condition_variable>
#include <cstddef>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <utility>

namespace snipgate::executor {

// Making and ending a parent are slow, so both are left to the holder of a lease, outside the lock.
template <typename Parent>
class Pool {
  struct Slot {
    std::string key;
    std::string tenant;
    // A parent that has not served a run yet can go to any tenant.
    bool has_served = false;
    std::unique_ptr<Parent> parent;
    bool lent = true;
  };
  using Slots = std::list<Slot>;

 public:
  class Lease {
   public:
    Lease(Pool& pool, typename Slots::iterator slot) : pool_(&pool), slot_(slot) {}
    Lease(Lease&& other) noexcept
        : pool_(std::exchange(other.pool_, nullptr)), slot_(other.slot_) {}
    Lease& operator=(Lease&&) = delete;
    ~Lease() {
      if (pool_ != nullptr) {
        pool_->take_back(slot_);
      }
    }

    // Null until the holder makes one. Whatever is left here is kept for the next caller.
    std::unique_ptr<Parent>& parent() const { return slot_->parent; }

   private:
    Pool* pool_;
    typename Slots::iterator slot_;
  };

  explicit Pool(std::size_t size) : size_(size) {}

  // Waits for a slot, in order of arrival. Gives nothing if it is stopped first.
  std::optional<Lease> borrow(const std::string& key, const std::string& tenant,
                              const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    const auto turn = queue_.emplace(queue_.end());
    changed_.wait(lock, stop, [&] { return turn == queue_.begin() && lent_ < size_; });
    queue_.erase(turn);
    changed_.notify_all();
    return stop.stop_requested() ? std::nullopt : lend(key, tenant, true, std::move(lock));
  }

  // For warming a parent, not for a run. Any tenant may take that parent afterwards.
  std::optional<Lease> borrow_if_free(const std::string& key) {
    std::unique_lock lock(mutex_);
    return queue_.empty() && lent_ < size_ ? lend(key, "", false, std::move(lock)) : std::nullopt;
  }

  // For a session, which holds a parent too long to hold a slot. Null if no parent is idle.
  std::unique_ptr<Parent> take(const std::string& key, const std::string& tenant) {
    const std::lock_guard lock(mutex_);
    const auto slot = idle_for(key, tenant);
    if (slot == slots_.end()) {
      return nullptr;
    }
    std::unique_ptr<Parent> parent = std::move(slot->parent);
    slots_.erase(slot);
    return parent;
  }

  // Returns the parent that there is no room for.
  std::unique_ptr<Parent> give(const std::string& key, const std::string& tenant,
                               std::unique_ptr<Parent> parent) {
    const std::lock_guard lock(mutex_);
    slots_.push_back({key, tenant, true, std::move(parent), false});
    std::unique_ptr<Parent> evicted;
    if (slots_.size() > size_) {
      const auto oldest = longest_idle([](const Slot&) { return true; });
      evicted = std::move(oldest->parent);
      slots_.erase(oldest);
    }
    return evicted;
  }

  bool has_idle(const std::string& key, const std::string& tenant) {
    const std::lock_guard lock(mutex_);
    return idle_for(key, tenant) != slots_.end();
  }

 private:
  template <typename Test>
  typename Slots::iterator longest_idle(const Test& fits) {
    return std::ranges::find_if(slots_, [&](const Slot& it) { return !it.lent && fits(it); });
  }

  typename Slots::iterator idle_for(const std::string& key, const std::string& tenant) {
    const auto own =
        longest_idle([&](const Slot& it) { return it.key == key && it.tenant == tenant; });
    return own != slots_.end()
               ? own
               : longest_idle([&](const Slot& it) { return it.key == key && !it.has_served; });
  }

  std::optional<Lease> lend(const std::string& key, const std::string& tenant, bool serves,
                            std::unique_lock<std::mutex> lock) {
    auto slot = idle_for(key, tenant);
    std::unique_ptr<Parent> evicted;
    if (slot == slots_.end()) {
      slot = slots_.size() < size_ ? slots_.emplace(slots_.end())
                                   : longest_idle([](const Slot&) { return true; });
      evicted = std::exchange(*slot, {.key = key}).parent;
    }
    slot->tenant = tenant;
    slot->has_served = slot->has_served || serves;
    slot->lent = true;
    ++lent_;
    lock.unlock();
    return Lease(*this, slot);
  }

  void take_back(typename Slots::iterator slot) {
    const std::lock_guard lock(mutex_);
    --lent_;
    slot->lent = false;
    if (slot->parent) {
      slots_.splice(slots_.end(), slots_, slot);
    } else {
      slots_.erase(slot);
    }
    changed_.notify_all();
  }

  const std::size_t size_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  // The longest idle comes first: it is the one to evict, and the likeliest to have its child
  // ready.
  Slots slots_;
  std::size_t lent_ = 0;
  // One entry for each caller that waits.
  std::list<char> queue_;
};

}  // namespace snipgate::executor
