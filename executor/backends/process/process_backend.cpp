#include "executor/backends/process/process_backend.h"

#include "base/thread.h"
#include "executor/backends/process/fork_server.h"
#include "executor/backends/process/parent.h"
#include "executor/backends/process/pool.h"
#include "executor/backends/process/seccomp_filter.h"
#include "executor/errors.h"

namespace snipgate::executor {

namespace {

// For a run in the pool whose parent or child dies before it has the snippet.
constexpr int kMostAttempts = 3;

// What decides a session's parent and its child's setup. It borrows nothing from `job`.
Job first_cell_like(const Job& job) {
  return {.preload = job.preload,
          .figures = job.figures,
          .limits = job.limits,
          .guard = job.guard,
          .tenant = job.tenant,
          .is_cell = true};
}

}  // namespace

ProcessBackend::ProcessBackend(Runtime runtime, ProcessOptions options, std::size_t pool_size)
    : runtime_(std::move(runtime)),
      options_(options),
      fork_servers_(std::make_unique<ForkServers>(runtime_, options_)),
      pool_(pool_size > 0 ? std::make_unique<Pool<Parent>>(pool_size) : nullptr) {}

ProcessBackend::~ProcessBackend() = default;

NewParent ProcessBackend::new_parent(const Job& job, const std::stop_token& stop) const {
  if (job.is_cell) {
    NewParent forked = fork_servers_->fork(job, stop);
    if (const bool must_launch = forked && *forked == nullptr; !must_launch) {
      return forked;
    }
  }
  return launch_parent(runtime_, options_, job,
                       pool_ || job.is_cell ? ParentRole::kManyRuns : ParentRole::kOneRun);
}

tl::expected<ConfinedChild, RunResult> ProcessBackend::prepare(std::unique_ptr<Parent>& parent,
                                                               const Job& job,
                                                               const std::stop_token& stop) const {
  const bool serves_many = pool_ || job.is_cell;
  if (!parent) {
    NewParent made = new_parent(job, stop);
    if (!made) {
      return tl::unexpected(made.error());
    }
    parent = *std::move(made);
  }
  Monitor& monitor = parent->monitor;
  // In an outer sandbox, the child may make the calls itself.
  monitor.set_workspace(options_.outer_sandbox == nullptr ? parent->sandbox.workspace->descriptor()
                                                          : -1);
  return monitor.warm(runtime_, parent_setup_for(job, serves_many), stop)
      .and_then([&] { return child_filters(options_, parent->sandbox); })
      .and_then(
          [&](const ChildFilters& filters) { return monitor.spawn(setup_for(job, filters), stop); })
      .map_error(
          [&](RunResult result) { return with_error_output(std::move(result), parent->sandbox); });
}

RunResult ProcessBackend::run_on(std::unique_ptr<Parent>& parent, const Job& job,
                                 const std::stop_token& stop) const {
  const auto child = prepare(parent, job, stop);
  if (!child) {
    return child.error();
  }
  const Clock::time_point started = Clock::now();
  const GuardRules guard = options_.guard ? job.guard : GuardRules{};
  // This empties the workspace too: the child is then gone, and the next is not forked yet.
  RunResult result =
      parent->sandbox.workspace->serve(job, stop, [&](const std::stop_token& ending, auto&&) {
        RunResult ran = parent->monitor.run(job, guard, ending);
        if (options_.outer_sandbox == nullptr) {
          ran.protections = protections_of(parent->sandbox, *child, guard);
        }
        return ran;
      });
  result.timings.run_ms = milliseconds_since(started);
  return result;
}

void ProcessBackend::recycle(std::unique_ptr<Parent>& parent, const Job& job) const {
  if (!parent || !parent->monitor.usable() || !parent->sandbox.workspace->reusable()) {
    parent.reset();
    return;
  }
  const auto filters = child_filters(options_, parent->sandbox);
  if (filters && parent->monitor.is_warm()) {
    // The next job most likely has the same limits, and needs no further module.
    ChildSetup next = setup_for(job, *filters);
    next.modules.clear();
    parent->monitor.fork_child(std::move(next));
  }
}

RunResult ProcessBackend::run(const Job& job, const std::stop_token& stop) {
  const Clock::time_point started = Clock::now();
  if (auto unknown = unknown_guard_rule(job.guard)) {
    return *std::move(unknown);
  }
  RunResult result = failure(ErrorCode::kCancelled);
  if (!pool_) {
    std::unique_ptr<Parent> parent;
    result = run_on(parent, job, stop);
  } else if (const auto lease = pool_->borrow(parent_key(job), job.tenant, stop)) {
    std::unique_ptr<Parent>& parent = lease->parent();
    bool again = true;
    try {
      for (int attempt = 0; again && attempt < kMostAttempts; ++attempt) {
        result = run_on(parent, job, stop);
        again = parent && parent->monitor.died_unused() && result.status == RunStatus::kUnavailable;
        recycle(parent, job);
      }
    } catch (...) {
      // As from a listener. The child may still be running, and must serve no other run.
      parent.reset();
      throw;
    }
  }
  result.timings.start_ms = milliseconds_since(started) - result.timings.run_ms;
  return result;
}

// Has a parent to itself, since a parent has one child and one workspace.
class ProcessBackend::ProcessSession : public BackendSession {
 public:
  ProcessSession(ProcessBackend& backend, const Job& job)
      : backend_(backend), like_(first_cell_like(job)) {}

  ~ProcessSession() override {
    if (!parent_ || !backend_.pool_) {
      return;
    }
    if (has_run_) {
      parent_->monitor.end_child();
      parent_->sandbox.workspace->clear();
    }
    backend_.recycle(parent_, like_);
    if (parent_) {
      backend_.pool_->give(parent_key(like_), like_.tenant, std::move(parent_));
    }
  }

  std::optional<RunResult> open(const std::stop_token& stop) {
    const Clock::time_point started = Clock::now();
    for (int attempt = 1;; ++attempt) {
      // A fork server's death takes along any number of those in the pool.
      do {
        parent_ = backend_.pool_ ? backend_.pool_->take(parent_key(like_), like_.tenant) : nullptr;
      } while (parent_ && has_ended(parent_->sandbox));
      const auto child = backend_.prepare(parent_, like_, stop);
      // A library may have left something as it loaded.
      if (child && parent_->sandbox.workspace->clear()) {
        child_ = *child;
        start_ms_ = milliseconds_since(started);
        return std::nullopt;
      }
      if (!child && (!parent_ || !parent_->monitor.died_unused())) {
        return child.error();
      }
      if (attempt == kMostAttempts) {
        return child ? failure(ErrorCode::kStartUp, "the workspace is gone") : child.error();
      }
    }
  }

  bool has_sibling() const { return parent_->fork_server.use_count() > 1; }

  CellOutcome run(const Job& job, const std::stop_token& stop) override {
    const Clock::time_point started = Clock::now();
    const GuardRules guard = backend_.options_.guard ? job.guard : GuardRules{};
    has_run_ = true;
    CellOutcome outcome{.began = false};
    RunResult result = parent_->sandbox.workspace->serve_cell(
        job, stop, [&](const std::stop_token& ending, const std::stop_token& kill) {
          outcome = parent_->monitor.run_cell(job, guard, ending, kill);
          if (backend_.options_.outer_sandbox == nullptr) {
            outcome.result.protections = protections_of(parent_->sandbox, child_, guard);
          }
          return std::move(outcome.result);
        });
    result.timings.start_ms = std::exchange(start_ms_, 0);
    result.timings.run_ms = milliseconds_since(started);
    outcome.result = std::move(result);
    return outcome;
  }

 private:
  ProcessBackend& backend_;
  Job like_;
  std::unique_ptr<Parent> parent_;
  ConfinedChild child_;
  double start_ms_ = 0;
  bool has_run_ = false;
};

OpenedSession ProcessBackend::open_session(const Job& job, const std::stop_token& stop) {
  std::optional<RunResult> failed = unknown_guard_rule(job.guard);
  auto session = std::make_unique<ProcessSession>(*this, job);
  failed = failed ? failed : session->open(stop);
  if (failed) {
    return tl::unexpected(*std::move(failed));
  }
  // A tenant that holds several sessions is likely to open another.
  if (pool_ && session->has_sibling() && !pool_->has_idle(parent_key(job), job.tenant)) {
    start_spare(job);
  }
  return session;
}

void ProcessBackend::start_spare(const Job& job) {
  const std::lock_guard lock(spare_mutex_);
  if (makes_spare_.exchange(true)) {
    return;
  }
  const auto make = [this, like = first_cell_like(job)](const std::stop_token& stop) {
    if (std::unique_ptr<Parent> parent; prepare(parent, like, stop)) {
      pool_->give(parent_key(like), like.tenant, std::move(parent));
    }
    makes_spare_ = false;
  };
  try {
    spare_ = thread_without_signals(make);
  } catch (const std::system_error&) {
    // The next session then makes its own parent.
    makes_spare_ = false;
  }
}

std::optional<RunResult> ProcessBackend::warm_up(const Job& job, std::size_t count,
                                                 const std::stop_token& stop) {
  // Held to the end, or the same parent would be lent each time. None is waited for: two callers
  // could each hold what the other wants.
  std::vector<Pool<Parent>::Lease> leases;
  while (pool_ && leases.size() < count) {
    auto lease = pool_->borrow_if_free(parent_key(job));
    if (!lease) {
      break;
    }
    std::unique_ptr<Parent>& parent = leases.emplace_back(std::move(*lease)).parent();
    if (parent && has_ended(parent->sandbox)) {
      parent.reset();
    }
    if (const auto child = prepare(parent, job, stop); !child) {
      recycle(parent, job);
      return child.error();
    }
  }
  return std::nullopt;
}

RunResult ProcessBackend::introspect(const Introspection& introspection,
                                     const std::stop_token& stop) {
  const Limits& limits = introspection.limits;
  auto sandbox = start_sandbox(runtime_, options_, {.limits = limits});
  if (!sandbox) {
    return launch_failed(sandbox.error());
  }
  const auto refusing = compile_filter(FilterKind::kRefusingChild, sandbox->filter_options);
  if (!refusing) {
    return launch_failed({LaunchStep::kSeccomp, refusing.error()});
  }
  const ChildFilters filters{
      compile_filter(FilterKind::kNotifyingChild, sandbox->filter_options).value_or(""), *refusing};
  // The parent imports nothing: the libraries' code runs in the child, under its limits.
  Monitor monitor(sandbox->channel);
  const auto child = monitor.warm(runtime_, {}, stop).and_then([&] {
    return monitor.spawn({{}, limits.cpu, limits.memory_bytes, filters, limits.threads, true},
                         stop);
  });
  RunResult result =
      child ? monitor.introspect(introspection, stop) : with_error_output(child.error(), *sandbox);
  let_parent_reap(*sandbox, monitor);
  return result;
}

}  // namespace snipgate::executor
