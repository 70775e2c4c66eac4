#include "apps/cli/running/interrupt.h"

#include <pthread.h>

namespace snipgate::cli {
namespace {

// Wakes the watcher at the end. From outside, it is one more request to stop.
constexpr int kWakeSignal = SIGUSR1;

}  // namespace

Interruption::Interruption() {
  sigemptyset(&watched_);
  for (const int number : {SIGINT, SIGTERM, SIGHUP, kWakeSignal}) {
    // Under `nohup`, a hang-up is meant to be ignored.
    struct sigaction action {};
    if (number != SIGHUP || sigaction(number, nullptr, &action) != 0 ||
        action.sa_handler != SIG_IGN) {
      sigaddset(&watched_, number);
    }
  }
  pthread_sigmask(SIG_BLOCK, &watched_, &before_);
  watcher_ = std::thread([this] {
    for (int number = 0; sigwait(&watched_, &number) == 0 && !finished_;) {
      (source_.stop_requested() ? second_source_ : source_).request_stop();
    }
  });
}

Interruption::~Interruption() {
  finished_ = true;
  pthread_kill(watcher_.native_handle(), kWakeSignal);
  watcher_.join();
  pthread_sigmask(SIG_SETMASK, &before_, nullptr);
}

}  // namespace snipgate::cli
