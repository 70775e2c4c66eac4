#include "executor/backends/container/engine.h"

#include <fmt/format.h>
#include <re2/re2.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <thread>

#include "executor/errors.h"
#include "executor/protocol/monitor.h"
#include "executor/runtime/runtime.h"

namespace snipgate::executor {
namespace {

constexpr std::chrono::seconds kEngineAnswerTime{30};

// A file in memory: unlike a pipe, it cannot fill up, and it survives a crash of ours.
Descriptor open_log() { return Descriptor(memfd_create("engine", MFD_CLOEXEC)); }

std::string end_of_log(const Descriptor& log) {
  constexpr off_t kKept = 8192;
  std::string text(kKept, '\0');
  const off_t from = std::max<off_t>(lseek(log.get(), 0, SEEK_END) - kKept, 0);
  text.resize(std::max<ssize_t>(pread(log.get(), text.data(), text.size(), from), 0));
  return text;
}

}  // namespace

tl::expected<EngineCall, int> EngineCall::start(const std::string& program,
                                                std::vector<std::string> arguments,
                                                const Descriptor& input, const Descriptor& output) {
  Descriptor errors = open_log();
  arguments.insert(arguments.begin(), program);
  return spawn({std::move(arguments)}, {input.get(), output.get(), errors.get()})
      .map([&](ProcessGroup&& process) {
        return EngineCall(std::move(process), std::move(errors));
      });
}

std::string EngineCall::last_error() const {
  std::string text = end_of_log(errors_);
  // Docker's last line only points to its help.
  RE2::Replace(&text, R"(\n(See|Run) '[^\n]*--help'[^\n]*\s*$)", "");
  return printable_line(text);
}

tl::expected<std::string, std::string> run_engine(const std::string& program,
                                                  std::vector<std::string> arguments,
                                                  const std::stop_token& stop) {
  const Descriptor output = open_log();
  const auto call = EngineCall::start(program, std::move(arguments), {}, output);
  if (!call) {
    return tl::unexpected(error_text(call.error()));
  }
  const Clock::time_point deadline = deadline_in(kEngineAnswerTime);
  while (!call->exit_status()) {
    if (stop.stop_requested() || Clock::now() > deadline) {
      return tl::unexpected(fmt::format("no answer in {} s", kEngineAnswerTime.count()));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  const std::string last_error = call->last_error();
  const ExitStatus status = *call->exit_status();
  if (status.succeeded() || (status.kind == ExitStatus::Kind::kLost && last_error.empty())) {
    return printable_line(end_of_log(output));
  }
  return tl::unexpected(last_error.empty() ? "it gave no reason" : last_error);
}

tl::expected<Engine, RunResult> find_engine(const std::optional<std::string>& requested,
                                            const std::stop_token& stop) {
  std::string program = find_program(requested.value_or("podman"));
  if (program.empty() && !requested) {
    program = find_program("docker");
  }
  if (program.empty()) {
    return tl::unexpected(failure(
        ErrorCode::kNoEngine, requested
                                  ? fmt::format("`{}` is not in PATH", printable_line(*requested))
                                  : "neither `podman` nor `docker` is in PATH"));
  }
  const auto version = run_engine(program, {"--version"}, stop);
  // Podman gives the name that it was called by, in lower case.
  const bool is_podman = version && RE2::PartialMatch(*version, "^(podman|docker)[-a-z]* version ");
  if (is_podman || (version && version->starts_with("Docker version "))) {
    return Engine{std::move(program), is_podman, *version};
  }
  return tl::unexpected(failure(
      ErrorCode::kNoEngine,
      fmt::format("`{}` {}", printable_line(program),
                  version ? "is neither Podman nor Docker" : "failed (" + version.error() + ")")));
}

}  // namespace snipgate::executor
