// `snipgate serve`: runs a worker until a signal asks it to stop.
#include <malloc.h>
#include <unistd.h>

#include <csignal>
#include <latch>

#include "apps/cli/console.h"
#include "apps/cli/running/interrupt.h"
#include "worker/http/service.h"

namespace snipgate::cli {

Exit serve_command(const Arguments& arguments) {
  const auto settings = worker::load_settings(arguments.settings);
  if (!settings) {
    return print_error(settings.error());
  }
  // By default glibc raises its mmap threshold after one large body, and then never returns such
  // blocks to the system.
  mallopt(M_MMAP_THRESHOLD, 1 << 20);
  mallopt(M_TRIM_THRESHOLD, 8 << 20);
  std::signal(SIGPIPE, SIG_IGN);
  // Past a limit on file sizes, a write then fails as on a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  const Interruption interruption;
  auto service = worker::Service::start(*settings, STDERR_FILENO);
  if (!service) {
    return print_error(service.error().message,
                       service.error().is_system_error ? Exit::kInternalError : Exit::kBadInput);
  }
  std::latch asked_to_end(1);
  const std::stop_callback on_signal(interruption.token(), [&] { asked_to_end.count_down(); });
  asked_to_end.wait();
  service->drain(interruption.second_token());
  return Exit::kOk;
}

}  // namespace snipgate::cli
