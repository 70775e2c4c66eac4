#include "tests/executor/backends/through_a_worker.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <csignal>

#include "executor/backends/remote/remote_backend.h"
#include "snipgate/validator.h"

namespace snipgate::executor {
namespace {

std::string toml_list(const std::vector<std::string>& words) {
  return words.empty() ? "[]" : fmt::format("['{}']", fmt::join(words, "', '"));
}

std::string policy_for(const Job& job) {
  constexpr std::array kUses = {"required", "optional", "lenient", "ignored"};
  const Limits& limits = job.limits;
  const NetworkRules network = job.network.value_or(NetworkRules{.methods = {"GET"}});
  std::vector<std::string> capabilities;
  for (const auto& [name, granted] : {std::pair{"read-file", job.guard.reads_files},
                                      {"write-file", job.guard.writes_files},
                                      {"network", job.network.has_value()}}) {
    if (granted) {
      capabilities.emplace_back(name);
    }
  }
  std::string text = fmt::format(
      R"(
imports.allow = ['numpy', 'pandas', 'requests', 'os', 'sys', 'socket', 'nonesuch']
members.allow = ['os.environ', 'os.write', 'os._exit', 'os.open', 'os.O_WRONLY', 'os.O_CREAT',
                 'os.O_TRUNC']
language.private_attributes = ['_exit']
literals.enabled = false
capabilities.grant = {}
guard.trips = {}
result = {{df = '{}', value = '{}'}}
output = {{max_characters = {}, error_messages = {}}}
limits = {{wall_seconds = 600, cpu_seconds = {}}}
network = {{domains = {}, methods = {}, private_addresses = {}, read_seconds = {}}}
)",
      toml_list(capabilities), toml_list(job.guard.trips), kUses.at(static_cast<int>(job.table)),
      kUses.at(static_cast<int>(job.result)), limits.output.text_characters, job.error_details,
      limits.cpu.count(), toml_list(network.domains), toml_list(network.methods),
      toml_list(network.private_addresses), network.read.count() / 1000);
  if (limits.workspace.bytes > 0) {
    text +=
        fmt::format("workspace = {{max_mib = {}, max_files = {}}}\nartifacts.max_count = {}\n",
                    limits.workspace.bytes >> 20U, limits.workspace.files, limits.output.artifacts);
  }
  return text;
}

}  // namespace

RunResult ThroughAWorker::run(const Job& job, const std::stop_token& stop) {
  const std::string token = "the-contracts-token";
  const std::string policy = policy_for(job);
  const std::string path = scratch_.write("policy.toml", policy);
  if (!log_) {
    std::signal(SIGPIPE, SIG_IGN);
    log_ = Descriptor(open(scratch_.write("log", "").c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  }
  if (!workers_.contains(policy)) {
    const auto settings =
        worker::load_settings({{"listen", "127.0.0.1:0"},
                               {"state", scratch_.path(std::to_string(workers_.size()))},
                               {"token_file", scratch_.write("token", token)},
                               {"policy", path},
                               {"python", runtime_paths().front()},
                               {"runs", "1"},
                               {"warm", "0"}});
    auto started = worker::Service::start(settings.value(), log_.get());
    if (!started) {
      return {.error = RunError{.message = started.error().message}};
    }
    workers_.emplace(policy, *std::move(started));
  }
  Job sent = job;
  sent.policy_digest = std::get<Validator>(Validator::from_file(path)).policy_digest();
  RunResult result =
      RemoteBackend({workers_.at(policy).url(), token}, std::chrono::seconds(5)).run(sent, stop);
  for (const Finding& it : result.findings) {
    ADD_FAILURE() << "The worker's check refuses line " << it.line << ": " << it.message;
  }
  return result;
}

TEST(Remote, SaysThatItCannotCallTheHost) {
  const std::array functions = {HostFunction{.name = "rate"}};
  Job job = plain_job("rate()");
  job.functions = functions;
  EXPECT_TRUE(ended(ThroughAWorker().run(job, {}), RunStatus::kUnavailable, "no-host-functions"));
}

}  // namespace snipgate::executor
