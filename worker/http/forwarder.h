// Passes a request on to the worker that has its session or its job, with the caller's own token.
#pragma once

#include <atomic>
#include <functional>
#include <list>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <thread>

#include "worker/config/settings.h"
#include "worker/log.h"
#include "worker/response.h"
#include "worker/store/lease.h"

namespace snipgate::worker {

// A request that is passed on has the id of the worker that is meant in this header.
inline constexpr const char* kWorkerHeader = "Snipgate-Worker";
// The status of `worker-unreachable`.
inline constexpr int kBadGateway = 502;

struct ForwardedRequest {
  std::string_view method;
  std::string path;
  std::string token;
  // For a run that has none of its own.
  std::string job_id;
  // It must last until the request is done.
  std::string_view body;
};

// Each request has a thread while it waits. The dispatcher's slots bound their number.
class Forwarder {
 public:
  // It gets nothing if the worker is gone, so that the request is now this one's to handle.
  using Done = std::function<void(std::optional<Response>)>;

  Forwarder(const Settings& settings, Lease& lease, Log& log)
      : settings_(settings), lease_(lease), log_(log) {}

  // `done` is called once, from any thread.
  void pass_on(Peer owner, ForwardedRequest request, const Done& done);
  // Gives up on the requests that still wait. None may be passed on after this.
  void close();

 private:
  struct Thread {
    std::atomic<bool> has_ended = false;
    std::jthread thread;
  };

  std::optional<Response> send(const Peer& owner, const ForwardedRequest& request,
                               const std::stop_token& closing);

  const Settings& settings_;
  Lease& lease_;
  Log& log_;
  std::mutex mutex_;
  std::list<Thread> threads_;
};

}  // namespace snipgate::worker
