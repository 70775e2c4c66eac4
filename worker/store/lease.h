// A worker's lease on its jobs and sessions: a row in `workers` that it renews. Whoever finds a row
// expired deletes it, and from then on the database refuses that worker's writes. The worker's own
// clock ends the lease a little earlier, so that it stops its runs without having to ask. See
// docs/internals/shared-store.md.
#pragma once

#include <atomic>
#include <chrono>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <stop_token>
#include <string>
#include <thread>

#include "base/descriptor.h"
#include "worker/log.h"
#include "worker/peer.h"
#include "worker/store/database.h"
#include "worker/store/postgres_url.h"

namespace snipgate::worker {

// Thread-safe.
class Lease {
 public:
  Lease(Peer self, Log& log) : self_(std::move(self)), log_(log) {}

  // For a store that no other worker can open. The lease never ends.
  void take_alone(Database& database);
  // Renews it from now on, also if the database cannot be reached yet. Throws if it answers and
  // cannot be used. `predecessor` is the id of a worker that is known to be dead, or empty.
  void take_shared(const PostgresUrl& url, std::chrono::seconds length, std::string predecessor);
  // Tells the others at once that this worker is gone.
  void give_up();

  const std::string& worker_id() const { return self_.id; }
  // Whether it is held, and the last renewal succeeded.
  bool is_sound();
  // A job belongs to the term in which it was admitted. The token stops when the lease lapses, and
  // the next renewal starts a new term.
  std::stop_token term();
  bool is_in_force(const std::stop_token& term);
  // Stops when the others have found this worker gone, and so may have taken over its sessions.
  std::stop_token membership();
  // Stops when that worker is gone, or when this one's lease lapses and it can no longer tell.
  std::stop_token watch(const Peer& peer);

 private:
  struct Watch {
    std::stop_source gone;
    Clock::time_point since = Clock::now();
  };

  void renew();
  void join();
  void remove_expired();
  void keep_renewing(const std::stop_token& stop);
  void note_failure(const StoreError& error);
  // These two need the lock to be held.
  void lapse_if_due();
  void lapse();

  const Peer self_;
  Log& log_;

  // For one thread at a time: the one that starts the worker, then the renewer.
  PostgresUrl url_;
  std::chrono::milliseconds length_{0};
  std::string predecessor_;
  std::unique_ptr<Database> database_;
  std::string last_error_;

  std::atomic<bool> has_failed_ = false;
  std::mutex mutex_;
  Clock::time_point deadline_;
  Clock::time_point last_trouble_ = Clock::time_point::min();
  bool is_held_ = false;
  std::stop_source term_;
  std::stop_source membership_;
  std::map<std::string, Watch> watches_;
  std::jthread renewer_;
  // Apart from the renewer, which may be waiting for the database or for a name to resolve.
  std::jthread watchdog_;
};

}  // namespace snipgate::worker
