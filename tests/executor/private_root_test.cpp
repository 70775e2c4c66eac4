// The private root on kernels that lack something: Linux before 5.12, and gVisor.
#include <fmt/format.h>
#include <sched.h>
#include <sys/mount.h>
#include <unistd.h>

#include "executor/backends/process/namespaces.h"
#include "tests/executor/fixture.h"

namespace snipgate::executor {
namespace {

constexpr ProcessOptions kRootAlone{.guard = false, .landlock_abi = 0};

class PrivateRootAlone : public SandboxTest {
 protected:
  void SetUp() override {
    SandboxTest::SetUp();
    if (geteuid() != 0 || !host_has("private_root")) {
      SKIP_OUTSIDE_CI("this takes root and namespaces");
    }
  }
};

TEST_P(PrivateRootAlone, EveryMountIsReadOnlyWithoutMountSetattr) {
  in_own_process([&] {
    const Scratch scratch;
    const std::string inner = scratch.path("inner mount\\");
    std::filesystem::create_directory(inner);
    ASSERT_EQ(unshare(CLONE_NEWNS), 0);
    // A gVisor without mount namespaces refuses this, and has no propagation either.
    mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr);
    // A user namespace may not clear these flags.
    ASSERT_EQ(mount("tmpfs", inner.c_str(), "tmpfs", MS_NODEV | MS_NOEXEC | MS_NOATIME, ""), 0);
    scratch.write("inner mount\\/file", "intact");
    runtime_.support_paths.push_back(scratch.path());
    deny_system_call("mount_setattr", ENOSYS);
    // With a workspace, the filter leaves writing to the mounts.
    Job job = cell_job(fmt::format(R"(
import errno, os
top = "{}/"
inner = top + "inner mount\\/"
assert open(inner + "file").read() == "intact"
open("mine", "w").close()
for path in ("/new", top + "new", inner + "new", inner + "file"):
    try:
        open(path, "w")
    except OSError as problem:
        assert problem.errno == errno.EROFS
    else:
        raise KeyError
)",
                                   scratch.path()));
    job.is_cell = false;
    EXPECT_TRUE(ended(run(job, kRootAlone), RunStatus::kOk));
    EXPECT_EQ(read_file(scratch.write("inner mount\\/file", "the host's")), "the host's");
    umount2(inner.c_str(), MNT_DETACH);
  });
}

TEST_P(PrivateRootAlone, NothingRunsIfTheMountsCannotBeVerified) {
  in_own_process([&] {
    deny_system_call("mount_setattr", ENOSYS);
    deny_system_call(has_mount_namespaces() ? "statfs" : "rmdir", ENOSYS);
    EXPECT_TRUE(
        ended(run(plain_job(""), kRootAlone), RunStatus::kUnavailable, "missing-protection"));
  });
}

TEST_P(PrivateRootAlone, AWorkspaceThatIsOnlyReadCannotBeWritten) {
  Job job = cell_job(R"(
assert open("folder/given").read() == "intact"
for path in ("new", "folder/new", "folder/given"):
    try:
        open(path, "w")
    except OSError:
        continue
    raise KeyError
)");
  job.is_cell = job.guard.writes_files = false;
  const std::vector<SuppliedFile> files = {{"folder/given", "intact"}};
  job.files = files;
  EXPECT_TRUE(ended(run(job, kRootAlone), RunStatus::kOk));
}

TEST_P(PrivateRootAlone, TheWorkspaceKeepsItsCaps) {
  for (const auto& [source, type] :
       {std::pair{"for n in range(10**9): open(str(n), 'w').close()", "workspace-files"},
        {"for n in range(4): open(str(n), 'wb', 0).write(bytes(2**19))", "workspace-bytes"}}) {
    Job job = cell_job(source);
    job.is_cell = false;
    EXPECT_EQ(error_of(run(job, kRootAlone)).type, type);
  }
}

ON_EVERY_RUNTIME(PrivateRootAlone);

}  // namespace
}  // namespace snipgate::executor
