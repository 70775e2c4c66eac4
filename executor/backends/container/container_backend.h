// Runs each snippet or session in a container of its own, under Podman or Docker.
#pragma once

#include <memory>
#include <mutex>
#include <stop_token>
#include <tl/expected.hpp>

#include "executor/backend.h"
#include "executor/backends/container/image.h"

namespace snipgate::executor {

class Container;

class ContainerBackend : public Backend {
 public:
  explicit ContainerBackend(ContainerOptions options) : options_(std::move(options)) {}

  // Asks the engine and the image's interpreter, and keeps the answer until a container fails to
  // start.
  tl::expected<std::shared_ptr<const InspectedImage>, RunResult> examine(
      const std::stop_token& stop);
  RunResult run(const Job& job, const std::stop_token& stop) override;
  OpenedSession open_session(const Job& job, const std::stop_token& stop) override;

 private:
  // Removes a container that did not get as far as a snippet, and says why.
  RunResult give_up(Container& container, RunResult failed, const std::stop_token& stop);

  ContainerOptions options_;
  std::mutex mutex_;
  std::shared_ptr<const InspectedImage> image_;
};

}  // namespace snipgate::executor
