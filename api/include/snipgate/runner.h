// Running an approved snippet in the sandbox.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "snipgate/run.h"
#include "snipgate/validator.h"

namespace snipgate {

// The request's inputs and functions, for the check that comes before the run.
CheckRequest declared_by(const RunRequest& request);

enum class BackendKind : std::uint8_t { kProcess, kContainer, kRemote };

// How to reach `snipgate serve`.
struct WorkerOptions {
  // Left unset: SNIPGATE_WORKER.
  std::optional<std::string> url;
  // Left unset: SNIPGATE_TOKEN, then the content of SNIPGATE_TOKEN_FILE.
  std::optional<std::string> token;
  // The authorities to trust. Left unset: SNIPGATE_WORKER_CA_FILE, then the system's.
  std::optional<std::string> ca_file;
  // Lets the token go unencrypted to another machine, as does SNIPGATE_PLAIN_HTTP=1.
  bool plain_http = false;
  // How long to keep trying while the worker is busy or out of reach.
  std::chrono::milliseconds patience{5000};
};

struct RunnerOptions {
  // Left unset: SNIPGATE_PYTHON, then the first interpreter found that has numpy and pandas.
  // In a container it is the image's, and `python3` if left unset.
  std::optional<std::string> python;
  // How many warm interpreters may be kept, each for one run at a time. With none, each run starts
  // its own and loads only what its snippet imports.
  std::size_t pool_size = 8;
  // A program and its arguments. It gets each table as CSV on its standard input, and refuses it
  // unless it exits with 0.
  std::vector<std::string> judge;
  std::chrono::milliseconds judge_time{30'000};

  BackendKind backend = BackendKind::kProcess;
  // For containers. Left unset: SNIPGATE_ENGINE, then `podman`, then `docker`.
  std::optional<std::string> engine;
  // From a built-in profile to the image for it and for the policies that extend it.
  std::map<std::string, std::string> images;
  // For the other profiles. Left unset: SNIPGATE_IMAGE_ and the profile in capitals, then
  // SNIPGATE_IMAGE, then `localhost/snipgate`.
  std::optional<std::string> image;
  WorkerOptions worker;

  // How many sessions may have an interpreter at a time. A further one is `unavailable`.
  std::size_t max_sessions = 64;
  // A session that runs no cell for this long loses its state.
  std::chrono::milliseconds session_idle_time = std::chrono::hours(1);
};

// The libraries that a policy allows, by import name, without the standard library.
struct Libraries {
  std::vector<std::string> installed;
  std::vector<std::string> missing;
};

// Safe to use from several threads. Without a usable interpreter or sandbox, every run is
// `unavailable`, with the reason.
class Runner {
 public:
  explicit Runner(const RunnerOptions& options = {});

  // Starts up to `count` interpreters for the validator's policy and waits for them, so that no run
  // has to. Gives what went wrong. They end with the last copy of this Runner.
  std::optional<RunError> warm_up(const Validator& validator, std::size_t count = 1,
                                  const std::stop_token& stop = {}) const;

  // Unset if the interpreter, the image or the worker cannot be asked.
  std::optional<Libraries> libraries(const Validator& validator,
                                     const std::stop_token& stop = {}) const;

  // Returns when no process of the run is left. Syntax that is too new for the interpreter is
  // `denied`.
  RunResult run(const ApprovedSnippet& snippet, const std::stop_token& stop = {}) const;
  RunResult run_with(const ApprovedSnippet& snippet, const RunRequest& request,
                     const std::stop_token& stop = {}) const;
  // The result for a snippet that was refused. Its hints can name what is installed.
  RunResult denied(const Validator& validator, std::vector<Finding> findings,
                   const std::stop_token& stop = {}) const;
  // The same for a cell, which may count on the variables of earlier ones.
  RunResult denied_cell(const Validator& validator, std::vector<Finding> findings,
                        const std::stop_token& stop = {}) const;

 private:
  friend class Session;
  RunResult attempt(const ApprovedSnippet& snippet, const RunRequest& request,
                    const std::stop_token& stop) const;

  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace snipgate
