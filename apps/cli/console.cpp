#include "apps/cli/console.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <string>
#include <system_error>

#include "api/render/gate.h"
#include "base/environment.h"

namespace snipgate::cli {

bool takes_escapes(int descriptor) {
  return isatty(descriptor) == 1 && environment_variable("TERM") != "dumb";
}

std::optional<std::size_t> terminal_width(int descriptor) {
  winsize size{};
  if (ioctl(descriptor, TIOCGWINSZ, &size) != 0 || size.ws_col == 0) {
    return std::nullopt;
  }
  return size.ws_col;
}

RenderOptions render_options(Format format) {
  RenderOptions options{.format = format};
  options.colour = takes_escapes(STDOUT_FILENO) && !environment_variable("NO_COLOR");
  options.width = terminal_width(STDOUT_FILENO).value_or(options.width);
  return options;
}

Exit print(std::string_view text, Exit status) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    return print_error("cannot write the output: " + std::generic_category().message(errno),
                       Exit::kInternalError);
  }
  return status;
}

Exit print_error(std::string_view message, Exit status) {
  // A CI system reads this stream for commands too.
  std::fprintf(stderr, "snipgate: %s\n", without_log_commands(printable(message)).c_str());
  return status;
}

}  // namespace snipgate::cli
