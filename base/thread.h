// Starts a thread of the library's own.
#pragma once

#include <csignal>
#include <memory>
#include <thread>
#include <utility>

namespace snipgate {

// It takes none of the host's signals. Throws std::system_error, as std::jthread does.
template <typename Work>
std::jthread thread_without_signals(Work work) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const auto restore = [](const sigset_t* mask) { pthread_sigmask(SIG_SETMASK, mask, nullptr); };
  const std::unique_ptr<sigset_t, decltype(restore)> restoring(&before, restore);
  return std::jthread(std::move(work));
}

}  // namespace snipgate
