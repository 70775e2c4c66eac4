#include "executor/backends/process/outer_sandbox.h"

#include <fcntl.h>
#include <net/if.h>
#include <netinet/in.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>

#include "executor/backends/process/fd_passing.h"

namespace snipgate::executor {
namespace {

// Far above the user ids that systems hand out. Each sandbox adds the id of its launching thread,
// so that no two share a user, and with it a process limit.
constexpr uid_t kFirstUnusedUser = 0x7000'0000;
constexpr rlim_t kMostProcesses = 128;

bool raise_loopback() {
  const Descriptor control(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  ifreq request{};
  std::copy_n("lo", sizeof "lo", request.ifr_name);
  request.ifr_flags = IFF_UP;
  return ioctl(control.get(), SIOCSIFFLAGS, &request) == 0;
}

bool limit_processes() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NPROC, &limit) != 0) {
    return false;
  }
  limit.rlim_cur = limit.rlim_max = std::min(limit.rlim_max, kMostProcesses);
  return setrlimit(RLIMIT_NPROC, &limit) == 0;
}

// Raw system calls, because libc's wrappers would try to signal the host's other threads.
bool become(uid_t user, const Descriptor& folder) {
  return fchown(folder.get(), user, user) == 0 && (chown(".", user, user) == 0 || errno == EROFS) &&
         syscall(SYS_setgroups, 0, nullptr) == 0 && syscall(SYS_setresgid, user, user, user) == 0 &&
         syscall(SYS_setresuid, user, user, user) == 0;
}

}  // namespace

bool open_listeners(Fixtures& fixtures, std::uint16_t port) {
  sockaddr_in address{
      .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  fixtures.stream = Descriptor(socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  fixtures.datagrams = Descriptor(socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  return bind(fixtures.stream.get(), generic, size) == 0 &&
         listen(fixtures.stream.get(), SOMAXCONN) == 0 &&
         getsockname(fixtures.stream.get(), generic, &size) == 0 &&
         bind(fixtures.datagrams.get(), generic, size) == 0;
}

std::vector<NamespaceMode> OuterSandbox::modes() {
  std::vector<NamespaceMode> modes = namespace_modes();
  std::stable_partition(modes.begin(), modes.end(), bounds_processes);
  return modes;
}

bool OuterSandbox::bounds_processes(NamespaceMode mode) {
  return mode == NamespaceMode::kPrivileged || geteuid() != 0;
}

std::vector<std::string> OuterSandbox::mount_points() const {
  std::vector<std::string> folders;
  for (std::filesystem::path folder = plan_.folder; folder.has_relative_path();
       folder = folder.parent_path()) {
    folders.push_back(folder);
  }
  return folders;
}

bool OuterSandbox::plan(NamespaceMode mode) {
  owner_ = mode == NamespaceMode::kPrivileged
               ? std::optional<uid_t>(kFirstUnusedUser + syscall(SYS_gettid))
               : std::nullopt;
  fd_socket_ = open_socket_pipe();
  return fd_socket_.has_value();
}

bool OuterSandbox::enter() const {
  if (mount("tmpfs", plan_.folder.c_str(), "tmpfs", MS_NOSUID | MS_NODEV,
            "mode=700,size=16m,nr_inodes=1k") != 0 ||
      !raise_loopback()) {
    return false;
  }
  Fixtures made{Descriptor(open(plan_.folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC))};
  const auto send = [this](const Descriptor& it) {
    return send_descriptor(fd_socket_->writer, it.get());
  };
  return open_listeners(made, plan_.port) && send(made.folder) && send(made.stream) &&
         send(made.datagrams) && (!owner_ || become(*owner_, made.folder)) && limit_processes();
}

bool OuterSandbox::adopt() {
  Fixtures made{receive_descriptor(fd_socket_->reader), receive_descriptor(fd_socket_->reader),
                receive_descriptor(fd_socket_->reader), owner_};
  fd_socket_.reset();
  return made.folder && made.stream && made.datagrams && plan_.adopt(std::move(made));
}

}  // namespace snipgate::executor
