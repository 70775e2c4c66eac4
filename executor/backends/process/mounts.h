// Lists mounts, and makes them read-only. All of it is async-signal-safe.
#pragma once

#include <array>
#include <climits>
#include <cstddef>

#include "base/descriptor.h"

namespace snipgate::executor {

// The mount points beneath a process's root, each after those that hold it.
class MountList {
 public:
  // `process` is its folder in /proc.
  explicit MountList(const Descriptor& process);

  // Null at the end, or after an error.
  const char* next();
  bool is_complete() const { return is_complete_; }

 private:
  // Negative at the end.
  int next_byte();

  Descriptor file_;
  std::array<char, PIPE_BUF> unread_{};
  std::size_t size_ = 0;
  std::size_t position_ = 0;
  std::array<char, PATH_MAX> path_{};
  bool is_complete_ = false;
};

// Makes the root and every mount beneath it read-only, without setuid. `process` is the caller's
// folder in /proc, which need not be beneath the root. False leaves errno set.
bool make_root_read_only(const Descriptor& process);

}  // namespace snipgate::executor
