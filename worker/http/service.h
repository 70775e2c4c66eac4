// A whole worker, from its start to its drain. See docs/worker.md.
#pragma once

#include <memory>
#include <stop_token>
#include <string>
#include <tl/expected.hpp>

#include "worker/model/settings.h"

namespace snipgate::worker {

struct StartFault {
  std::string message;
  // Otherwise the settings are at fault.
  bool is_the_machines = false;
};

// When it goes, it ends its runs, answers what it has taken, and closes.
class Service {
 public:
  // Answers on its address from then on. The process must ignore SIGPIPE.
  static tl::expected<Service, StartFault> start(const Settings& settings, int log_descriptor);
  Service(Service&& other) noexcept;
  ~Service();

  const std::string& url() const;
  // Takes no more runs, and returns when those that it has are answered, its time for that is up,
  // or `hurry` is stopped.
  void drain(const std::stop_token& hurry);

 private:
  struct Running;
  explicit Service(std::unique_ptr<Running> running);

  std::unique_ptr<Running> running_;
};

}  // namespace snipgate::worker
