#include "worker/http/service.h"

#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <filesystem>

#include "executor/backends/process/visible_paths.h"
#include "worker/http/http_server.h"
#include "worker/http/microhttpd.h"

namespace snipgate::worker {
namespace {

using namespace std::chrono_literals;

RunnerOptions runner_options_for(const Settings& settings) {
  const auto if_set = [](const std::string& text) {
    return text.empty() ? std::nullopt : std::optional(text);
  };
  return {.python = if_set(settings.python),
          .pool_size = static_cast<std::size_t>(settings.interpreters),
          .backend = settings.image.empty() ? BackendKind::kProcess : BackendKind::kContainer,
          .image = if_set(settings.image)};
}

// A snippet that gets past the check can read all of its interpreter's folders.
std::optional<std::string> secret_in_reach(const Settings& settings, const StateFolder& folder) {
  const auto runtime = executor::find_runtime(runner_options_for(settings).python);
  if (!runtime || !settings.image.empty()) {
    return std::nullopt;
  }
  std::vector<std::string> secrets = {folder.path(), settings.token_file, settings.tls_key};
  for (const PrincipalSettings& it : settings.principals) {
    secrets.push_back(it.token_file);
  }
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

// Connections must not use up the descriptors that runs and the store need.
std::optional<std::string> fit_descriptors(Settings& settings) {
  constexpr std::int64_t kFewestConnections = 16;
  const std::int64_t others = 256 + 16 * settings.interpreters;
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur =
      std::max(limit.rlim_cur, std::min<rlim_t>(limit.rlim_max, settings.connections + others));
  setrlimit(RLIMIT_NOFILE, &limit);
  settings.connections =
      static_cast<std::int64_t>(std::min<rlim_t>(limit.rlim_cur, settings.connections + others)) -
      others;
  if (settings.connections < kFewestConnections) {
    return fmt::format("a worker needs {} open files, and may have {}; raise `ulimit -n`",
                       others + kFewestConnections, limit.rlim_cur);
  }
  return std::nullopt;
}

// False if it was stopped.
bool rest(std::chrono::milliseconds span, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  return !std::condition_variable_any().wait_for(lock, stop, span,
                                                 [&] { return stop.stop_requested(); });
}

}  // namespace

struct Service::Running {
  Running(Settings given, StateFolder claimed, Roster loaded, int log_descriptor)
      : settings(std::move(given)),
        folder(std::move(claimed)),
        roster(std::move(loaded)),
        log(log_descriptor) {}
  Running(const Running&) = delete;
  Running& operator=(const Running&) = delete;

  ~Running() {
    warmer.request_stop();
    keeper = {};
    jobs.stop();
    desk.close();
    flusher = {};
    await(2s, {}, [this] { return connections.busy() == 0; });
  }

  static void await(std::chrono::seconds most, const std::stop_token& stop,
                    const std::function<bool()>& is_done) {
    for (const auto deadline = deadline_in(most);
         !is_done() && Clock::now() < deadline && rest(10ms, stop);) {
    }
  }

  std::optional<Refusal> obstacle_to_runs() const {
    if (jobs.is_draining()) {
      return Refusal{Refused::kDraining, "The worker is stopping."};
    }
    if (ledger.is_failing()) {
      return Refusal{Refused::kStoreFailed, "The worker cannot write its store."};
    }
    // The cause names paths of the machine, and this is told to anyone.
    return is_warm ? std::nullopt
                   : std::optional(Refusal{
                         Refused::kNotReady,
                         "No sandbox has started yet. If one has failed, the log says why."});
  }

  std::vector<Reading> readings() const {
    std::vector<Reading> all = jobs.readings();
    all.insert(all.end(),
               {{"ready", "Whether it takes runs.", obstacle_to_runs() ? 0U : 1U},
                {"connections", "Open connections.", connections.count()},
                {"connections_cut_total", "Connections closed as slow, idle or in the way.",
                 connections.cut_off()},
                {"buffered_bytes", "Large bodies and answers in memory.", desk.buffered_bytes()},
                {"log_lines_dropped_total", "Lines that the log's reader was too slow for.",
                 log.dropped_lines()}});
    return all;
  }

  void warm_up(const std::stop_token& stop) {
    const Validator& validator = roster.everyone().front()->offers.front().validator;
    for (std::string told; settings.warm > 0;) {
      const std::optional<RunError> fault = runner.warm_up(validator, settings.warm, stop);
      if (!fault) {
        break;
      }
      if (!stop.stop_requested() && std::exchange(told, fault->message) != fault->message) {
        log.write("error", "not-ready",
                  {{"error", fault->type}, {"message", fault->message}, {"hint", fault->hint}});
      }
      if (!rest(5s, stop)) {
        return;
      }
    }
    is_warm = true;
    log.write("info", "ready");
  }

  // A fault is logged once, until the chore has worked again.
  void attempt(const std::function<void()>& chore, bool& is_failing) {
    try {
      chore();
      is_failing = false;
    } catch (const std::exception& fault) {
      if (!std::exchange(is_failing, true)) {
        log.write("error", "fault", {{"message", fault.what()}});
      }
    }
  }

  void keep_house(const std::stop_token& stop) {
    for (bool ledger_fails = false, jobs_fail = false; rest(500ms, stop);) {
      attempt([this] { ledger.tidy(); }, ledger_fails);
      attempt([this] { jobs.tidy(); }, jobs_fail);
    }
  }

  // Twice in each period, which leaves the disk half of it, and once more when it is stopped.
  void keep_flushing(const std::stop_token& stop) {
    for (bool goes_on = settings.sync_seconds > 0, is_failing = false; goes_on;) {
      goes_on = rest(settings.sync_seconds * 500ms, stop);
      attempt([this] { ledger.flush(); }, is_failing);
    }
  }

  void announce(const Listener& listener) {
    url = (settings.tls_cert.empty() ? "http://" : "https://") + listener.address;
    Json tokens = Json::array();
    for (const Principal* it : roster.everyone()) {
      tokens.push_back(
          {{"name", it->name}, {"role", role_name(it->role)}, {"source", it->token_source}});
    }
    log.write("info", "listening",
              {{"url", url},
               {"version", SNIPGATE_VERSION},
               {"state", folder.path()},
               {"runs", settings.runs},
               {"connections", settings.connections},
               {"tokens", std::move(tokens)}});
    if (!listener.is_loopback && settings.tls_cert.empty()) {
      log.write("warning", "plain-http",
                {{"message", "Tokens and snippets cross the network unencrypted."}});
    }
  }

  const Settings settings;
  const StateFolder folder;
  const Roster roster;
  Log log;
  Metrics metrics;
  std::atomic<bool> is_warm = settings.warm == 0;
  std::string url;
  Ledger ledger{store_path(folder.path()), settings};
  const Runner runner{runner_options_for(settings)};
  Connections connections{static_cast<std::size_t>(settings.connections),
                          std::chrono::seconds(settings.client_seconds)};
  Jobs jobs{settings, roster.callers(), runner, ledger, log, metrics};
  FrontDesk desk{settings,
                 {roster, ledger, jobs, metrics, [this] { return obstacle_to_runs(); },
                  [this] { return readings(); }},
                 log};
  HttpServer server{desk, connections};
  std::jthread warmer;
  std::jthread keeper;
  std::jthread flusher;
};

Service::Service(std::unique_ptr<Running> running) : running_(std::move(running)) {}
Service::Service(Service&& other) noexcept = default;
Service::~Service() = default;

tl::expected<Service, StartFault> Service::start(const Settings& given, int log_descriptor) {
  const auto fault = [](std::string message, bool is_the_machines = false) {
    return tl::unexpected(StartFault{std::move(message), is_the_machines});
  };
  if (load_microhttpd() == nullptr) {
    return fault("a worker needs libmicrohttpd.so.12: the package is `libmicrohttpd12` on Debian",
                 true);
  }
  Settings settings = given;
  if (const auto shortage = fit_descriptors(settings)) {
    return fault(*shortage, true);
  }
  auto folder = StateFolder::claim(settings.state);
  const auto listener =
      folder.and_then([&](const StateFolder&) { return listen_on(settings.listen); });
  auto roster = listener.and_then(
      [&](const Listener& it) { return Roster::load(settings, *folder, !it.is_loopback); });
  if (!roster) {
    return fault(roster.error());
  }
  if (const auto exposure = secret_in_reach(settings, *folder)) {
    return fault(*exposure);
  }
  const std::string store = store_path(folder->path());
  std::unique_ptr<Running> running;
  try {
    running = std::make_unique<Running>(std::move(settings), *std::move(folder), *std::move(roster),
                                        log_descriptor);
  } catch (const StoreError& error) {
    return fault(fmt::format("cannot use {}: {}", store, error.what()));
  }
  if (const auto started = running->server.start(*listener, running->settings); !started) {
    return fault(started.error());
  }
  running->announce(*listener);
  running->warmer = std::jthread(std::bind_front(&Running::warm_up, running.get()));
  running->keeper = std::jthread(std::bind_front(&Running::keep_house, running.get()));
  running->flusher = std::jthread(std::bind_front(&Running::keep_flushing, running.get()));
  return Service(std::move(running));
}

const std::string& Service::url() const { return running_->url; }

void Service::drain(const std::stop_token& hurry) {
  Running& it = *running_;
  it.jobs.drain();
  it.log.write("info", "draining", {{"jobs", it.jobs.open_jobs()}});
  Running::await(std::chrono::seconds(it.settings.drain_seconds), hurry,
                 [&it] { return it.jobs.open_jobs() == 0 && it.connections.busy() == 0; });
  it.log.write("info", "stopping", {{"jobs", it.jobs.open_jobs()}});
}

}  // namespace snipgate::worker
