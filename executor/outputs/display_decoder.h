// Collects what `display()` and a last expression show, as the frames arrive. Any may be forged.
//
// A kDisplay frame's first field says what it is:
//   value     its number (0 for the last expression), whether it was cut, its text, and its table
//             (see display_table.h) or nothing
//   chart     the same, with a plotly figure as JSON in place of the table
//   returned  the number of the value that shows `df` as the run returns it
//   clear     drop the values so far
//   more, failed, no-picture    each leads to a notice
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "executor/frames.h"
#include "executor/job.h"
#include "snipgate/run.h"

namespace snipgate::executor {

// Of `display()` in one run. harness/displays.py has the same two numbers.
inline constexpr std::size_t kMostDisplays = 100;
inline constexpr std::size_t kMostDisplayTableBytes = std::size_t{1} << 18U;

inline constexpr std::string_view kChartType = "application/vnd.plotly.v1+json";

// Whether it can be the content of a display of that type.
bool is_chart_json(std::string_view text);

// The size of the largest frame.
std::uint64_t most_display_bytes(const OutputLimits& limits);

// The values of `display()` share the cap on printed text. The last expression has it to itself.
class DisplayCollector {
 public:
  explicit DisplayCollector(const OutputLimits& limits);

  // False for a frame that is not a display, or may not stand here.
  bool consume(const Frame& frame);
  // However the run ended.
  void add_to(RunResult& result) const;

 private:
  bool take_value(const std::vector<std::string_view>& fields);
  void add_displayed(std::uint64_t number, Display display);

  std::uint64_t most_characters_;
  std::uint64_t most_bytes_;
  std::map<std::uint64_t, Display> displayed_;
  std::optional<Display> last_;
  std::optional<std::uint64_t> returned_;
  std::set<std::string_view> notices_;
};

}  // namespace snipgate::executor
