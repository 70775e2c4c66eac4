#include "apps/mcp/shared_session.h"

#include <utility>

namespace snipgate::mcp {
namespace {

constexpr std::string_view kUntoldLoss =
    "The session's state was lost in an earlier call that got no answer: the variables, imports "
    "and files from before that call are gone. Run again what you still need.";

}  // namespace

SharedSession::SharedSession(Validator validator, Runner runner, RunRequest start)
    : session_(std::move(validator), std::move(runner), std::move(start)) {}

RunResult SharedSession::run(const Json& call, std::string_view code, const std::stop_token& stop) {
  RunResult result = session_.run(code, {}, stop).result;
  const std::lock_guard lock(mutex_);
  if (std::exchange(is_untold_, false) && !result.state_lost) {
    result.state_lost = true;
    result.notices.emplace(result.notices.begin(), kUntoldLoss);
  }
  if (result.state_lost) {
    telling_call_.emplace(call);
  }
  return result;
}

void SharedSession::reset(const Json& call) {
  session_.reset();
  const std::lock_guard lock(mutex_);
  is_untold_ = false;
  telling_call_.emplace(call);
}

void SharedSession::answer_dropped(const Json& call) {
  const std::lock_guard lock(mutex_);
  is_untold_ = is_untold_ || (telling_call_ && *telling_call_ == call);
}

std::optional<std::string_view> SharedSession::untold_loss() const {
  const std::lock_guard lock(mutex_);
  return is_untold_ ? std::optional(kUntoldLoss) : std::nullopt;
}

}  // namespace snipgate::mcp
