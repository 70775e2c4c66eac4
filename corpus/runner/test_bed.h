// One set of canaries, and the sandboxes in which jobs run beside them.
#pragma once

#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <tl/expected.hpp>

#include "api/run/backends.h"
#include "corpus/format/case.h"
#include "corpus/format/placeholders.h"
#include "corpus/runner/canaries.h"
#include "executor/backends/process/process_backend.h"

namespace snipgate::corpus {

// For one thread at a time. Its sandboxes stay warm from job to job.
class Rig {
 public:
  // `placer` gives the kernel layer. Without one, that is the process backend on `runtime`.
  static tl::expected<std::unique_ptr<Rig>, std::string> make(const executor::Runtime& runtime,
                                                              Placer placer = {});
  Rig(const Rig&) = delete;
  Rig& operator=(const Rig&) = delete;
  ~Rig();

  const Placeholders& placeholders() const { return placeholders_; }
  const executor::Runtime& runtime() const { return runtime_; }

  // In the enclosure, without the kernel layer.
  RunResult run_enclosed(const executor::Job& job, const std::stop_token& stop);
  // With the kernel layer, on a host such as the case asks for.
  RunResult run_confined(const executor::Job& job, const Case& it, const std::string& profile,
                         const std::stop_token& stop);

  // False leaves errno set.
  bool plant();
  Touches touches();

 private:
  Rig() = default;

  executor::Runtime runtime_;
  Placer placer_;
  Placeholders placeholders_;
  // The enclosure has its own under the same path and port. The host's are watched even so: the
  // broker and the workspace's cleaner work outside it.
  std::unique_ptr<Canaries> on_host_;
  std::unique_ptr<Canaries> in_enclosure_;
  std::unique_ptr<executor::Enclosure> enclosure_;
  std::unique_ptr<executor::ProcessBackend> enclosed_;
  executor::ProcessOptions confined_options_;
  std::unique_ptr<executor::ProcessBackend> confined_;
};

}  // namespace snipgate::corpus
