#include "api/run/backends.h"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <fstream>
#include <map>

#include "analyzer/policy/policy_loader.h"
#include "executor/backends/container/container_backend.h"
#include "executor/backends/process/process_backend.h"
#include "executor/backends/remote/remote_backend.h"
#include "executor/errors.h"

namespace snipgate {
namespace {

constexpr const char* kDefaultImage = "localhost/snipgate";

using Placed = tl::expected<Placement, RunResult>;

Placer nowhere(RunResult result) {
  return [result = std::move(result)](auto&&...) -> Placed { return tl::unexpected(result); };
}

Placer nowhere(std::string type, std::string message, std::string hint) {
  return nowhere(
      {.error = RunError{
           .type = std::move(type), .message = std::move(message), .hint = std::move(hint)}});
}

Placer in_processes(const RunnerOptions& options) {
  const auto runtime = executor::find_runtime(options.python);
  if (!runtime) {
    return nowhere("no-interpreter", runtime.error().message, runtime.error().hint);
  }
  const Placement placement{std::make_shared<executor::ProcessBackend>(
                                *runtime, executor::ProcessOptions{}, options.pool_size),
                            std::make_shared<const executor::Runtime>(*runtime)};
  return [placement](auto&&...) -> Placed { return placement; };
}

std::optional<std::string> from_environment(std::string name) {
  std::transform(name.begin(), name.end(), name.begin(),
                 [](unsigned char c) { return std::toupper(c); });
  const char* value = std::getenv(name.c_str());
  return value != nullptr && *value != '\0' ? std::optional<std::string>(value) : std::nullopt;
}

std::string image_for(const std::string& profile, const RunnerOptions& options) {
  if (const auto named = options.images.find(profile); named != options.images.end()) {
    return named->second;
  }
  return options.image.value_or(
      from_environment("SNIPGATE_IMAGE_" + profile)
          .value_or(from_environment("SNIPGATE_IMAGE").value_or(kDefaultImage)));
}

Placer in_containers(const RunnerOptions& options) {
  std::vector<std::string_view> profiles = profile_names();
  for (const auto& [profile, image] : options.images) {
    if (std::find(profiles.begin(), profiles.end(), profile) == profiles.end()) {
      return nowhere("no-image", "An image is named for `" + profile + "`, which is no profile.",
                     "A policy file runs in the image of the built-in profile that it extends.");
    }
  }
  // For a policy that extends no profile.
  profiles.emplace_back();
  std::map<std::string, std::shared_ptr<executor::ContainerBackend>> by_image;
  std::map<std::string, std::shared_ptr<executor::ContainerBackend>> by_profile;
  for (const std::string_view name : profiles) {
    const std::string image = image_for(std::string(name), options);
    auto& backend = by_image[image];
    if (!backend) {
      backend = std::make_shared<executor::ContainerBackend>(executor::ContainerOptions{
          options.engine ? options.engine : from_environment("SNIPGATE_ENGINE"), image,
          options.python.value_or("python3")});
    }
    by_profile.emplace(name, backend);
  }
  return [by_profile](const std::string& profile, const std::stop_token& stop) {
    const auto& backend = by_profile.at(profile);
    return backend->examine(stop).map([&](const auto& image) {
      return Placement{backend, {image, &image->runtime}};
    });
  };
}

Placer on_a_worker(const WorkerOptions& options) {
  const auto setting = [](const std::optional<std::string>& given, const char* variable) {
    return given.value_or(from_environment(variable).value_or(""));
  };
  executor::WorkerAddress address{
      setting(options.url, "SNIPGATE_WORKER"), setting(options.token, "SNIPGATE_TOKEN"),
      setting(options.ca_file, "SNIPGATE_WORKER_CA_FILE"),
      options.plain_http || from_environment("SNIPGATE_PLAIN_HTTP") == "1"};
  if (const auto path = from_environment("SNIPGATE_TOKEN_FILE");
      path && address.token.empty() && !(std::ifstream(*path) >> address.token)) {
    return nowhere(executor::failure(executor::ErrorCode::kNoWorker,
                                     "SNIPGATE_TOKEN_FILE is empty or cannot be read"));
  }
  const Placement placement{
      std::make_shared<executor::RemoteBackend>(std::move(address), options.patience)};
  return [placement](auto&&...) -> Placed { return placement; };
}

}  // namespace

Placer placer_for(const RunnerOptions& options) {
  switch (options.backend) {
    case BackendKind::kProcess:
      return in_processes(options);
    case BackendKind::kContainer:
      return in_containers(options);
    case BackendKind::kRemote:
      return on_a_worker(options.worker);
  }
  return nowhere("start-up", "There is no such backend.", "");
}

}  // namespace snipgate
