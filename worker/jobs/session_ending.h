// Ends sessions: when their caller deletes them, when they expire, and when the worker stops.
#pragma once

#include <string>

#include "worker/jobs/recovery.h"
#include "worker/jobs/scheduler.h"
#include "worker/jobs/session_registry.h"

namespace snipgate::worker {

// Thread-safe. A method can throw StoreError, and has then not called `respond`.
class SessionEnding {
 public:
  SessionEnding(Store& store, SessionRegistry& sessions, Scheduler& scheduler, Recovery& recovery,
                Log& log)
      : store_(store), sessions_(sessions), scheduler_(scheduler), recovery_(recovery), log_(log) {}

  // Cancels its cells, and responds when they and its interpreter have ended.
  void remove(const Principal& caller, const std::string& name, const Respond& respond);
  // Ends those that have expired or have been taken over. While the worker drains it ends all that
  // are idle, so that their next cells can go to another.
  void clean_up();
  // Once no cell can run.
  void close_all();

 private:
  // It does nothing, and gives the worker, if another has opened the session.
  std::optional<Peer> forget(const std::string& caller, const std::string& name);
  void finish_deleting(const SessionPointer& session);
  // Empty if it goes on.
  std::string_view reason_to_end(const NamedSession& session) const;
  void end_idle();
  void close_strays();

  Store& store_;
  SessionRegistry& sessions_;
  Scheduler& scheduler_;
  Recovery& recovery_;
  Log& log_;
};

}  // namespace snipgate::worker
