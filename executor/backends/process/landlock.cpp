#include "executor/backends/process/landlock.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "executor/backends/process/recent_linux.h"

namespace snipgate::executor {
namespace {

// Spelt out here because the kernel headers that we build with may be older than the kernel.
struct RulesetAttributes {
  std::uint64_t file_rights = 0;
  std::uint64_t network_rights = 0;
  std::uint64_t scopes = 0;
};

struct [[gnu::packed]] PathRule {
  std::uint64_t rights;
  std::int32_t descriptor;
};

constexpr unsigned kAskVersion = 1;
constexpr int kPathBeneath = 1;

constexpr std::uint64_t kExecute = 1U << 0U;
constexpr std::uint64_t kWriteFile = 1U << 1U;
constexpr std::uint64_t kReadFile = 1U << 2U;
constexpr std::uint64_t kReadFolder = 1U << 3U;
constexpr std::uint64_t kRemoveFolder = 1U << 4U;
constexpr std::uint64_t kRemoveFile = 1U << 5U;
constexpr std::uint64_t kMakeFolder = 1U << 7U;
constexpr std::uint64_t kMakeFile = 1U << 8U;
constexpr std::uint64_t kRefer = 1U << 13U;
constexpr std::uint64_t kTruncate = 1U << 14U;

RulesetAttributes everything_in(int abi) {
  constexpr std::uint64_t kFirstFileRights = (1U << 13U) - 1;
  constexpr std::uint64_t kDeviceIoctl = 1U << 15U;
  constexpr std::uint64_t kBindAndConnectTcp = 3;
  constexpr std::uint64_t kAbstractSocketsAndSignals = 3;
  const auto since = [abi](int version, std::uint64_t bits) { return abi >= version ? bits : 0; };
  return {kFirstFileRights | since(2, kRefer) | since(3, kTruncate) | since(5, kDeviceIoctl),
          since(4, kBindAndConnectTcp), since(6, kAbstractSocketsAndSignals)};
}

std::uint64_t rights_for(VisiblePath::Use use, mode_t mode) {
  if (use == VisiblePath::Use::kDevice) {
    return kReadFile | kWriteFile;
  }
  return kReadFile | (S_ISDIR(mode) ? kReadFolder : kExecute);
}

}  // namespace

int landlock_abi() {
  const long abi = syscall(SYS_landlock_create_ruleset, nullptr, 0, kAskVersion);
  return static_cast<int>(std::max(abi, 0L));
}

tl::expected<Descriptor, int> make_ruleset(int abi, const std::vector<VisiblePath>& paths) {
  const RulesetAttributes attributes = everything_in(abi);
  Descriptor ruleset(
      static_cast<int>(syscall(SYS_landlock_create_ruleset, &attributes, sizeof attributes, 0)));
  if (!ruleset) {
    return tl::unexpected(errno);
  }
  for (const VisiblePath& visible : paths) {
    if (visible.use == VisiblePath::Use::kRoute) {
      continue;
    }
    const Descriptor file(open(visible.path.c_str(), O_PATH | O_CLOEXEC));
    struct stat status {};
    if (!file || fstat(file.get(), &status) != 0) {
      // A path that does not exist is skipped.
      continue;
    }
    const PathRule rule{rights_for(visible.use, status.st_mode), file.get()};
    if (syscall(SYS_landlock_add_rule, ruleset.get(), kPathBeneath, &rule, 0) != 0) {
      return tl::unexpected(errno);
    }
  }
  return ruleset;
}

bool grant_current_folder(int ruleset, int abi, bool writable) {
  constexpr std::uint64_t kReading = kReadFile | kReadFolder;
  constexpr std::uint64_t kWriting =
      kWriteFile | kMakeFile | kMakeFolder | kRemoveFile | kRemoveFolder | kRefer | kTruncate;
  const Descriptor folder(open(".", O_PATH | O_CLOEXEC));
  const PathRule rule{(kReading | (writable ? kWriting : 0)) & everything_in(abi).file_rights,
                      folder.get()};
  return folder && syscall(SYS_landlock_add_rule, ruleset, kPathBeneath, &rule, 0) == 0;
}

bool enforce_ruleset(int ruleset) { return syscall(SYS_landlock_restrict_self, ruleset, 0) == 0; }

}  // namespace snipgate::executor
