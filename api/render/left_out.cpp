#include "api/render/left_out.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <nlohmann/json.hpp>

#include "api/render/wording.h"

namespace snipgate {
namespace {

constexpr std::size_t kMostNamedPaths = 5;
constexpr std::size_t kMostNamedTools = 20;

std::string first_few(std::span<const std::string> names, std::size_t most) {
  const std::string shown =
      fmt::format("{}", fmt::join(names.first(std::min(most, names.size())), ", "));
  return names.size() > most ? fmt::format("{} and {} more", shown, names.size() - most) : shown;
}

std::string calls_by_tool(const std::map<std::string, std::size_t>& calls) {
  std::vector<std::string> names;
  for (const auto& [tool, count] : calls) {
    if (count > 0) {
      names.push_back(fmt::format("`{}` ({})", tool, count));
    }
  }
  return first_few(names, kMostNamedTools);
}

}  // namespace

std::vector<std::string> skipped_lines(std::span<const SkippedInput> skipped) {
  std::map<std::string_view, std::vector<std::string>> by_reason;
  for (const SkippedInput& input : skipped) {
    by_reason[input.reason].push_back(input.path);
  }
  std::vector<std::string> lines;
  lines.reserve(by_reason.size());
  for (const auto& [reason, paths] : by_reason) {
    lines.push_back(fmt::format("Skipped {} ({}): {}.", counted(paths.size(), "path"), reason,
                                first_few(paths, kMostNamedPaths)));
  }
  return lines;
}

std::vector<std::string> left_out_lines(const LeftOut& left_out) {
  std::vector<std::string> lines;
  if (const std::string calls = calls_by_tool(left_out.tool_calls); !calls.empty()) {
    lines.push_back("Skipped the calls of " + calls + ".");
  }
  for (const auto& [tool, count] : left_out.tool_calls) {
    if (count == 0) {
      lines.push_back(fmt::format("`--skip-tool {}` matched no call.", tool));
    }
  }
  if (!left_out.unchecked_calls.empty()) {
    lines.push_back("No Python was found in calls of " + calls_by_tool(left_out.unchecked_calls) +
                    "; `--skip-tool NAME` leaves a tool out.");
  }
  std::vector<std::string> records;
  records.reserve(left_out.records.size());
  for (const auto& [noun, count] : left_out.records) {
    records.push_back(counted(count, noun));
  }
  if (!records.empty()) {
    lines.push_back(fmt::format("Left out: {}.", fmt::join(records, ", ")));
  }
  return lines;
}

nlohmann::ordered_json skipped_json(std::span<const SkippedInput> skipped) {
  nlohmann::ordered_json list = nlohmann::ordered_json::array();
  for (const SkippedInput& input : skipped) {
    list.push_back({{"path", input.path}, {"reason", input.reason}});
  }
  return list;
}

nlohmann::ordered_json left_out_json(const LeftOut& left_out) {
  return {{"skipped_calls", left_out.tool_calls},
          {"unchecked_calls", left_out.unchecked_calls},
          {"records", left_out.records}};
}

}  // namespace snipgate
