#include <algorithm>
#include <atomic>
#include <future>
#include <thread>

#include "apps/cli/console.h"
#include "apps/cli/files.h"
#include "apps/cli/progress.h"

namespace snipgate::cli {
namespace {

// One result for each path, in the same order.
std::vector<Result<Report>> check_all(const Validator& validator,
                                      const std::vector<std::string>& paths,
                                      const Arguments& arguments) {
  std::vector<Result<Report>> reports(paths.size());
  std::atomic<std::size_t> next = 0;
  Progress progress(paths.size());
  const auto work = [&] {
    for (std::size_t at = next++; at < paths.size(); at = next++) {
      const Result<std::string> source = read_source(paths[at], validator.read_limit());
      if (const Error* error = std::get_if<Error>(&source)) {
        reports[at] = *error;
      } else {
        reports[at] = validator.check(std::get<std::string>(source), {arguments.inputs});
      }
      progress.advance();
    }
  };
  const std::size_t jobs =
      arguments.jobs > 0 ? arguments.jobs : std::thread::hardware_concurrency();
  std::vector<std::future<void>> workers;
  for (std::size_t started = 1; started < std::min(jobs, paths.size()); ++started) {
    workers.push_back(std::async(std::launch::async, work));
  }
  work();
  for (std::future<void>& worker : workers) {
    worker.get();
  }
  return reports;
}

}  // namespace

Exit check_command(const Arguments& arguments) {
  const Result<Validator> loaded = load_validator(arguments);
  if (const Error* error = std::get_if<Error>(&loaded)) {
    return complain(error->message);
  }
  if (std::count(arguments.paths.begin(), arguments.paths.end(), "-") > 1) {
    return complain("standard input can be read only once");
  }
  const auto& validator = std::get<Validator>(loaded);
  // What cannot be read is reported, and the rest is still checked.
  std::vector<Error> unread;
  std::vector<std::string> paths;
  for (const std::string& path : arguments.paths) {
    const Result<std::vector<std::string>> listed = list_sources(path);
    if (const auto* found = std::get_if<std::vector<std::string>>(&listed)) {
      paths.insert(paths.end(), found->begin(), found->end());
    } else {
      unread.push_back(std::get<Error>(listed));
    }
  }
  std::vector<Result<Report>> reports = check_all(validator, paths, arguments);
  std::vector<CheckedFile> files;
  Exit status = Exit::kOk;
  for (std::size_t at = 0; at < paths.size(); ++at) {
    if (Report* report = std::get_if<Report>(&reports[at])) {
      status = std::max(status, report->allowed() ? Exit::kOk : Exit::kDenied);
      files.push_back({paths[at], std::move(*report)});
    } else {
      unread.push_back(std::get<Error>(reports[at]));
    }
  }
  for (const Error& error : unread) {
    status = complain(error.message);
  }
  return print(render_check(validator, files, unread, render_options(arguments.format)), status);
}

}  // namespace snipgate::cli
