#include "worker/http/service.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "base/sleep.h"
#include "worker/http/http_server.h"
#include "worker/http/microhttpd.h"
#include "worker/http/startup_checks.h"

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
          .image = if_set(settings.image),
          // The worker caps and ends its sessions itself. Those that have expired may still be
          // closing when others take their place.
          .max_sessions = static_cast<std::size_t>(2 * settings.sessions),
          .session_idle_time = std::chrono::years(50)};
}

}  // namespace

struct Service::Running {
  Running(Settings given, StateFolder claimed, Auth loaded, int log_descriptor)
      : settings(std::move(given)),
        folder(std::move(claimed)),
        auth(std::move(loaded)),
        log(log_descriptor) {}
  Running(const Running&) = delete;
  Running& operator=(const Running&) = delete;

  ~Running() {
    warmer.request_stop();
    cleaner = {};
    scheduler.stop();
    dispatcher.close();
    sessions.close_all();
    flusher = {};
    wait_until(2s, {}, [this] { return connections.busy() == 0; });
  }

  static void wait_until(std::chrono::seconds timeout, const std::stop_token& stop,
                         const std::function<bool()>& is_done) {
    for (const auto deadline = deadline_in(timeout);
         !is_done() && Clock::now() < deadline && sleep_unless_stopped(10ms, stop);) {
    }
  }

  std::optional<ApiError> readiness_error() const {
    if (scheduler.is_draining()) {
      return ApiError{ApiErrorCode::kDraining, "The worker is stopping."};
    }
    if (store.is_failing()) {
      return ApiError{ApiErrorCode::kStoreFailed, "The worker cannot write its store."};
    }
    // /readyz needs no token, so the reason, which names local paths, goes only to the log.
    return is_warm ? std::nullopt
                   : std::optional(ApiError{
                         ApiErrorCode::kNotReady,
                         "No sandbox has started yet. If one has failed, the log says why."});
  }

  std::vector<MetricSample> samples() const {
    std::vector<MetricSample> all = scheduler.samples();
    std::ranges::copy(sessions.samples(), std::back_inserter(all));
    all.insert(
        all.end(),
        {{"ready", "Whether it takes runs.", readiness_error() ? 0U : 1U},
         {"connections", "Open connections.", connections.count()},
         {"connections_cut_total", "Connections closed as slow, idle or in the way.",
          connections.cut_count()},
         {"buffered_bytes", "Large bodies and answers in memory.", dispatcher.buffered_bytes()},
         {"log_lines_dropped_total", "Lines that the log's reader was too slow for.",
          log.dropped_lines()}});
    return all;
  }

  void warm_up(const std::stop_token& stop) {
    const Validator& validator = auth.principals().front()->profiles.front().validator;
    for (std::string last_logged; settings.warm > 0;) {
      const std::optional<RunError> error = runner.warm_up(validator, settings.warm, stop);
      if (!error) {
        break;
      }
      if (!stop.stop_requested() && std::exchange(last_logged, error->message) != error->message) {
        log.write("error", "not-ready",
                  {{"error", error->type}, {"message", error->message}, {"hint", error->hint}});
      }
      if (!sleep_unless_stopped(5s, stop)) {
        return;
      }
    }
    is_warm = true;
    log.write("info", "ready");
  }

  // An error is logged only once, until the task has succeeded again.
  void run_and_log(const std::function<void()>& task, bool& is_failing) {
    try {
      task();
      is_failing = false;
    } catch (const std::exception& error) {
      if (!std::exchange(is_failing, true)) {
        log.write("error", "fault", {{"message", error.what()}});
      }
    }
  }

  void clean_periodically(const std::stop_token& stop) {
    for (bool store_fails = false, scheduler_fails = false; sleep_unless_stopped(500ms, stop);) {
      run_and_log([this] { store.clean_up(); }, store_fails);
      run_and_log([this] { scheduler.clean_up(); }, scheduler_fails);
    }
  }

  // Flushes twice in each `sync_seconds`, which leaves the disk half of that time, and once more on
  // stopping.
  void flush_periodically(const std::stop_token& stop) {
    for (bool is_running = settings.sync_seconds > 0, is_failing = false; is_running;) {
      is_running = sleep_unless_stopped(settings.sync_seconds * 500ms, stop);
      run_and_log([this] { store.flush(); }, is_failing);
    }
  }

  void log_start(const Listener& listener) {
    url = (settings.tls_cert.empty() ? "http://" : "https://") + listener.address;
    Json tokens = Json::array();
    for (const Principal* it : auth.principals()) {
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
  const Auth auth;
  Log log;
  Metrics metrics;
  std::atomic<bool> is_warm = settings.warm == 0;
  std::string url;
  JobStore store{store_path(folder.path()), settings};
  const Runner runner{runner_options_for(settings)};
  Connections connections{static_cast<std::size_t>(settings.connections),
                          std::chrono::seconds(settings.client_seconds)};
  SessionRegistry sessions{settings, store, log};
  Scheduler scheduler{settings, auth.caller_count(), runner, store, sessions, log, metrics};
  Dispatcher dispatcher{settings,
                        {auth, store, sessions, scheduler, metrics, runner,
                         [this] { return readiness_error(); }, [this] { return samples(); }},
                        log};
  HttpServer server{dispatcher, connections};
  std::jthread warmer;
  std::jthread cleaner;
  std::jthread flusher;
};

Service::Service(std::unique_ptr<Running> running) : running_(std::move(running)) {}
Service::Service(Service&& other) noexcept = default;
Service::~Service() = default;

tl::expected<Service, StartError> Service::start(const Settings& given, int log_descriptor) {
  const auto fail = [](std::string message, bool is_system_error = false) {
    return tl::unexpected(StartError{std::move(message), is_system_error});
  };
  if (load_microhttpd() == nullptr) {
    return fail("a worker needs libmicrohttpd.so.12: the package is `libmicrohttpd12` on Debian",
                true);
  }
  Settings settings = given;
  if (const auto error = fit_descriptor_limit(settings)) {
    return fail(*error, true);
  }
  auto folder = StateFolder::claim(settings.state);
  const auto listener =
      folder.and_then([&](const StateFolder&) { return listen_on(settings.listen); });
  auto auth = listener.and_then(
      [&](const Listener& it) { return Auth::load(settings, *folder, !it.is_loopback); });
  if (!auth) {
    return fail(auth.error());
  }
  if (const auto error = error_in_secret_paths(settings, *folder)) {
    return fail(*error);
  }
  const std::string store = store_path(folder->path());
  std::unique_ptr<Running> running;
  try {
    running = std::make_unique<Running>(std::move(settings), *std::move(folder), *std::move(auth),
                                        log_descriptor);
  } catch (const StoreError& error) {
    return fail(fmt::format("cannot use {}: {}", store, error.what()));
  }
  if (const auto started = running->server.start(*listener, running->settings); !started) {
    return fail(started.error());
  }
  running->log_start(*listener);
  running->warmer = std::jthread(std::bind_front(&Running::warm_up, running.get()));
  running->cleaner = std::jthread(std::bind_front(&Running::clean_periodically, running.get()));
  running->flusher = std::jthread(std::bind_front(&Running::flush_periodically, running.get()));
  return Service(std::move(running));
}

const std::string& Service::url() const { return running_->url; }

void Service::drain(const std::stop_token& hurry) {
  Running& it = *running_;
  it.scheduler.drain();
  it.log.write("info", "draining", {{"jobs", it.scheduler.open_jobs()}});
  Running::wait_until(std::chrono::seconds(it.settings.drain_seconds), hurry, [&it] {
    return it.scheduler.open_jobs() == 0 && it.connections.busy() == 0;
  });
  it.log.write("info", "stopping", {{"jobs", it.scheduler.open_jobs()}});
}

}  // namespace snipgate::worker
