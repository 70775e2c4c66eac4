// Finding an image, and the Python in it.
#pragma once

#include <optional>
#include <stop_token>
#include <string>
#include <tl/expected.hpp>

#include "executor/backend.h"
#include "executor/backends/container/engine.h"
#include "executor/runtime/runtime.h"

namespace snipgate::executor {

struct ContainerOptions {
  // Left unset: `podman`, or else `docker`.
  std::optional<std::string> engine;
  // It must be on the machine already.
  std::string image;
  // In the image: a path, or a name in its PATH.
  std::string python = "python3";
};

struct InspectedImage {
  Engine engine;
  // Runs use the id and not the tag, which may move to an image that was not inspected.
  std::string id;
  Runtime runtime;
};

// Starts one container, with the same engine options as for a snippet.
tl::expected<InspectedImage, RunResult> inspect_image(const ContainerOptions& options,
                                                      const std::stop_token& stop);

}  // namespace snipgate::executor
