#include "api/render/wording.h"

#include <fmt/format.h>

#include "analyzer/source/text.h"
#include "base/printed_text.h"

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

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace snipgate
