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

struct ExaminedImage {
  Engine engine;
  // Runs use this, so a tag that moves cannot part an image from what is known of it.
  std::string id;
  Runtime runtime;
};

// Takes one container, as confined by the engine as a snippet's.
tl::expected<ExaminedImage, RunResult> examine_image(const ContainerOptions& options,
                                                     const std::stop_token& stop);

}  // namespace snipgate::executor
