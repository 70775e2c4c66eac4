// One JSON object a line. It never gets a token, a snippet, an input or a result.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <initializer_list>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>
#include <utility>

#include "worker/model/reply.h"

namespace snipgate::worker {

// A reader that falls behind loses lines, and never holds a request up.
class Log {
 public:
  explicit Log(int descriptor);

  using Field = std::pair<const char*, Json>;

  void write(std::string_view level, std::string_view event,
             std::initializer_list<Field> fields = {});
  std::uint64_t dropped_lines() const;

 private:
  void pass_on(const std::stop_token& stop);
  void send(std::string_view lines, const std::stop_token& stop) const;

  const int descriptor_;
  mutable std::mutex mutex_;
  std::condition_variable_any filled_;
  std::string pending_;
  std::uint64_t dropped_ = 0;
  std::jthread writer_;
};

}  // namespace snipgate::worker
