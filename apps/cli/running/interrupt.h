// Turns Ctrl-C and other requests to end into a cancellation, so that a run can clean up.
#pragma once

#include <atomic>
#include <csignal>
#include <stop_token>
#include <thread>

namespace snipgate::cli {

class Interruption {
 public:
  Interruption();
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;
  ~Interruption();

  std::stop_token token() const { return source_.get_token(); }
  // Stopped by a second request.
  std::stop_token second_token() const { return second_source_.get_token(); }

 private:
  sigset_t watched_{};
  sigset_t before_{};
  std::stop_source source_;
  std::stop_source second_source_;
  std::atomic<bool> finished_ = false;
  std::thread watcher_;
};

}  // namespace snipgate::cli
