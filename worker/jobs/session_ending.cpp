#include "worker/jobs/session_ending.h"

#include "worker/jobs/job_failures.h"

namespace snipgate::worker {

std::optional<Peer> SessionEnding::forget(const std::string& caller, const std::string& name) {
  const Connection database = store_.connect();
  Transaction transaction(*database, caller);
  std::optional<Peer> owner = session_elsewhere(*database, caller, name, store_.worker_id());
  if (!owner) {
    close_session(*database, caller, name, store_.worker_id());
    forget_session(*database, caller, name);
    transaction.commit();
  }
  return owner;
}

void SessionEnding::remove(const Principal& caller, const std::string& name,
                           const Respond& respond) {
  std::unique_lock admission = scheduler_.lock_admission();
  std::optional<UnfinishedJob> held;
  do {
    held = find_held_cell(*store_.connect(), caller.name, name);
  } while (held && recovery_.recover(*held));
  if (held && held->waits_in_store()) {
    recovery_.end_held(*std::move(held), cancelled_job());
  }
  const SessionPointer session = sessions_.find(caller.name, name);
  if (!session) {
    const std::optional<Peer> owner = forget(caller.name, name);
    respond(owner ? Response(*owner) : no_such_session());
    return;
  }
  session->deleting.push_back(respond);
  if (!session->is_deleted.exchange(true)) {
    admission.unlock();
    scheduler_.cancel_cells(*session, [this, session] { finish_deleting(session); });
  }
}

void SessionEnding::finish_deleting(const SessionPointer& session) {
  Response response = json_response(session->describe());
  session->close();
  std::unique_lock admission = scheduler_.lock_admission();
  try {
    if (session->membership.stop_requested() || forget(session->caller->name, session->name)) {
      throw LeaseLost();
    }
  } catch (const StoreError& error) {
    log_.write("error", "fault", {{"message", error.what()}});
    response = ApiError{ApiErrorCode::kStoreFailed,
                        "The session has ended, but the store still has its files."};
  }
  sessions_.remove(session, "deleted");
  const std::vector<Respond> waiting = std::exchange(session->deleting, {});
  admission.unlock();
  for (const Respond& respond : waiting) {
    respond(response);
  }
}

std::string_view SessionEnding::reason_to_end(const NamedSession& session) const {
  return !session.is_idle() || session.is_deleted ? ""
         : session.membership.stop_requested()    ? "lease-lost"
         : session.state().expires_ms <= now_ms() ? "expired"
         : scheduler_.is_draining()               ? "shutdown"
                                                  : "";
}

void SessionEnding::end_idle() {
  for (const SessionPointer& session : sessions_.all()) {
    if (reason_to_end(*session).empty()) {
      continue;
    }
    // No cell can arrive under this lock. The session ends even without the store; its row is then
    // a stray, and its files expire.
    std::unique_lock admission = scheduler_.lock_admission();
    const std::string_view reason = reason_to_end(*session);
    if (reason.empty()) {
      continue;
    }
    sessions_.remove(session, reason);
    if (reason != "lease-lost") {
      const std::string& caller = session->caller->name;
      const Connection database = store_.connect();
      Transaction transaction(*database, caller);
      if (close_session(*database, caller, session->name, store_.worker_id()) &&
          reason == "expired") {
        remove_session_files(*database, caller, session->name);
      }
      transaction.commit();
    }
    admission.unlock();
    session->close();
  }
}

// The store calls them ours, after a write that failed or whose outcome was lost.
void SessionEnding::close_strays() {
  const auto claimed = sessions_of_worker(*store_.connect(), store_.worker_id());
  for (const auto& [caller, name] : claimed) {
    if (sessions_.find(caller, name)) {
      continue;
    }
    const auto admission = scheduler_.lock_admission();
    if (!sessions_.find(caller, name)) {
      close_session(*store_.connect(), caller, name, store_.worker_id());
    }
  }
}

void SessionEnding::clean_up() {
  end_idle();
  close_strays();
}

void SessionEnding::close_all() {
  for (const SessionPointer& session : sessions_.all()) {
    session->close();
    sessions_.remove(session, "shutdown");
  }
}

}  // namespace snipgate::worker
