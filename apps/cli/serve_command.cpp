#include <malloc.h>
#include <unistd.h>

#include <csignal>
#include <latch>

#include "apps/cli/console.h"
#include "apps/cli/interrupt.h"
#include "worker/http/service.h"

namespace snipgate::cli {

Exit serve_command(const Arguments& arguments) {
  const auto settings = worker::load_settings(arguments.settings);
  if (!settings) {
    return complain(settings.error());
  }
  // Left to itself, glibc raises the first after one large body, and then keeps such blocks for
  // good.
  mallopt(M_MMAP_THRESHOLD, 1 << 20);
  mallopt(M_TRIM_THRESHOLD, 8 << 20);
  std::signal(SIGPIPE, SIG_IGN);
  // Past a limit on file sizes, a write then fails as on a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  const Interruption interruption;
  auto service = worker::Service::start(*settings, STDERR_FILENO);
  if (!service) {
    return complain(service.error().message,
                    service.error().is_the_machines ? Exit::kFault : Exit::kBadInput);
  }
  std::latch asked_to_end(1);
  const std::stop_callback on_signal(interruption.token(), [&] { asked_to_end.count_down(); });
  asked_to_end.wait();
  service->drain(interruption.second_token());
  return Exit::kOk;
}

}  // namespace snipgate::cli
