// Takes requests in: finds the route, checks the token, and sees that each has room before its body
// is read. It knows nothing of the HTTP library.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "worker/http/routes.h"
#include "worker/http/thread_pool.h"

namespace snipgate::worker {

struct Head {
  std::string_view method;
  std::string_view path;
  std::string_view authorization;
  // Unset if it comes in chunks.
  std::optional<std::uint64_t> body_bytes = 0;
  // Whether two readers could disagree on where it ends, or on who sent it.
  bool is_ambiguous = false;
  bool has_query = false;
};

// One request, from its head until its answer has been sent.
struct Call {
  const Route* route = nullptr;
  Request request;
  // Whether room was made for the whole body at once.
  bool is_sized = false;
  Share place;
  Share answer_memory;
  std::optional<Reply> reply;
  Clock::time_point began = Clock::now();
};

class FrontDesk {
 public:
  FrontDesk(const Settings& settings, Parts parts, Log& log);

  // Each of these three may leave a reply in the call, which is then the answer.
  void begin(const Head& head, Call& call);
  void take(std::string_view piece, Call& call) const;
  void answer_if_trivial(Call& call);
  // `done` is called from any thread, once the call has its reply.
  void answer_later(const std::shared_ptr<Call>& call, const std::function<void()>& done);
  // The last step before a reply is sent.
  void account_for(const Call& call);

  // Answers all that it has taken, and refuses the rest.
  void close();
  std::uint64_t buffered_bytes() const;
  bool checks_are_backed_up() const { return checks_.is_backed_up(); }

 private:
  Granted<void> admit(const Head& head, Call& call);
  Granted<void> make_room(std::uint64_t size, std::uint64_t more, Call& call) const;
  void serve(Call& call, const Respond& respond);
  void deliver(Reply reply, Call& call);

  const Settings& settings_;
  const Parts parts_;
  Log& log_;
  // Checks have their own of each, so that runs cannot crowd them out.
  Shares check_places_;
  Shares order_places_;
  Shares enquiry_places_;
  Shares check_memory_;
  Shares order_memory_;
  Shares check_answer_memory_;
  Shares answer_memory_;
  Lane checks_;
  Lane orders_;
  Lane enquiries_;
};

}  // namespace snipgate::worker
