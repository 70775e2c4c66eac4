// The sandbox around a corpus case that runs with the kernel layer off. It keeps the namespaces and
// the private root, so the machine stays out of reach, but inside it a snippet can do whatever
// plain Python can. No mount leads to the host's disk.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/descriptor.h"
#include "executor/backends/process/namespaces.h"

namespace snipgate::executor {

// A folder, and a TCP and a UDP socket on one port of the loopback interface.
struct Fixtures {
  Descriptor folder;
  Descriptor stream;
  Descriptor datagrams;
  // The user that has to own what is in the folder, if that is not the host's.
  std::optional<uid_t> owner;
};

// Binds the two sockets, and has the first listen. Async-signal-safe; false leaves errno set.
bool open_listeners(Fixtures& fixtures, std::uint16_t port);

struct OuterSandboxPlan {
  // Absolute and without links. An empty tmpfs is mounted there.
  std::string folder;
  std::uint16_t port = 0;
  // Leaked into the sandbox on purpose, as canaries: a variable (NAME=value) and a descriptor.
  std::string variable;
  int descriptor = -1;
  // Gets the fixtures of each sandbox that is launched. False fails the launch.
  std::function<bool(Fixtures)> adopt;
};

// Serves one sandbox at a time.
class OuterSandbox {
 public:
  static constexpr std::uint64_t kLongestFile = std::uint64_t{64} << 20U;

  explicit OuterSandbox(OuterSandboxPlan plan) : plan_(std::move(plan)) {}

  // Best first.
  static std::vector<NamespaceMode> modes();
  // The kernel counts no processes of root's, so a sandbox that stays root may make none.
  static bool bounds_processes(NamespaceMode mode);

  std::vector<std::string> mount_points() const;
  const std::string& variable() const { return plan_.variable; }
  int descriptor() const { return plan_.descriptor; }

  // Called at the same three points of a launch as those of Workspace.
  bool plan(NamespaceMode mode);
  bool enter() const;
  bool adopt();

 private:
  OuterSandboxPlan plan_;
  std::optional<uid_t> owner_;
  std::optional<Pipe> fd_socket_;
};

}  // namespace snipgate::executor
