// Metrics for Prometheus. No label comes from a request, so their number is bounded.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

namespace snipgate::worker {

// A gauge or a counter that is kept elsewhere, and read when the page is rendered.
struct MetricSample {
  std::string_view name;
  std::string_view help;
  std::uint64_t value = 0;
};

class Metrics {
 public:
  void count_request(std::string_view route, int status, std::string_view error_type,
                     double seconds);
  void count_run(const std::string& profile, std::string_view status, double wait_seconds,
                 double run_seconds);

  // In the text format, version 0.0.4.
  std::string page(const std::vector<MetricSample>& samples) const;

 private:
  static constexpr std::array kBounds = {0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10.0, 30.0, 120.0};

  struct Histogram {
    void add(double seconds);

    std::array<std::uint64_t, kBounds.size()> buckets{};
    std::uint64_t count = 0;
    double sum = 0;
  };

  // The key is the labels, as they appear on the page.
  using Counters = std::map<std::string, std::uint64_t>;
  using Histograms = std::map<std::string, Histogram>;

  mutable std::mutex mutex_;
  Counters requests_;
  Counters errors_;
  Counters runs_;
  Histograms request_times_;
  Histograms wait_times_;
  Histograms run_times_;
};

}  // namespace snipgate::worker
