// Ownership of file descriptors, and waiting on them.
#pragma once

#include <poll.h>

#include <chrono>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace snipgate {

class Descriptor {
 public:
  Descriptor() = default;
  // Takes the result of a system call; a negative one gives an empty descriptor.
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() { close(); }

  void close();
  int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_ = -1;
};

// Both ends close on exec.
struct Pipe {
  Descriptor reader;
  Descriptor writer;
};

std::optional<Pipe> open_pipe();
// A pipe made of sockets: writing can do without SIGPIPE, and shutdown reaches the reader even if
// another thread's fork holds a copy of the writer.
std::optional<Pipe> open_socket_pipe();

using Clock = std::chrono::steady_clock;

inline double milliseconds_since(Clock::time_point start) {
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

// Saturates, so that a huge limit does not wrap into the past.
Clock::time_point deadline_in(std::chrono::milliseconds span);

// False if the deadline came before any of the events.
bool await(std::span<pollfd> events, Clock::time_point deadline);

// Appends what one read gives. False at the end of the stream or on an error.
bool read_some(const Descriptor& source, std::string& buffer);

// False, with errno set, unless every byte was written.
bool write_all(const Descriptor& file, std::string_view bytes);

// strerror, for threaded programs.
std::string error_text(int code);

}  // namespace snipgate
