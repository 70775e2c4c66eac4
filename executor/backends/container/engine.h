// The command-line client of Podman or Docker.
#pragma once

#include <optional>
#include <stop_token>
#include <string>
#include <tl/expected.hpp>
#include <vector>

#include "base/descriptor.h"
#include "base/subprocess.h"
#include "executor/backend.h"

namespace snipgate::executor {

struct Engine {
  std::string program;
  // What the program says that it is, whatever its name.
  bool is_podman = false;
  // "podman version 4.3.1"
  std::string version;
};

// One call of the client. It has a session of its own and outlives a crash of ours, because it is
// then the one to remove the container.
class EngineCall {
 public:
  // Without `input` it reads nothing. The error is an errno.
  static tl::expected<EngineCall, int> start(const std::string& program,
                                             std::vector<std::string> arguments,
                                             const Descriptor& input, const Descriptor& output);

  // Unset while it runs.
  std::optional<ExitStatus> exit_status() const { return process_.exit_status(); }
  // The line of its standard error that says most, or "".
  std::string last_error() const;

 private:
  EngineCall(ProcessGroup process, Descriptor errors)
      : process_(std::move(process)), errors_(std::move(errors)) {}

  ProcessGroup process_;
  Descriptor errors_;
};

// Runs the client to its end. Gives the last line that it printed, or else its error output.
tl::expected<std::string, std::string> run_engine(const std::string& program,
                                                  std::vector<std::string> arguments,
                                                  const std::stop_token& stop);

// Takes `requested` (a path, or a name to look up in PATH), else `podman`, else `docker`. One that
// is found and does not work is a failure, never a reason to take another.
tl::expected<Engine, RunResult> find_engine(const std::optional<std::string>& requested,
                                            const std::stop_token& stop);

}  // namespace snipgate::executor
