// Selects the backend for a run. To add one, see docs/reference/backends.md#adding-a-backend.
#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <tl/expected.hpp>

#include "executor/backend.h"
#include "executor/runtime/runtime.h"
#include "snipgate/runner.h"

namespace snipgate {

struct SelectedBackend {
  std::shared_ptr<executor::Backend> backend;
  // Its version decides which syntax may be sent. Null if the backend sees to that itself.
  std::shared_ptr<const executor::Runtime> runtime;
  // In the place of a runtime. Takes a policy's digest.
  std::function<std::optional<Libraries>(const std::string&, const std::stop_token&)>
      ask_for_libraries = [](auto&&...) { return std::nullopt; };
};

// Takes the built-in profile that the policy goes back to. Safe to call from several threads.
using BackendSelector = std::function<tl::expected<SelectedBackend, RunResult>(
    const std::string& profile, const std::stop_token&)>;

// Only ever gives the backend that the options name.
BackendSelector backend_selector(const RunnerOptions& options);

}  // namespace snipgate
