#include "worker/jobs/session_registry.h"

#include <algorithm>

#include "api/render/json.h"

namespace snipgate::worker {
namespace {

ApiResult<void> check_settings(const SessionSettings& given, const SessionSettings& settled) {
  for (const auto& [field, differs] : {std::pair{"profile", given.profile != settled.profile},
                                       {"workspace", given.workspace != settled.workspace},
                                       {"memory_bytes", given.memory_bytes != settled.memory_bytes},
                                       {"seed", given.seed != settled.seed},
                                       {"keep_files", given.keeps_files != settled.keeps_files}}) {
    if (differs) {
      return tl::unexpected(session_mismatch(field));
    }
  }
  return {};
}

}  // namespace

SessionPointer SessionRegistry::find(const std::string& caller, const std::string& name) const {
  const std::lock_guard lock(mutex_);
  for (auto [it, end] = open_.equal_range({caller, name}); it != end; ++it) {
    if (!it->second->membership.stop_requested()) {
      return it->second;
    }
  }
  return nullptr;
}

std::optional<Peer> SessionRegistry::find_elsewhere(const Principal& caller,
                                                    const std::string& name) const {
  if (!store_.is_shared() || (!store_.lease().term().stop_requested() && find(caller.name, name))) {
    return std::nullopt;
  }
  return session_elsewhere(*store_.connect(), caller.name, name, store_.worker_id());
}

std::vector<SessionPointer> SessionRegistry::all() const {
  const std::lock_guard lock(mutex_);
  std::vector<SessionPointer> sessions;
  sessions.reserve(open_.size());
  for (const auto& [key, session] : open_) {
    sessions.push_back(session);
  }
  return sessions;
}

std::optional<SessionSettings> SessionRegistry::settings_of(const Principal& caller,
                                                            const std::string& name) const {
  if (const SessionPointer session = find(caller.name, name)) {
    return session->settings;
  }
  const std::optional<StoredSession> stored = find_session(*store_.connect(), caller.name, name);
  return stored ? std::optional(stored->settings) : std::nullopt;
}

ApiResult<void> SessionRegistry::check_room(const Principal& caller) const {
  const std::vector<SessionPointer> open = all();
  if (std::ranges::count(open, &caller, &NamedSession::caller) >= settings_.sessions_per_caller) {
    return too_many_sessions(settings_.sessions_per_caller, true);
  }
  if (std::ssize(open) >= settings_.sessions) {
    return too_many_sessions(settings_.sessions, false);
  }
  return {};
}

std::optional<Peer> SessionRegistry::find_room_elsewhere(const Principal& caller) const {
  const Connection database = store_.connect();
  return check_session_count(*database, caller.name, settings_)
             ? worker_with_room(*database, caller.name, settings_, store_.worker_id())
             : std::nullopt;
}

ApiResult<SessionPointer> SessionRegistry::admit(const JobRequest& request) const {
  const Principal& caller = *request.caller;
  if (const SessionPointer open = find(caller.name, request.session)) {
    if (open->is_deleted) {
      return api_error(ApiErrorCode::kBusy, "A session of this name is being deleted.");
    }
    return check_settings(request.session_settings, open->settings)
        .and_then([&] { return open->is_idle() ? open->check_turn(request) : ApiResult<void>(); })
        .map([&] { return SessionPointer(open); });
  }
  const std::optional<StoredSession> stored =
      find_session(*store_.connect(), caller.name, request.session);
  auto session = std::make_shared<NamedSession>(request, stored ? stored->cells : 0,
                                                store_.lease().membership());
  return session->check_turn(request)
      .and_then([&] { return check_session_count(*store_.connect(), caller.name, settings_); })
      .and_then([&] { return check_room(caller); })
      .map([&] { return std::move(session); });
}

std::optional<SessionOpening> SessionRegistry::opening_of(const SessionPointer& session) const {
  if (!session || find(session->caller->name, session->name) == session) {
    return std::nullopt;
  }
  return SessionOpening{session->state().cells, serialise(session->describe())};
}

void SessionRegistry::add_cell(const SessionPointer& session, const std::string& job_id) {
  session->add_cell(job_id);
  const std::lock_guard lock(mutex_);
  const std::pair key(session->caller->name, session->name);
  const auto [first, end] = open_.equal_range(key);
  if (std::none_of(first, end, [&](const auto& it) { return it.second == session; })) {
    open_.emplace(key, session);
    log_.write("info", "session-opened",
               {{"caller", session->caller->name},
                {"session", session->name},
                {"profile", session->profile->name}});
  }
}

void SessionRegistry::remove(const SessionPointer& session, std::string_view reason) {
  const std::lock_guard lock(mutex_);
  if (std::erase_if(open_, [&](const auto& it) { return it.second == session; }) > 0) {
    expired_ += reason == "expired" ? 1 : 0;
    log_.write("info", "session-ended",
               {{"caller", session->caller->name}, {"session", session->name}, {"reason", reason}});
  }
}

std::vector<MetricSample> SessionRegistry::samples() const {
  const std::lock_guard lock(mutex_);
  return {{"session_slots", "Sessions that can be open at once.",
           static_cast<std::uint64_t>(settings_.sessions)},
          {"sessions_open", "Sessions that are open.", open_.size()},
          {"sessions_expired_total", "Sessions that were ended as idle.", expired_}};
}

}  // namespace snipgate::worker
