// A fixed number of places for warm parents, each lent to one caller at a time. A parent's memory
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
  struct Place {
    std::string key;
    std::string tenant;
    // Until then, it can go to any tenant.
    bool has_served = false;
    std::unique_ptr<Parent> parent;
    bool lent = true;
  };
  using Places = std::list<Place>;

 public:
  class Lease {
   public:
    Lease(Pool& pool, typename Places::iterator place) : pool_(&pool), place_(place) {}
    Lease(Lease&& other) noexcept
        : pool_(std::exchange(other.pool_, nullptr)), place_(other.place_) {}
    Lease& operator=(Lease&&) = delete;
    ~Lease() {
      if (pool_ != nullptr) {
        pool_->take_back(place_);
      }
    }

    // Null until the holder makes one. Whatever is left here is kept for the next caller.
    std::unique_ptr<Parent>& parent() const { return place_->parent; }

   private:
    Pool* pool_;
    typename Places::iterator place_;
  };

  explicit Pool(std::size_t size) : size_(size) {}

  // Waits for a place, in order of arrival. Gives nothing if it is stopped first.
  std::optional<Lease> borrow(const std::string& key, const std::string& tenant,
                              const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    const auto turn = queue_.emplace(queue_.end());
    changed_.wait(lock, stop, [&] { return turn == queue_.begin() && lent_ < size_; });
    queue_.erase(turn);
    changed_.notify_all();
    return stop.stop_requested() ? std::nullopt : lend(key, tenant, true, std::move(lock));
  }

  // For warming a parent, and not for a run. It counts as one of the tenant without a name.
  std::optional<Lease> borrow_if_free(const std::string& key) {
    std::unique_lock lock(mutex_);
    return queue_.empty() && lent_ < size_ ? lend(key, "", false, std::move(lock)) : std::nullopt;
  }

 private:
  template <typename Test>
  typename Places::iterator longest_idle(const Test& fits) {
    return std::ranges::find_if(places_, [&](const Place& it) { return !it.lent && fits(it); });
  }

  std::optional<Lease> lend(const std::string& key, const std::string& tenant, bool serves,
                            std::unique_lock<std::mutex> lock) {
    auto place =
        longest_idle([&](const Place& it) { return it.key == key && it.tenant == tenant; });
    if (place == places_.end()) {
      place = longest_idle([&](const Place& it) { return it.key == key && !it.has_served; });
    }
    std::unique_ptr<Parent> evicted;
    if (place == places_.end()) {
      place = places_.size() < size_ ? places_.emplace(places_.end())
                                     : longest_idle([](const Place&) { return true; });
      evicted = std::exchange(*place, {.key = key}).parent;
    }
    place->tenant = tenant;
    place->has_served = place->has_served || serves;
    place->lent = true;
    ++lent_;
    lock.unlock();
    return Lease(*this, place);
  }

  void take_back(typename Places::iterator place) {
    const std::lock_guard lock(mutex_);
    --lent_;
    place->lent = false;
    if (place->parent) {
      places_.splice(places_.end(), places_, place);
    } else {
      places_.erase(place);
    }
    changed_.notify_all();
  }

  const std::size_t size_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  // The longest idle comes first: it is the one to evict, and the likeliest to have its child
  // ready.
  Places places_;
  std::size_t lent_ = 0;
  // One entry for each caller that waits.
  std::list<char> queue_;
};

}  // namespace snipgate::executor
