#include "worker/http/service.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <deque>
#include <iterator>

#include "base/sleep.h"
#include "worker/http/http_server.h"
#include "worker/http/microhttpd.h"
#include "worker/http/own_address.h"
#include "worker/http/startup_checks.h"
#include "worker/store/expiry.h"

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
  Running(Settings given, StateFolder claimed, Auth loaded, const StoreAddress& address, Peer own,
          int log_descriptor)
      : settings(std::move(given)),
        folder(std::move(claimed)),
        auth(std::move(loaded)),
        self(std::move(own)),
        store_name(address.shown()),
        log(log_descriptor),
        store(address, settings, self, folder.replace_worker_id(self.id), log) {}
  Running(const Running&) = delete;
  Running& operator=(const Running&) = delete;

  ~Running() {
    warmer.request_stop();
    store.stop_retrying();
    token_reader = {};
    cleaner = {};
    scheduler.stop();
    dispatcher.close();
    session_ending.close_all();
    store.lease().give_up();
    flusher = {};
    wait_until(2s, {}, [this] { return connections.busy() == 0; });
  }

  static void wait_until(std::chrono::seconds timeout, const std::stop_token& stop,
                         const std::function<bool()>& is_done) {
    for (const auto deadline = deadline_in(timeout);
         !is_done() && Clock::now() < deadline && sleep_unless_stopped(10ms, stop);) {
    }
  }

  std::optional<ApiError> readiness_error() {
    if (scheduler.is_draining()) {
      return ApiError{ApiErrorCode::kDraining, "The worker is stopping."};
    }
    if (store.is_failing()) {
      return ApiError{ApiErrorCode::kStoreFailed, "The worker cannot reach or write its store."};
    }
    // /readyz needs no token, so the reason, which names local paths, goes only to the log.
    return is_warm ? std::nullopt
                   : std::optional(ApiError{
                         ApiErrorCode::kNotReady,
                         "No sandbox has started yet. If one has failed, the log says why."});
  }

  std::vector<MetricSample> samples() {
    std::vector<MetricSample> all = scheduler.samples();
    all.push_back(approvals.sample());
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
    while (store.is_failing()) {
      if (!sleep_unless_stopped(50ms, stop)) {
        return;
      }
    }
    log.write("info", "ready");
  }

  // An error is logged only once, until the task has succeeded again.
  void run_and_log(const std::function<void()>& task, bool& is_failing) {
    try {
      task();
      is_failing = false;
    } catch (const std::exception& error) {
      // The lease has logged why a shared store is out of reach.
      if (!std::exchange(is_failing, true) && store.lease().is_sound()) {
        log.write("error", "fault", {{"message", error.what()}});
      }
    }
  }

  // One task's failure does not keep the others from their work.
  void clean_up() {
    scheduler.drop_held_cells();
    const auto tasks = std::to_array<std::function<void()>>({
        [this] { store.checkpoint(); },
        [this] { recovery.sweep(); },
        [this] { approvals.clean_up(); },
        [this] { session_ending.clean_up(); },
        [this] { delete_expired_rows(store, settings); },
    });
    failing_tasks.resize(tasks.size());
    for (std::size_t at = 0; at < tasks.size(); ++at) {
      run_and_log(tasks.at(at), failing_tasks[at]);
    }
  }

  void clean_periodically(const std::stop_token& stop) {
    while (sleep_unless_stopped(500ms, stop)) {
      clean_up();
    }
  }

  // On a thread of its own, so that a token can be revoked while the store hangs.
  void follow_tokens(const std::stop_token& stop) {
    while (sleep_unless_stopped(500ms, stop)) {
      for (const auto& [principal, error] : auth.tokens().reload()) {
        log.write(error.empty() ? "info" : "error", "token-changed",
                  {{"name", principal->name},
                   {"role", role_name(principal->role)},
                   {"error", text_or_null(error)}});
      }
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
               {"worker", self.id},
               {"advertised", text_or_null(self.url)},
               {"state", folder.path()},
               {"store", store_name},
               {"runs", settings.runs},
               {"connections", settings.connections},
               {"tokens", std::move(tokens)}});
    if (!listener.is_loopback && settings.tls_cert.empty()) {
      log.write("warning", "plain-http",
                {{"message", "Tokens and snippets cross the network unencrypted."}});
    }
    if (store.is_shared() &&
        std::ranges::any_of(auth.principals(), &Principal::has_generated_token)) {
      log.write("warning", "generated-tokens",
                {{"message", "Only workers with this state folder know its generated tokens."}});
    }
  }

  const Settings settings;
  const StateFolder folder;
  const Auth auth;
  const Peer self;
  const std::string store_name;
  Log log;
  Metrics metrics;
  std::atomic<bool> is_warm = settings.warm == 0;
  std::string url;
  std::deque<bool> failing_tasks;
  Store store;
  JobStore jobs{store, settings, auth.caller_count()};
  const Runner runner{runner_options_for(settings)};
  Connections connections{static_cast<std::size_t>(settings.connections),
                          std::chrono::seconds(settings.client_seconds)};
  SessionRegistry sessions{settings, store, log};
  Scheduler scheduler{settings, auth.caller_count(), runner, store, jobs, {log, metrics}};
  Recovery recovery{auth, store, scheduler, {log, metrics}};
  Admission admission{runner, store, jobs, sessions, scheduler, recovery, {log, metrics}};
  Approvals approvals{auth, store, jobs, sessions, scheduler, recovery};
  SessionEnding session_ending{store, sessions, scheduler, recovery, log};
  Dispatcher dispatcher{
      settings,
      {auth, store, sessions, admission, approvals, session_ending, metrics, runner,
       [this] { return readiness_error(); }, [this] { return samples(); }},
      log};
  HttpServer server{dispatcher, connections};
  std::jthread warmer;
  std::jthread cleaner;
  std::jthread flusher;
  std::jthread token_reader;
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
  const auto address = store_address(settings);
  auto folder = address.and_then([&](const StoreAddress& it) {
    return StateFolder::claim(settings.state, it.url.has_value());
  });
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
  auto self = describe_self(settings, *listener);
  if (!self) {
    return fail(self.error());
  }
  std::unique_ptr<Running> running;
  try {
    running = std::make_unique<Running>(std::move(settings), *std::move(folder), *std::move(auth),
                                        *address, *std::move(self), log_descriptor);
  } catch (const StoreError& error) {
    return fail(fmt::format("cannot use {}: {}", address->shown(), error.what()));
  }
  // Before the first request, so that none finds an earlier process's job still running.
  running->clean_up();
  if (const auto started = running->server.start(*listener, running->settings); !started) {
    return fail(started.error());
  }
  running->log_start(*listener);
  running->warmer = std::jthread(std::bind_front(&Running::warm_up, running.get()));
  running->cleaner = std::jthread(std::bind_front(&Running::clean_periodically, running.get()));
  running->flusher = std::jthread(std::bind_front(&Running::flush_periodically, running.get()));
  running->token_reader = std::jthread(std::bind_front(&Running::follow_tokens, running.get()));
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
