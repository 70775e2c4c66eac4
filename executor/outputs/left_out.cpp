#include "executor/outputs/left_out.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include <algorithm>

#include "base/printed_text.h"

namespace snipgate::executor {

std::string quoted_names(const std::vector<std::string>& names) {
  constexpr std::uint64_t kLongestName = 120;
  // The last, so that no reader is handed a path that leads out of its folder.
  static const RE2 unsafe(R"([`\n\t]|\.\./)");
  std::vector<std::string> quoted;
  for (std::size_t at = 0; at < std::min(names.size(), kMostNamedFiles); ++at) {
    PrintedText name = clean_text(names[at], kLongestName);
    RE2::GlobalReplace(&name.text, unsafe, "?");
    quoted.push_back(fmt::format("`{}{}`", name.text, name.truncated ? "…" : ""));
  }
  return fmt::format("{}{}", fmt::join(quoted, ", "),
                     names.size() > kMostNamedFiles ? " and more" : "");
}

std::string left_out_notice(const std::vector<std::string>& names, std::string_view reason) {
  return fmt::format("{} {} left out: {}.", quoted_names(names), names.size() == 1 ? "was" : "were",
                     reason);
}

}  // namespace snipgate::executor
