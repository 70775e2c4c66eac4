#include "executor/backends/process/parent.h"

#include <fmt/format.h>

#include <optional>

namespace snipgate::executor {

std::string parent_key(const Job& job) {
  const auto [bytes, files, writable] = workspace_rules(job);
  return fmt::format("{} {} {} {} {} {} {}", bytes, files, writable, job.figures, job.limits.cores,
                     job.limits.threads > 1, encode_fields(job.preload));
}

NewParent launch_parent(const Runtime& runtime, const ProcessOptions& options, const Job& like,
                        ParentRole role) {
  LauncherThread launcher;
  std::optional<tl::expected<Sandbox, LaunchError>> sandbox;
  const auto start = [&] { sandbox.emplace(start_sandbox(runtime, options, like, role)); };
  if (role == ParentRole::kOneRun) {
    start();
  } else if (const auto ran = launcher.run(start); !ran) {
    return tl::unexpected(launch_failed({LaunchStep::kProcess, ran.error()}));
  }
  if (!*sandbox) {
    return tl::unexpected(launch_failed(sandbox->error()));
  }
  auto parent = std::make_unique<Parent>(std::move(**sandbox));
  parent->launcher = std::move(launcher);
  return parent;
}

}  // namespace snipgate::executor
