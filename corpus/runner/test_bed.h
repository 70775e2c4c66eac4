// One set of canaries, and the sandboxes in which jobs run beside them.
#pragma once

#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <tl/expected.hpp>

#include "api/run/backends.h"
#include "base/temporary_folder.h"
#include "corpus/format/case.h"
#include "corpus/format/placeholders.h"
#include "corpus/runner/canaries.h"
#include "executor/backends/process/process_backend.h"

namespace snipgate::corpus {

// For one thread at a time. Its sandboxes stay warm from job to job.
class TestBed {
 public:
  // `select_backend` gives the kernel layer. Without it, that is the process backend on `runtime`.
  static tl::expected<std::unique_ptr<TestBed>, std::string> make(
      const executor::Runtime& runtime, BackendSelector select_backend = {});

  const Placeholders& placeholders() const { return placeholders_; }
  const executor::Runtime& runtime() const { return runtime_; }

  // Without the kernel layer. The outer sandbox still keeps the case from the machine.
  executor::Backend& outer_backend() { return *outer_backend_; }
  // With the kernel layer, limited to the kernel features that the case names. It lasts until the
  // next call.
  tl::expected<executor::Backend*, RunResult> confined_backend(const Case& it,
                                                               const std::string& profile,
                                                               const std::stop_token& stop);

  // False leaves errno set.
  bool plant();
  TouchedCanaries touched();

 private:
  TestBed() = default;

  // The path goes unquoted into string literals and shell commands, so it must be plain.
  static std::filesystem::path plain_temporary_parent();

  TemporaryFolder folder_{"snipgate-canary-", plain_temporary_parent()};
  executor::Runtime runtime_;
  BackendSelector select_backend_;
  Placeholders placeholders_;
  // The outer sandbox has canaries of its own, at the same path and port. Those on the host are
  // watched too, because the broker and the cleanup of a workspace run outside it.
  std::unique_ptr<Canaries> on_host_;
  std::unique_ptr<Canaries> in_outer_sandbox_;
  std::unique_ptr<executor::OuterSandbox> outer_sandbox_;
  std::unique_ptr<executor::ProcessBackend> outer_backend_;
  std::shared_ptr<executor::Backend> selected_;
  executor::ProcessOptions confined_options_;
  std::unique_ptr<executor::ProcessBackend> confined_;
};

}  // namespace snipgate::corpus
