// record_rate WRITERS CALLERS SECONDS --SETTING=VALUE...
// Prints how many runs a second the store records: the admission, the start and the end of each,
// with a job id and an answer of 2 KB, by the worker's own code. No snippet runs.
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <future>
#include <stdexcept>
#include <thread>

#include "base/random_name.h"
#include "worker/job_result.h"
#include "worker/store/job_closing.h"
#include "worker/store/job_store.h"

namespace snipgate::worker {
namespace {

template <typename Value>
Value required(tl::expected<Value, std::string> result) {
  return result ? *std::move(result) : throw std::runtime_error(result.error());
}

void record_run(Store& store, JobStore& jobs, const Principal& caller, const Report& report) {
  static const JobResult kResult{{.status = RunStatus::kOk}};
  static const Json kOutcome = outcome_json(kResult, "");
  static const std::string kAnswer(2000, 'x');
  const JobRequest request{.route = kRunRoute,
                           .caller = &caller,
                           .profile = &caller.profiles.front(),
                           .job_id = random_name(16),
                           .source = report.source,
                           .may_be_repeat = true,
                           .fingerprint = random_name(32)};
  find_job(*store.connect(), caller.name, request.job_id);
  OpenRecord record = jobs.admit({request, report, store.lease().term()}).value().value();
  if (!jobs.start(record, request, std::chrono::seconds(1), nullptr)) {
    throw std::runtime_error("a run did not start");
  }
  close_own_job(store, record, {kResult.run, kOutcome, kAnswer, true}, "");
}

double record_rate(const std::vector<std::string>& words) {
  std::map<std::string, std::string> flags = {{"store_connections", words.at(0)},
                                              {"runs_per_minute", "60000000"},
                                              {"runs_per_day", "1000000000"},
                                              {"record_mib_per_day", "1000000"}};
  for (const std::string& word : std::span(words).subspan(3)) {
    std::string key = word.substr(2, word.find('=') - 2);
    std::ranges::replace(key, '-', '_');
    flags[key] = word.substr(word.find('=') + 1);
  }
  const Settings settings = required(load_settings(flags));
  const StateFolder folder = required(StateFolder::claim(settings.state, !settings.store.empty()));
  const NamedPolicy profile{"analysis", std::get<Validator>(Validator::from_profile("analysis"))};
  const Report report = profile.validator.check("result = sum(range(10))");
  std::vector<Principal> callers(std::stoul(words.at(1)));
  for (Principal& it : callers) {
    it = {.name = random_name(4), .profiles = {profile}, .budget = Budget(settings)};
  }
  Log log(STDERR_FILENO);
  Store store(required(store_address(settings)), settings, {random_name(8)}, "", log);
  JobStore jobs(store, settings, callers.size());

  const Clock::time_point began = Clock::now();
  const double wanted_ms = std::stod(words.at(2)) * 1000;
  std::atomic<std::uint64_t> runs = 0;
  std::vector<std::future<void>> writers(std::stoul(words.at(0)));
  for (std::size_t at = 0; at < writers.size(); ++at) {
    writers[at] = std::async(std::launch::async, [&, at] {
      for (; milliseconds_since(began) < wanted_ms; ++runs) {
        record_run(store, jobs, callers.at(at % callers.size()), report);
      }
    });
  }
  for (std::future<void>& writer : writers) {
    writer.get();
  }
  store.flush();
  return static_cast<double>(runs) * 1000 / milliseconds_since(began);
}

}  // namespace
}  // namespace snipgate::worker

int main(int count, char** words) try {
  if (count < 4) {
    throw std::runtime_error("usage: record_rate WRITERS CALLERS SECONDS --SETTING=VALUE...");
  }
  std::printf("%.1f\n", snipgate::worker::record_rate({words + 1, words + count}));
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "record_rate: %s\n", error.what());
  return 2;
}
