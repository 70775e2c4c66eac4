#include "worker/http/startup_checks.h"

#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <filesystem>

#include "executor/backends/process/visible_paths.h"

namespace snipgate::worker {

std::optional<std::string> error_in_secret_paths(const Settings& settings,
                                                 const StateFolder& folder) {
  const auto runtime = executor::find_runtime(
      settings.python.empty() ? std::nullopt : std::optional(settings.python));
  if (!runtime || !settings.image.empty()) {
    return std::nullopt;
  }
  std::vector<std::string> secrets = {folder.path(), settings.token_file, settings.tls_key};
  for (const PrincipalSettings& it : settings.principals) {
    secrets.push_back(it.token_file);
  }
  // The URL may hold a password.
  secrets.push_back(settings.store.empty() ? "" : settings.config);
  std::erase(secrets, "");
  std::error_code ignored;
  for (const executor::VisiblePath& visible : executor::visible_paths(*runtime)) {
    const std::string shared = std::filesystem::canonical(visible.path, ignored).string();
    for (const std::string& secret : secrets) {
      if (!shared.empty() &&
          (std::filesystem::canonical(secret, ignored).string() + "/").starts_with(shared + "/")) {
        return fmt::format("{} lies in {}, which snippets can read; move it", secret, visible.path);
      }
    }
  }
  return std::nullopt;
}

std::optional<std::string> fit_descriptor_limit(Settings& settings) {
  constexpr std::int64_t kMinConnections = 16;
  const std::int64_t others = 256 + 16 * (settings.interpreters + settings.sessions);
  // With a shared store, a request that is passed on has a second socket, and libcurl's pipe.
  const std::int64_t each = settings.store.empty() ? 1 : 4;
  const std::int64_t wanted = each * settings.connections + others;
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = std::max(limit.rlim_cur, std::min<rlim_t>(limit.rlim_max, wanted));
  setrlimit(RLIMIT_NOFILE, &limit);
  settings.connections =
      (static_cast<std::int64_t>(std::min<rlim_t>(limit.rlim_cur, wanted)) - others) / each;
  if (settings.connections < kMinConnections) {
    return fmt::format("a worker needs {} open files, and may have {}; raise `ulimit -n`",
                       others + each * kMinConnections, limit.rlim_cur);
  }
  return std::nullopt;
}

}  // namespace snipgate::worker
