#include "worker/jobs/session_registry.h"

#include <fmt/format.h>

#include <algorithm>

namespace snipgate::worker {
namespace {

ApiError workspace_held_by(const NamedSession& session) {
  return {ApiErrorCode::kWorkspaceInUse,
          fmt::format("The session `{}` has this workspace's files. Change them in a cell of that "
                      "session, or delete the session first.",
                      session.name)};
}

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

SessionPointer SessionRegistry::find(const Principal& caller, const std::string& name) const {
  const std::lock_guard lock(mutex_);
  const auto found = open_.find({&caller, name});
  return found == open_.end() ? nullptr : found->second;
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

std::vector<SessionPointer> SessionRegistry::all_of(const Principal& caller) const {
  std::vector<SessionPointer> sessions = all();
  std::erase_if(sessions, [&](const SessionPointer& it) { return it->caller != &caller; });
  return sessions;
}

std::optional<SessionSettings> SessionRegistry::settings_of(const Principal& caller,
                                                            const std::string& name) const {
  if (const SessionPointer session = find(caller, name)) {
    return session->settings;
  }
  const std::optional<StoredSession> stored = store_.find_session(caller, name);
  return stored ? std::optional(stored->settings) : std::nullopt;
}

ApiResult<void> SessionRegistry::check_workspace(const JobRequest& request,
                                                 bool is_starting) const {
  const bool may_write = !request.session.empty() || !request.run.files.empty() ||
                         request.profile->policy().may_use(Capability::kWriteFile);
  if (request.workspace.empty() || !may_write) {
    return {};
  }
  for (const SessionPointer& it : all_of(*request.caller)) {
    if (it->settings.workspace == request.workspace && it->name != request.session &&
        (!is_starting || it->state().interpreter)) {
      return tl::unexpected(workspace_held_by(*it));
    }
  }
  return {};
}

std::optional<ApiError> SessionRegistry::workspace_in_use(const Principal& caller,
                                                          const std::string& workspace) const {
  for (const SessionPointer& it : all_of(caller)) {
    if (it->settings.workspace == workspace) {
      return workspace_held_by(*it);
    }
  }
  return std::nullopt;
}

ApiResult<void> SessionRegistry::check_room(const Principal& caller) const {
  // Sessions are long-lived, so asking again at once is of no use.
  constexpr std::chrono::seconds kPause(30);
  const auto full = [&](std::string message, std::int64_t limit) {
    return api_error(ApiErrorCode::kSessionCount, std::move(message), passed_cap(limit + 1, limit),
                     limit > 0 ? std::optional(kPause) : std::nullopt);
  };
  if (std::ssize(all_of(caller)) >= settings_.sessions_per_caller) {
    return full(fmt::format("This caller may have {} sessions. Delete one, or let one expire.",
                            settings_.sessions_per_caller),
                settings_.sessions_per_caller);
  }
  if (std::ssize(all()) >= settings_.sessions) {
    return full("The worker has no room for another session now.", settings_.sessions);
  }
  return {};
}

ApiResult<SessionPointer> SessionRegistry::admit(const JobRequest& request) const {
  if (request.session.empty()) {
    return check_workspace(request, false).map([] { return SessionPointer(); });
  }
  const Principal& caller = *request.caller;
  if (const SessionPointer open = find(caller, request.session)) {
    if (open->is_deleted) {
      return api_error(ApiErrorCode::kBusy, "A session of this name is being deleted.");
    }
    return check_settings(request.session_settings, open->settings)
        .and_then(
            [&] { return open->open_jobs.empty() ? open->check_turn(request) : ApiResult<void>(); })
        .map([&] { return SessionPointer(open); });
  }
  const std::optional<StoredSession> stored = store_.find_session(caller, request.session);
  auto session = std::make_shared<NamedSession>(request, stored ? stored->cells : 0);
  return session->check_turn(request)
      .and_then([&] { return check_workspace(request, false); })
      .and_then([&] { return check_room(caller); })
      .map([&] { return std::move(session); });
}

void SessionRegistry::add_cell(const SessionPointer& session, const std::string& job_id) {
  session->open_jobs.push_back(job_id);
  const std::lock_guard lock(mutex_);
  if (open_.try_emplace({session->caller, session->name}, session).second) {
    log_.write("info", "session-opened",
               {{"caller", session->caller->name},
                {"session", session->name},
                {"profile", session->profile->name}});
  }
}

void SessionRegistry::remove(const NamedSession& session, std::string_view reason) {
  log_.write("info", "session-ended",
             {{"caller", session.caller->name}, {"session", session.name}, {"reason", reason}});
  const std::lock_guard lock(mutex_);
  open_.erase({session.caller, session.name});
}

std::vector<SessionPointer> SessionRegistry::take_expired() {
  std::vector<SessionPointer> expired = all();
  std::erase_if(expired, [now = now_ms()](const SessionPointer& it) {
    return !it->open_jobs.empty() || it->is_deleted || it->state().expires_ms > now;
  });
  for (const SessionPointer& session : expired) {
    ++expired_;
    remove(*session, "expired");
  }
  return expired;
}

void SessionRegistry::close_all() {
  for (const SessionPointer& session : all()) {
    session->close();
    remove(*session, "shutdown");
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
