// Hosts that lack a protection: the report says so, and nothing runs without a required one.
#include "executor/backends/process/machine_probe.h"

#include "tests/executor/fixture.h"

namespace snipgate::executor {
namespace {

using Hosts = SandboxTest;

// The required features that are missing. Each missing feature must come with advice.
std::vector<std::string> blockers() {
  std::vector<std::string> names;
  for (const HostCheck& feature : probe_machine()) {
    EXPECT_EQ(feature.advice.empty(), feature.available) << feature.name;
    if (feature.required && !feature.available) {
      names.push_back(feature.name);
    }
  }
  return names;
}

TEST_P(Hosts, ThisOneHasAllThatIsRequired) {
  EXPECT_THAT(blockers(), testing::IsEmpty());
  EXPECT_TRUE(ended(run(plain_job("")), RunStatus::kOk));
}

TEST_P(Hosts, NothingRunsWithoutARequiredProtection) {
  for (const auto& missing : {std::pair{"seccomp", "seccomp"},
                              {"prctl", "no_new_privs"},
                              {"prlimit64", "rlimits"},
                              {"capset", "no_capabilities"}}) {
    in_own_process([&] {
      deny_system_call(missing.first, ENOSYS);
      EXPECT_THAT(blockers(), testing::Contains(missing.second));
      const RunResult result = run(plain_job(""));
      EXPECT_TRUE(ended(result, RunStatus::kUnavailable, "missing-protection")) << missing.first;
      EXPECT_THAT(result.protections, testing::IsEmpty());
    });
  }
}

TEST_P(Hosts, OneOfLandlockAndAPrivateRootIsRequired) {
  EXPECT_TRUE(ended(run(plain_job(""), {.namespaces = false, .landlock_abi = 0}),
                    RunStatus::kUnavailable, "missing-protection"));
  if (!host_has("landlock") || !host_has("private_root")) {
    SKIP_OUTSIDE_CI("this host lacks landlock or namespaces");
  }
  // Denying mount is how AppArmor leaves a user namespace that can be made but not used.
  const std::array<const char*, 2> calls = {"landlock_create_ruleset", "mount"};
  for (const std::size_t first : {0, 1}) {
    in_own_process([&] {
      deny_system_call(calls.at(first), EPERM);
      EXPECT_THAT(blockers(), testing::IsEmpty());
      EXPECT_TRUE(ended(run(plain_job("")), RunStatus::kOk));
      deny_system_call(calls.at(1 - first), EPERM);
      EXPECT_THAT(blockers(), testing::ElementsAre("landlock", "private_root"));
      EXPECT_TRUE(ended(run(plain_job("")), RunStatus::kUnavailable, "missing-protection"));
    });
  }
}

ON_EVERY_RUNTIME(Hosts);

}  // namespace
}  // namespace snipgate::executor
