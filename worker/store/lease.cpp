#include "worker/store/lease.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/sleep.h"
#include "worker/store/postgres_database.h"
#include "worker/store/schema.h"

namespace snipgate::worker {

using namespace std::chrono_literals;

void Lease::take_alone(Database& database) {
  Transaction transaction(database, WholeStore());
  database.run("DELETE FROM workers");
  database.run("INSERT INTO workers VALUES (?, '', '', ?)", {self_.id, INT64_MAX});
  transaction.commit();
  const std::lock_guard lock(mutex_);
  deadline_ = Clock::time_point::max();
  is_held_ = true;
}

void Lease::take_shared(const PostgresUrl& url, std::chrono::seconds length,
                        std::string predecessor) {
  url_ = url;
  length_ = length;
  predecessor_ = std::move(predecessor);
  term_.request_stop();
  try {
    renew();
  } catch (const StoreUnreachable& error) {
    note_failure(error);
  }
  renewer_ = std::jthread(std::bind_front(&Lease::keep_renewing, this));
  watchdog_ = std::jthread([this](const std::stop_token& stop) {
    while (sleep_unless_stopped(100ms, stop)) {
      const std::lock_guard lock(mutex_);
      lapse_if_due();
    }
  });
}

void Lease::give_up() {
  renewer_ = {};
  watchdog_ = {};
  try {
    if (database_) {
      database_->run("DELETE FROM workers WHERE id = ?", {self_.id});
    }
  } catch (const StoreError& error) {
    note_failure(error);
  }
}

void Lease::keep_renewing(const std::stop_token& stop) {
  const std::chrono::milliseconds interval = std::min<std::chrono::milliseconds>(1s, length_ / 10);
  while (sleep_unless_stopped(has_failed_ ? 200ms : interval, stop)) {
    try {
      renew();
    } catch (const StoreError& error) {
      note_failure(error);
    }
  }
}

void Lease::note_failure(const StoreError& error) {
  database_.reset();
  has_failed_ = true;
  if (std::exchange(last_error_, error.what()) != error.what()) {
    log_.write("error", "not-ready",
               {{"error", "store-failed"}, {"store", url_.shown}, {"message", error.what()}});
  }
  const std::lock_guard lock(mutex_);
  last_trouble_ = Clock::now();
}

void Lease::renew() {
  if (!database_ || !database_->is_usable()) {
    database_ = connect_to_postgres(url_, self_.id, length_ / 2);
  }
  // Each time, so that a worker stops when a newer release has changed the tables under it.
  if (readable_version(*database_) < kSchemaVersion) {
    upgrade_schema(*connect_to_postgres(url_, self_.id));
  }
  const Clock::time_point began = Clock::now();
  if (database_->number("UPDATE workers SET expires_ms = now_ms() + ? WHERE id = ? RETURNING 1",
                        {length_.count(), self_.id}) == 0) {
    join();
  }
  {
    const std::lock_guard lock(mutex_);
    lapse_if_due();
    term_ = is_held_ ? term_ : std::stop_source();
    is_held_ = true;
    deadline_ = began + length_;
  }
  if (has_failed_.exchange(false)) {
    last_error_.clear();
    log_.write("info", "store-reached", {{"store", url_.shown}});
  }
  remove_expired();
}

void Lease::join() {
  {
    const std::lock_guard lock(mutex_);
    lapse();
    std::exchange(membership_, {}).request_stop();
  }
  database_->run("DELETE FROM workers WHERE id = ?", {predecessor_});
  database_->run("INSERT INTO workers VALUES (?, ?, ?, now_ms() + ?)",
                 {self_.id, self_.url, self_.public_key, length_.count()});
}

void Lease::remove_expired() {
  const Clock::time_point began = Clock::now();
  std::unique_lock lock(mutex_);
  // After an outage, the others get a whole lease to come back in.
  const bool may_judge = began > last_trouble_ + length_;
  lock.unlock();
  std::set<std::string> present;
  for (Rows rows = database_->query("SELECT id, expires_ms < now_ms() FROM workers");
       rows.next();) {
    const std::string id = rows.text(0);
    if (may_judge && rows.number(1) != 0 && id != self_.id) {
      // It may have stopped in the middle of a message, where no timeout of the server's applies.
      disconnect_worker(*database_, id);
      if (database_->number(
              "DELETE FROM workers WHERE id = ? AND expires_ms < now_ms() RETURNING 1", {id}) > 0) {
        log_.write("warning", "worker-gone", {{"worker", id}});
        continue;
      }
    }
    present.insert(id);
  }
  lock.lock();
  std::erase_if(watches_, [&](auto& it) {
    // One that was first watched since the query may have joined since, too.
    return it.second.since < began && !present.contains(it.first) && it.second.gone.request_stop();
  });
}

void Lease::lapse_if_due() {
  if (Clock::now() >= deadline_) {
    lapse();
  }
}

void Lease::lapse() {
  if (!std::exchange(is_held_, false)) {
    return;
  }
  last_trouble_ = Clock::now();
  log_.write("error", "lease-lost");
  term_.request_stop();
  for (auto& [id, watch] : std::exchange(watches_, {})) {
    watch.gone.request_stop();
  }
}

bool Lease::is_sound() { return !term().stop_requested() && !has_failed_; }

std::stop_token Lease::term() {
  const std::lock_guard lock(mutex_);
  lapse_if_due();
  return term_.get_token();
}

bool Lease::is_in_force(const std::stop_token& term) {
  return this->term() == term && !term.stop_requested();
}

std::stop_token Lease::membership() {
  const std::lock_guard lock(mutex_);
  return membership_.get_token();
}

std::stop_token Lease::watch(const Peer& peer) {
  const std::lock_guard lock(mutex_);
  return is_held_ ? watches_[peer.id].gone.get_token() : term_.get_token();
}

}  // namespace snipgate::worker
