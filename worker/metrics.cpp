#include "worker/metrics.h"

#include <fmt/format.h>

namespace snipgate::worker {
namespace {

std::string label(std::string_view name, std::string_view value) {
  std::string text = std::string(name) + "=\"";
  for (const char c : value) {
    text += c == '"' || c == '\\' || c == '\n' ? "\\" : "";
    text += c == '\n' ? 'n' : c;
  }
  return text + '"';
}

std::string heading(std::string_view name, std::string_view help, std::string_view type) {
  return fmt::format("# HELP snipgate_{0} {1}\n# TYPE snipgate_{0} {2}\n", name, help, type);
}

}  // namespace

void Metrics::Histogram::add(double seconds) {
  for (std::size_t at = 0; at < kBounds.size(); ++at) {
    buckets.at(at) += seconds <= kBounds.at(at) ? 1 : 0;
  }
  ++count;
  sum += seconds;
}

void Metrics::count_request(std::string_view route, int status, std::string_view error_type,
                            double seconds) {
  const std::string by_route = label("route", route);
  const std::lock_guard lock(mutex_);
  ++requests_[by_route + "," + label("code", std::to_string(status))];
  request_times_[by_route].add(seconds);
  if (!error_type.empty()) {
    ++errors_[label("type", error_type)];
  }
}

void Metrics::count_run(const std::string& profile, std::string_view status, double wait_seconds,
                        double run_seconds) {
  const std::string by_profile = label("profile", profile);
  const std::lock_guard lock(mutex_);
  ++runs_[by_profile + "," + label("status", status)];
  if (run_seconds > 0) {
    wait_times_[by_profile].add(wait_seconds);
    run_times_[by_profile].add(run_seconds);
  }
}

std::string Metrics::page(const std::vector<MetricSample>& samples) const {
  std::string text;
  const auto counters = [&](std::string_view name, std::string_view help, const Counters& all) {
    text += heading(name, help, "counter");
    for (const auto& [labels, count] : all) {
      text += fmt::format("snipgate_{}{{{}}} {}\n", name, labels, count);
    }
  };
  const auto histograms = [&](std::string_view name, std::string_view help, const Histograms& all) {
    text += heading(name, help, "histogram");
    for (const auto& [labels, it] : all) {
      for (std::size_t at = 0; at < kBounds.size(); ++at) {
        text += fmt::format("snipgate_{}_bucket{{{},le=\"{}\"}} {}\n", name, labels, kBounds.at(at),
                            it.buckets.at(at));
      }
      text += fmt::format(
          "snipgate_{0}_bucket{{{1},le=\"+Inf\"}} {2}\nsnipgate_{0}_sum{{{1}}} {3}\n"
          "snipgate_{0}_count{{{1}}} {2}\n",
          name, labels, it.count, it.sum);
    }
  };
  for (const auto& [name, help, value] : samples) {
    text += heading(name, help, name.ends_with("_total") ? "counter" : "gauge");
    text += fmt::format("snipgate_{} {}\n", name, value);
  }
  const std::lock_guard lock(mutex_);
  counters("requests_total", "Requests answered.", requests_);
  counters("refusals_total", "Requests answered with an error.", errors_);
  counters("runs_total", "Jobs ended.", runs_);
  histograms("request_seconds", "From a request's head to its answer.", request_times_);
  histograms("wait_seconds", "How long a run was held or queued.", wait_times_);
  histograms("run_seconds", "How long a run took.", run_times_);
  return text;
}

}  // namespace snipgate::worker
