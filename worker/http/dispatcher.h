// Dispatches requests: finds the route, checks the token, and reserves a slot and memory before the
// body is read. It is independent of the HTTP library.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "worker/http/forwarder.h"
#include "worker/http/routes.h"
#include "worker/http/thread_pool.h"

namespace snipgate::worker {

struct RequestHead {
  std::string_view method;
  std::string_view path;
  std::string_view authorization;
  // Unset for a chunked body.
  std::optional<std::uint64_t> body_bytes = 0;
  // Whether a proxy could disagree with us on the body's length or on the token.
  bool is_ambiguous = false;
  bool has_query = false;
  // From a worker that passes the request on.
  std::string_view for_worker;
  std::string_view job_id;
};

// One request and its response, from the head until the response has been sent.
struct Exchange {
  const Route* route = nullptr;
  Request request;
  // With a Content-Length, memory for the whole body is reserved at once.
  bool has_length = false;
  // Kept only with a shared store, to pass the request on with.
  std::string token;
  bool is_passed_on = false;
  // Set by a handler, when the request is another worker's.
  std::optional<Peer> owner;
  QuotaLease slot;
  QuotaLease response_memory;
  std::optional<Response> response;
  Clock::time_point began = Clock::now();
};

class Dispatcher {
 public:
  Dispatcher(const Settings& settings, RouteContext context, Log& log);
  Dispatcher(const Dispatcher&) = delete;
  Dispatcher& operator=(const Dispatcher&) = delete;
  ~Dispatcher() { close(); }

  // Each of these three may set the exchange's response, which ends the request.
  void begin(const RequestHead& head, Exchange& exchange);
  void add_body(std::string_view piece, Exchange& exchange) const;
  void handle_inline(Exchange& exchange);
  // `done` is called from any thread, once the exchange has its response.
  void handle_in_pool(const std::shared_ptr<Exchange>& exchange, const std::function<void()>& done);
  // Call this just before the response is sent.
  void log_and_count(const Exchange& exchange);

  // Finishes the requests that are in the pools, and rejects later ones.
  void close();
  std::uint64_t buffered_bytes() const;

 private:
  ApiResult<void> admit(const RequestHead& head, Exchange& exchange);
  ApiResult<void> reserve_body(std::uint64_t size, std::uint64_t more, Exchange& exchange) const;
  void call_handler(Exchange& exchange, const Respond& respond);
  void set_response(Response response, Exchange& exchange);
  void pass_on(const std::shared_ptr<Exchange>& exchange, const Respond& respond,
               const std::function<void()>& done);

  const Settings& settings_;
  const RouteContext context_;
  Log& log_;
  // Checks have their own slots, memory and threads, so that runs cannot crowd them out.
  Quota check_slots_;
  Quota run_slots_;
  Quota query_slots_;
  Quota check_body_memory_;
  Quota body_memory_;
  Quota check_response_memory_;
  Quota response_memory_;
  ThreadPool check_pool_;
  ThreadPool run_pool_;
  ThreadPool query_pool_;
  Forwarder forwarder_;
};

}  // namespace snipgate::worker
