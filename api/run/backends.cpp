#include "api/run/backends.h"

#include <algorithm>
#include <cctype>
#include <fstream>
#include <map>

#include "analyzer/policy/policy_loader.h"
#include "api/check/libraries.h"
#include "base/environment.h"
#include "executor/backends/container/container_backend.h"
#include "executor/backends/process/process_backend.h"
#include "executor/backends/remote/remote_backend.h"
#include "executor/errors.h"

namespace snipgate {
namespace {

constexpr const char* kDefaultImage = "localhost/snipgate";

using Selection = tl::expected<SelectedBackend, RunResult>;

BackendSelector unavailable(RunResult result) {
  return [result = std::move(result)](auto&&...) -> Selection { return tl::unexpected(result); };
}

BackendSelector unavailable(std::string type, std::string message, std::string hint) {
  return unavailable(
      {.error = RunError{
           .type = std::move(type), .message = std::move(message), .hint = std::move(hint)}});
}

BackendSelector process_backend(const RunnerOptions& options) {
  const auto runtime = executor::find_runtime(options.python);
  if (!runtime) {
    return unavailable({.error = runtime.error()});
  }
  const SelectedBackend selected{std::make_shared<executor::ProcessBackend>(
                                     *runtime, executor::ProcessOptions{}, options.pool_size),
                                 std::make_shared<const executor::Runtime>(*runtime)};
  return [selected](auto&&...) -> Selection { return selected; };
}

std::string image_for(const std::string& profile, const RunnerOptions& options) {
  if (const auto named = options.images.find(profile); named != options.images.end()) {
    return named->second;
  }
  std::string variable = "SNIPGATE_IMAGE_" + profile;
  std::ranges::transform(variable, variable.begin(),
                         [](unsigned char c) { return std::toupper(c); });
  return options.image.value_or(environment_variable(variable).value_or(
      environment_variable("SNIPGATE_IMAGE").value_or(kDefaultImage)));
}

BackendSelector container_backend(const RunnerOptions& options) {
  std::vector<std::string_view> profiles = profile_names();
  for (const auto& [profile, image] : options.images) {
    if (std::find(profiles.begin(), profiles.end(), profile) == profiles.end()) {
      return unavailable(
          "no-image", "An image is named for `" + profile + "`, which is no profile.",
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
          options.engine ? options.engine : environment_variable("SNIPGATE_ENGINE"), image,
          options.python.value_or("python3")});
    }
    by_profile.emplace(name, backend);
  }
  return [by_profile](const std::string& profile, const std::stop_token& stop) {
    const auto& backend = by_profile.at(profile);
    return backend->examine(stop).map([&](const auto& image) {
      return SelectedBackend{backend, {image, &image->runtime}};
    });
  };
}

// Once only: a description can do without them, and an older worker has no such route.
std::optional<Libraries> libraries_on_worker(const executor::WorkerAddress& address,
                                             const std::string& policy_digest,
                                             const std::stop_token& stop) {
  constexpr std::chrono::seconds kAnswerTime{10};
  if (executor::error_in_address(address)) {
    return std::nullopt;
  }
  const std::string body = R"({"policy_digest": ")" + policy_digest + "\"}";
  const auto response = executor::send_request(
      address, {.route = "/v1/libraries", .body = body, .deadline = deadline_in(kAnswerTime)},
      stop);
  return response ? libraries_from_json(response->body) : std::nullopt;
}

BackendSelector remote_backend(const WorkerOptions& options) {
  const auto setting = [](const std::optional<std::string>& given, const char* variable) {
    return given.value_or(environment_variable(variable).value_or(""));
  };
  executor::WorkerAddress address{
      setting(options.url, "SNIPGATE_WORKER"), setting(options.token, "SNIPGATE_TOKEN"),
      setting(options.ca_file, "SNIPGATE_WORKER_CA_FILE"),
      options.plain_http || environment_variable("SNIPGATE_PLAIN_HTTP") == "1"};
  if (const auto path = environment_variable("SNIPGATE_TOKEN_FILE");
      path && address.token.empty() && !(std::ifstream(*path) >> address.token)) {
    return unavailable(executor::failure(executor::ErrorCode::kNoWorker,
                                         "SNIPGATE_TOKEN_FILE is empty or cannot be read"));
  }
  const SelectedBackend selected{
      std::make_shared<executor::RemoteBackend>(address, options.patience), nullptr,
      std::bind_front(libraries_on_worker, address)};
  return [selected](auto&&...) -> Selection { return selected; };
}

}  // namespace

BackendSelector backend_selector(const RunnerOptions& options) {
  switch (options.backend) {
    case BackendKind::kProcess:
      return process_backend(options);
    case BackendKind::kContainer:
      return container_backend(options);
    case BackendKind::kRemote:
      return remote_backend(options.worker);
  }
  return unavailable("start-up", "There is no such backend.", "");
}

}  // namespace snipgate
