// The C API's runners and one-off runs.
#include "api/c/run_handles.h"
#include "api/check/libraries.h"
#include "snipgate/tool.h"

using namespace snipgate;
using namespace snipgate::c_api;

snipgate_runner* snipgate_runner_new(const char* python, const char* image, size_t pool_size,
                                     char** error) {
  return guarded(error, [&] {
    RunnerOptions options{.pool_size = pool_size};
    if (python != nullptr) {
      options.python = python;
    }
    if (image != nullptr) {
      options.backend = BackendKind::kContainer;
      options.image = image;
    }
    return new snipgate_runner{Runner(options)};
  });
}

snipgate_runner* snipgate_runner_new_remote(const char* url, const char* token, char** error) {
  const auto if_given = [](const char* text) {
    return text != nullptr ? std::optional<std::string>(text) : std::nullopt;
  };
  return guarded(error, [&] {
    return new snipgate_runner{
        Runner({.backend = BackendKind::kRemote, .worker = {if_given(url), if_given(token)}})};
  });
}

int snipgate_runner_warm_up(const snipgate_runner* runner, const snipgate_validator* validator,
                            size_t count, const snipgate_request* request, char** error) {
  return guarded(error, [&] {
    throw_if_set(given(runner, "runner")
                     ->it.warm_up(given(validator, "validator")->it, count, token_of(request)));
    return 1;
  });
}

char* snipgate_runner_libraries(const snipgate_runner* runner, const snipgate_validator* validator,
                                const snipgate_request* request, char** error) {
  return guarded(error, [&] {
    const Runner& sandbox = given(runner, "runner")->it;
    const auto found = sandbox.libraries(given(validator, "validator")->it, token_of(request));
    char* const copy = copy_of(libraries_as_json(found));
    return copy != nullptr ? copy : throw std::bad_alloc();
  });
}

void snipgate_runner_free(snipgate_runner* runner) { delete runner; }

snipgate_result* snipgate_run(const snipgate_runner* runner, const snipgate_validator* validator,
                              const char* source, size_t size, const snipgate_request* request,
                              char** error) {
  return guarded(error, [&] {
    const Runner& sandbox = given(runner, "runner")->it;
    const Validator& it = given(validator, "validator")->it;
    const RunRequest& supplied = supplied_by(request);
    Report report = it.check(bytes_of(source, size, "source"), declared_by(supplied));
    RunResult run = report.approved
                        ? sandbox.run_with(*report.approved, supplied, token_of(request))
                        : sandbox.denied(it, report.findings, token_of(request));
    return new snipgate_result{it, {"-", std::move(report)}, std::move(run)};
  });
}

snipgate_result* snipgate_tool_figures(const snipgate_runner* runner, const snipgate_result* run,
                                       const snipgate_request* request, char** error) {
  return guarded(error, [&] {
    const Runner& sandbox = given(runner, "runner")->it;
    RunResult figures{.status = RunStatus::kOk};
    if (given(run, "run")->run) {
      figures.artifacts =
          tool_figures(sandbox, run->run->artifacts, kFigureBytes, token_of(request));
    }
    return new snipgate_result{run->validator, run->checked, std::move(figures)};
  });
}
