// Starts, runs and stops a worker. See docs/reference/worker.md.
#pragma once

#include <memory>
#include <stop_token>
#include <string>
#include <tl/expected.hpp>

#include "worker/config/settings.h"

namespace snipgate::worker {

struct StartError {
  std::string message;
  // True if the machine lacks something, false if the settings are wrong.
  bool is_system_error = false;
};

// The destructor cancels the runs, responds to the open requests, and closes the socket.
class Service {
 public:
  // Serves requests until it is destroyed. The process must ignore SIGPIPE.
  static tl::expected<Service, StartError> start(const Settings& settings, int log_descriptor);
  Service(Service&& other) noexcept;
  ~Service();

  const std::string& url() const;
  // Rejects new runs, and waits until the open ones have ended, `drain_seconds` have passed, or
  // `hurry` is stopped.
  void drain(const std::stop_token& hurry);

 private:
  struct Running;
  explicit Service(std::unique_ptr<Running> running);

  std::unique_ptr<Running> running_;
};

}  // namespace snipgate::worker
