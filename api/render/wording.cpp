#include "api/render/wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "analyzer/source/text.h"
#include "base/display_html.h"
#include "base/printed_text.h"
#include "snipgate/printable.h"

namespace snipgate {

std::string marked_lines(std::string_view text, std::string_view mark) {
  std::string lines;
  while (!text.empty()) {
    lines.append(mark).append(take_field(text, "\n")).append("\n");
  }
  return lines;
}

PrintedText excerpt_of_result(const RunResult& result) {
  constexpr std::size_t kLongest = 4000;
  return both_ends(result.result.value_or(""), kLongest);
}

bool needs_preview(const RunResult& result) {
  return result.table && std::ranges::none_of(result.displays, [](const Display& it) {
           return !it.truncated && it.content.starts_with(kReturnedTableStart);
         });
}

std::string summary_of_calls(const std::vector<HostCall>& calls) {
  struct Tally {
    std::size_t made = 0;
    std::size_t failed = 0;
  };
  std::map<std::string_view, Tally> tallies;
  for (const HostCall& call : calls) {
    Tally& tally = tallies[call.function];
    ++tally.made;
    tally.failed += call.ok ? 0 : 1;
  }
  std::string text;
  for (const auto& [function, tally] : tallies) {
    text += fmt::format("{}`{}` {}{}", text.empty() ? "" : ", ", printable(function),
                        tally.made == 1 ? "once" : counted(tally.made, "time"),
                        tally.failed == 0 ? "" : fmt::format(" ({} failed)", tally.failed));
  }
  return text;
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace snipgate
