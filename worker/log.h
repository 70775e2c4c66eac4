// The worker's log: one JSON object a line. It never gets a token, a snippet, an input or a result.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>

#include "worker/response.h"

namespace snipgate::worker {

// A thread writes the lines, so a slow reader loses lines and never blocks a request.
class Log {
 public:
  explicit Log(int descriptor);

  void write(std::string_view level, std::string_view event, const Json& fields = Json::object());
  std::uint64_t dropped_lines() const;

 private:
  void write_pending(const std::stop_token& stop);
  void send(std::string_view lines, const std::stop_token& stop) const;

  const int descriptor_;
  mutable std::mutex mutex_;
  std::condition_variable_any has_lines_;
  std::string pending_;
  std::uint64_t dropped_ = 0;
  std::jthread writer_;
};

}  // namespace snipgate::worker
