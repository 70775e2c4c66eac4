#include "worker/jobs/named_session.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "api/render/json.h"
#include "worker/store/database.h"

namespace snipgate::worker {
namespace {

tl::unexpected<ApiError> session_used_up(ApiErrorCode code, const std::string& what,
                                         PassedCap cap) {
  return api_error(code, fmt::format("This session has used its {}. Go on in another.", what), cap,
                   std::nullopt);
}

}  // namespace

std::int64_t SessionState::supplied_bytes() const {
  std::int64_t bytes = 0;
  for (const auto* sizes : {&input_bytes, &file_bytes}) {
    for (const auto& [name, size] : *sizes) {
      bytes += std::ssize(name) + size;
    }
  }
  return bytes;
}

NamedSession::NamedSession(const JobRequest& first, std::int64_t earlier_cells,
                           std::stop_token workers_membership)
    : caller(first.caller),
      name(first.session),
      profile(first.profile),
      settings(first.session_settings),
      membership(std::move(workers_membership)) {
  update({.cells = earlier_cells, .has_untold_loss = earlier_cells > 0});
}

SessionState NamedSession::state() const {
  const std::lock_guard lock(mutex_);
  return state_;
}

void NamedSession::update(SessionState state) {
  state.expires_ms = now_ms() + caller->budget.session_idle_seconds * 1000;
  const std::lock_guard lock(mutex_);
  std::swap(state_, state);
}

void NamedSession::lose_state(std::int64_t last_cell) {
  const SessionState old = state();
  close();
  update({.cells = last_cell,
          .has_untold_loss = true,
          .used_cells = old.used_cells,
          .used_ms = old.used_ms});
}

void NamedSession::close() const {
  if (const auto interpreter = state().interpreter) {
    interpreter->close();
  }
}

ApiResult<void> NamedSession::check_turn(const JobRequest& request) const {
  const SessionState now = state();
  const Budget& budget = caller->budget;
  if (request.expected_cell && now.has_untold_loss) {
    return api_error(ApiErrorCode::kUnexpectedCell,
                     "The session has lost its state. Without `cell`, it goes on afresh.");
  }
  if (request.expected_cell.value_or(now.cells + 1) != now.cells + 1) {
    return api_error(ApiErrorCode::kUnexpectedCell,
                     fmt::format("The session's next cell is {}.", now.cells + 1));
  }
  if (now.used_cells >= budget.session_cells) {
    return session_used_up(ApiErrorCode::kSessionCells,
                           fmt::format("{} cells", budget.session_cells),
                           passed_cap(now.used_cells + 1, budget.session_cells));
  }
  if (now.used_ms >= budget.session_seconds * 1000) {
    return session_used_up(
        ApiErrorCode::kSessionTime, fmt::format("{} s", budget.session_seconds),
        {static_cast<double>(now.used_ms) / 1000, static_cast<double>(budget.session_seconds)});
  }
  return {};
}

Report NamedSession::check(std::string_view source, CheckRequest request) const {
  if (const auto interpreter = state().interpreter) {
    return interpreter->check(source, request);
  }
  request.history.emplace();
  return profile->validator.check(source, request);
}

Json NamedSession::describe() const {
  const SessionState now = state();
  const Budget& budget = caller->budget;
  return {{"name", name},
          {"profile", settings.profile},
          {"workspace", text_or_null(settings.workspace)},
          {"has_state", now.interpreter && now.interpreter->has_state()},
          {"next_cell", now.cells + 1},
          {"cells", usage_json(now.used_cells, budget.session_cells)},
          {"seconds", usage_json(static_cast<double>(now.used_ms) / 1000, budget.session_seconds)},
          {"bytes", usage_json(now.supplied_bytes(), budget.session_mib << 20U)},
          {"expires", moment_json(time_from_ms(now.expires_ms))}};
}

void NamedSession::add_cell(const std::string& job_id) {
  const std::lock_guard lock(mutex_);
  open_cells_.push_back(job_id);
}

void NamedSession::remove_cell(const std::string& job_id) {
  const std::lock_guard lock(mutex_);
  open_cells_.remove(job_id);
}

std::vector<std::string> NamedSession::open_cells() const {
  const std::lock_guard lock(mutex_);
  return {open_cells_.begin(), open_cells_.end()};
}

bool NamedSession::is_next(const std::string& job_id) const {
  const std::lock_guard lock(mutex_);
  return !open_cells_.empty() && open_cells_.front() == job_id;
}

bool NamedSession::is_idle() const {
  const std::lock_guard lock(mutex_);
  return open_cells_.empty();
}

ApiError no_such_session() {
  return {ApiErrorCode::kNotFound, "This caller has no such session. It may have expired."};
}

ApiError session_mismatch(std::string_view field) {
  return {ApiErrorCode::kSessionMismatch,
          fmt::format("The session was opened with another `{}`. Leave that out, delete the "
                      "session, or name another.",
                      field)};
}

}  // namespace snipgate::worker
