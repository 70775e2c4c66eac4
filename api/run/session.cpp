#include "snipgate/session.h"

#include <fmt/format.h>

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <stdexcept>
#include <thread>
#include <utility>

#include "analyzer/engine/check.h"
#include "api/run/installed.h"
#include "api/run/job.h"
#include "api/run/loss_notices.h"
#include "api/run/reminders.h"
#include "api/run/request_checks.h"
#include "api/run/runner_state.h"
#include "api/run/supplies.h"
#include "base/contains.h"
#include "base/descriptor.h"
#include "base/thread.h"
#include "executor/errors.h"

namespace snipgate {
namespace {

using executor::ErrorCode;

// The session whose cell is waiting for this thread.
thread_local const void* session_being_served = nullptr;

bool was_cut_short(RunStatus status) {
  return status == RunStatus::kTimeout || status == RunStatus::kCancelled ||
         status == RunStatus::kMemory;
}

bool is_bad_input(const RunResult& result) {
  return result.error && result.error->type == kBadInput;
}

RunResult bad_request(RunError error) {
  return {.status = RunStatus::kError, .error = std::move(error)};
}

std::optional<RunError> error_in_cell_request(const RunRequest& request, const Policy& policy) {
  if (request.seed || request.memory_bytes || request.keep || !request.tenant.empty()) {
    return RunError{.type = std::string(kBadInput),
                    .message =
                        "A seed, a memory limit, a tenant and kept files are for a whole "
                        "session, and cannot be given with a cell."};
  }
  return error_in_request(request, declared_by(request).inputs, policy);
}

}  // namespace

class Session::State {
 public:
  State(Validator validator, Runner runner, RunRequest start)
      : validator_(std::move(validator)),
        runner_(std::move(runner)),
        start_error_(error_in_request(start, declared_by(start).inputs, policy())),
        supplies_({std::move(start.inputs), std::move(start.files), std::move(start.functions)}),
        settings_(std::move(start)) {
    publish();
  }

  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() {
    idle_watch_ = {};
    release_child();
  }

  // The right to use the interpreter and all that changes with it. Check that it was granted.
  class Turn {
   public:
    Turn(State& state, const std::stop_token& stop) : state_(state) {
      std::unique_lock lock(state.mutex_);
      granted_ = state.turn_ended_.wait(lock, stop, [&] { return !state.busy_; });
      if (granted_) {
        state.busy_ = true;
        state.stop_turn_ = stop_;
      }
    }
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn() {
      if (granted_) {
        state_.publish();
        const std::lock_guard lock(state_.mutex_);
        state_.busy_ = false;
        state_.turn_ended_.notify_all();
      }
    }

    bool granted() const { return granted_; }
    // Stopped by the caller, a reset or a close.
    std::stop_source& stop() { return stop_; }

   private:
    State& state_;
    std::stop_source stop_;
    bool granted_ = false;
  };

  std::optional<RunError> warm_up(const std::stop_token& stop) {
    return in_turn(stop,
                   [this](const std::stop_token& ending) {
                     return open(ending).value_or(RunResult{.status = RunStatus::kOk});
                   })
        .error;
  }

  Report check(std::string_view source, const CheckRequest& request) const {
    std::unique_lock lock(mutex_);
    CheckRequest next = next_check_;
    lock.unlock();
    next.inputs.insert(next.inputs.end(), request.inputs.begin(), request.inputs.end());
    std::erase_if(next.functions, [&](const auto& it) { return contains(request.inputs, it); });
    next.functions.insert(next.functions.end(), request.functions.begin(), request.functions.end());
    return validator_.check(source, next);
  }

  CellRun run(std::string_view source, const RunRequest& request, const std::stop_token& stop) {
    const CallTimer timer;
    CellRun cell;
    cell.result = in_turn(stop, [&](const std::stop_token& ending) {
      RunResult result = offer_and_run(source, request, ending, cell.report);
      if (result.state_lost || untold_loss_) {
        result.notices.insert(result.notices.begin(),
                              state_lost_notice(result.state_lost ? std::nullopt : untold_loss_,
                                                settings_.keep.has_value()));
        result.state_lost = true;
      }
      untold_loss_.reset();
      return result;
    });
    timer.stamp(cell.result.timings);
    return cell;
  }

  bool has_state() const {
    const std::lock_guard lock(mutex_);
    return published_state_;
  }

  void end(bool closes) {
    refuse_own_callback();
    {
      const std::lock_guard lock(mutex_);
      closed_ = closed_ || closes;
      ++waiting_ends_;
      stop_turn_.request_stop();
    }
    const Turn turn(*this, {});
    --waiting_ends_;
    forget();
    untold_loss_.reset();
    if (closes) {
      supplies_ = SessionSupplies({});
      functions_.clear();
      idle_watch_.request_stop();
    }
  }

 private:
  const Policy& policy() const { return *validator_.policy(); }
  const Runner::State& shared() const { return *runner_.state_; }

  template <typename Work>
  RunResult in_turn(const std::stop_token& stop, const Work& work) {
    refuse_own_callback();
    Turn turn(*this, stop);
    if (!turn.granted()) {
      return executor::failure(ErrorCode::kCancelled);
    }
    const std::stop_callback forward(stop, [&turn] { turn.stop().request_stop(); });
    if (const std::lock_guard lock(mutex_); closed_) {
      return executor::failure(ErrorCode::kSessionClosed);
    }
    try {
      RunResult result = start_error_ ? bad_request(*start_error_) : work(turn.stop().get_token());
      expires_ = deadline_in(shared().options.session_idle_time);
      return result;
    } catch (...) {
      // Nobody knows how far the cell has got, and it may still be running.
      lose("the host failed while a cell ran");
      throw;
    }
  }

  CheckRequest check_request() const {
    CheckRequest request = supplies_.due_names();
    request.history = history_;
    return request;
  }

  // For those who ask without a turn.
  void publish() {
    CheckRequest next = check_request();
    const std::lock_guard lock(mutex_);
    next_check_ = std::move(next);
    published_state_ = has_run_;
  }

  // So that a callback which uses its own session gets an error, and does not wait for ever.
  template <typename Returned, typename... Arguments>
  std::function<Returned(Arguments...)> marked(std::function<Returned(Arguments...)> callback) {
    return [this, callback = std::move(callback)](Arguments... arguments) {
      const void* const before = std::exchange(session_being_served, this);
      const auto restore = [before](const State*) { session_being_served = before; };
      const std::unique_ptr<const State, decltype(restore)> restoring(this, restore);
      return callback(std::forward<Arguments>(arguments)...);
    };
  }

  void refuse_own_callback() const {
    if (session_being_served == this) {
      throw std::logic_error("A session cannot be used by its own host function or listener.");
    }
  }

  executor::Job job_for_cell(const RunRequest& request) {
    executor::Job job = job_for_session(policy(), settings_, request);
    job.last_cell_was_ok = last_cell_was_ok_;
    supplies_.lend_to(job);
    functions_.clear();
    for (const HostFunction& function : job.functions) {
      functions_.push_back({function.name, marked(function.call)});
    }
    job.functions = functions_;
    job.on_output = job.on_output ? marked(job.on_output) : job.on_output;
    return job;
  }

  // Gives what went wrong.
  std::optional<RunResult> open(const std::stop_token& stop) {
    if (child_) {
      return std::nullopt;
    }
    auto selected = shared().select_backend(policy().profile, stop);
    if (!selected) {
      return selected.error();
    }
    if (!idle_watch_.joinable()) {
      idle_watch_ = thread_without_signals([this](const auto& done) { watch_idleness(done); });
    }
    const std::size_t most = shared().options.max_sessions;
    auto opened =
        ++shared().sessions <= most
            ? selected->backend->open_session(job_for_cell({}), stop)
            : tl::unexpected(executor::failure(ErrorCode::kTooManySessions, std::to_string(most)));
    if (!opened) {
      --shared().sessions;
      return opened.error();
    }
    selected_ = *std::move(selected);
    child_ = *std::move(opened);
    return std::nullopt;
  }

  void release_child() {
    if (child_) {
      child_.reset();
      --shared().sessions;
    }
  }

  void forget() {
    release_child();
    history_ = {};
    libraries_named_.clear();
    continuity_ = has_run_ ? Continuity::Kind::kRestartedSession : continuity_;
    has_run_ = last_cell_was_ok_ = false;
    supplies_.start_afresh();
  }

  // Between cells. The next result tells it.
  void lose(std::string cause) {
    if (has_run_) {
      untold_loss_ = std::move(cause);
    }
    forget();
  }

  void watch_idleness(const std::stop_token& done) {
    while (true) {
      Clock::time_point next;
      {
        const Turn turn(*this, done);
        if (!turn.granted()) {
          return;
        }
        const std::chrono::milliseconds idle = shared().options.session_idle_time;
        if (child_ && Clock::now() >= expires_) {
          lose(fmt::format("it was idle for {:g} s", std::chrono::duration<double>(idle).count()));
        }
        next = child_ ? expires_ : deadline_in(std::max(idle, std::chrono::milliseconds(100)));
      }
      std::unique_lock lock(mutex_);
      std::condition_variable_any().wait_until(lock, done, next, [] { return false; });
      if (done.stop_requested()) {
        return;
      }
    }
  }

  RunResult offer_and_run(std::string_view source, const RunRequest& request,
                          const std::stop_token& stop, Report& report) {
    std::optional<RunError> error = error_in_cell_request(request, policy());
    error = error ? error : supplies_.offer(request, policy(), settings_.memory_bytes);
    if (error) {
      return bad_request(*std::move(error));
    }
    // A child that turns out to be gone is replaced, and the cell checked as the first.
    constexpr int kMostAttempts = 3;
    for (int attempt = 1;; ++attempt) {
      report = validator_.check(source, check_request());
      if (!report.approved) {
        return refuse(report.findings, stop);
      }
      std::optional<RunResult> failed = missing_approval(policy(), request, shared().options);
      failed = failed ? failed : open(stop);
      failed = failed ? failed : too_new_for_runtime(report);
      if (failed) {
        if (is_bad_input(*failed)) {
          supplies_.drop_offer();
        }
        return *std::move(failed);
      }
      executor::Job job = job_for_cell(request);
      job.source = report.approved->text();
      executor::CellOutcome outcome = child_->run(job, stop);
      if (outcome.began || !outcome.result.state_lost) {
        return record(report, std::move(outcome), stop);
      }
      lose("its interpreter had ended");
      // An approval was for the cell after those that are gone.
      if (attempt == kMostAttempts || (policy().needs_approval && untold_loss_)) {
        outcome.result.state_lost = false;
        return std::move(outcome.result);
      }
    }
  }

  RunResult refuse(std::vector<Finding> findings, const std::stop_token& stop) {
    RunResult result = runner_.denied_cell(validator_, std::move(findings), stop);
    // A loss that is still untold has a notice of its own.
    if (continuity_ == Continuity::Kind::kRestartedSession && !untold_loss_ &&
        misses_a_name(result.findings)) {
      result.notices.emplace_back(reminder_of_names(continuity_));
    }
    // What came with the cell waits for the next one, unless it would get every cell refused.
    if (supplies_.has_offer() && !validator_.check("", check_request()).allowed()) {
      supplies_.drop_offer();
      result.notices.emplace_back(
          "The inputs, files and functions that came with the cell were not taken.");
    }
    return result;
  }

  std::optional<RunResult> too_new_for_runtime(Report& report) const {
    const int python = selected_.runtime ? selected_.runtime->python_minor : kNewestPython;
    if (python >= policy().python.value_or(kNewestPython)) {
      return std::nullopt;
    }
    Checked again = check_syntax(report.source, policy(), python);
    if (again.allowed()) {
      return std::nullopt;
    }
    report = {again.findings, std::move(report.source)};
    return RunResult{RunStatus::kDenied, std::move(again.findings)};
  }

  // A worker has done this itself.
  void complete_hint(RunResult& result, std::string_view source) {
    if (!selected_.runtime) {
      return;
    }
    if (result.error) {
      add_reminder(result, policy(),
                   {continuity_, settings_.keep.has_value(), supplies_.file_names()});
      add_library_hints(result, source, policy(), *selected_.runtime, libraries_named_);
    }
    libraries_named_.merge(libraries_named_in(source, policy()));
  }

  RunResult record(const Report& report, executor::CellOutcome outcome,
                   const std::stop_token& stop) {
    RunResult& result = outcome.result;
    const bool completed =
        result.status == RunStatus::kOk && !contains(result.notices, executor::kEndedEarly);
    if (result.status != RunStatus::kDenied) {
      result.findings = report.findings;
    }
    complete_hint(result, report.approved->text());
    guard_table(result, policy(), shared().options, stop);
    last_cell_was_ok_ = result.status == RunStatus::kOk;
    // A reset or a close is waiting for this cell.
    result.state_lost = result.state_lost || waiting_ends_ > 0;
    if (outcome.began && !outcome.inputs_failed) {
      history_ =
          History(*report.approved, completed ? CellEnding::kCompleted : CellEnding::kFailed);
      has_run_ = true;
      supplies_.deliver();
      // A worker's session has said it already.
      if (!result.state_lost && was_cut_short(result.status) &&
          !contains(result.notices, kStateKept)) {
        result.notices.emplace_back(kStateKept);
      }
    } else if (is_bad_input(result) ||
               (outcome.inputs_failed && result.status != RunStatus::kCancelled)) {
      supplies_.drop_offer();
    }
    if (result.kept_files && policy().may_use(Capability::kReadFile)) {
      supplies_.replace_files(*result.kept_files);
    }
    if (result.state_lost) {
      forget();
    }
    return std::move(result);
  }

  const Validator validator_;
  const Runner runner_;
  const std::optional<RunError> start_error_;

  // For the holder of the turn.
  SessionSupplies supplies_;
  const RunRequest settings_;
  std::vector<HostFunction> functions_;
  History history_;
  LibraryNames libraries_named_;
  Continuity::Kind continuity_ = Continuity::Kind::kSession;
  SelectedBackend selected_;
  std::unique_ptr<executor::BackendSession> child_;
  bool has_run_ = false;
  bool last_cell_was_ok_ = false;
  // The cause of a loss between cells.
  std::optional<std::string> untold_loss_;
  Clock::time_point expires_;

  mutable std::mutex mutex_;
  std::condition_variable_any turn_ended_;
  bool busy_ = false;
  bool closed_ = false;
  std::atomic<int> waiting_ends_ = 0;
  std::stop_source stop_turn_;
  CheckRequest next_check_;
  bool published_state_ = false;

  std::jthread idle_watch_;
};

Session::Session(Validator validator, Runner runner, RunRequest start)
    : state_(std::make_unique<State>(std::move(validator), std::move(runner), std::move(start))) {}

// No call is under way, so there is no cell to cancel.
Session::~Session() = default;

std::optional<RunError> Session::warm_up(const std::stop_token& stop) {
  return state_->warm_up(stop);
}

Report Session::check(std::string_view source, const CheckRequest& request) const {
  return state_->check(source, request);
}

CellRun Session::run(std::string_view source, const RunRequest& request,
                     const std::stop_token& stop) {
  return state_->run(source, request, stop);
}

bool Session::has_state() const { return state_->has_state(); }

void Session::reset() { state_->end(false); }

void Session::close() { state_->end(true); }

}  // namespace snipgate
