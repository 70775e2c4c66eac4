#include "executor/backends/process/privileges.h"

#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>

namespace snipgate::executor {
namespace {

bool lower_limit(int resource, rlim_t value) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0) {
    return false;
  }
  limit.rlim_cur = limit.rlim_max = std::min(value, limit.rlim_max);
  return setrlimit(resource, &limit) == 0;
}

}  // namespace

bool forbid_new_privileges() { return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0; }

bool drop_capabilities() {
  // Ends at the last capability, or at once for a user who may not change the bounding set and has
  // nothing to gain from it.
  for (unsigned long capability = 0; prctl(PR_CAPBSET_DROP, capability, 0, 0, 0) == 0;) {
    ++capability;
  }
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> none{};
  return syscall(SYS_capset, &header, none.data()) == 0;
}

bool lower_shared_limits(std::uint64_t file_bytes) {
  constexpr rlim_t kOpenFiles = 256;
  return lower_limit(RLIMIT_CORE, 0) && lower_limit(RLIMIT_FSIZE, file_bytes) &&
         lower_limit(RLIMIT_MEMLOCK, 0) && lower_limit(RLIMIT_NOFILE, kOpenFiles);
}

}  // namespace snipgate::executor
