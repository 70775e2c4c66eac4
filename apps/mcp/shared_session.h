// The one session of `mcp --session`. A cancelled call gets no answer, so this remembers a loss of
// state that the model has not heard of.
#pragma once

#include <mutex>
#include <optional>
#include <stop_token>
#include <string_view>

#include "apps/mcp/encoded_size.h"
#include "snipgate/session.h"

namespace snipgate::mcp {

// Safe to use from several threads. `call` is a request's id.
class SharedSession {
 public:
  SharedSession(Validator validator, Runner runner, RunRequest start);

  void warm_up(const std::stop_token& stop) { session_.warm_up(stop); }
  Report check(std::string_view code) const { return session_.check(code); }
  // The result also tells of a loss that no answer has told.
  RunResult run(const Json& call, std::string_view code, const std::stop_token& stop);
  void reset(const Json& call);

  // The model will not see this call's answer, even if that was sent.
  void answer_dropped(const Json& call);
  // The notice of a loss that no answer has told.
  std::optional<std::string_view> untold_loss() const;

 private:
  Session session_;
  mutable std::mutex mutex_;
  // The latest call whose answer says that the state is gone.
  std::optional<Json> telling_call_;
  bool is_untold_ = false;
};

}  // namespace snipgate::mcp
