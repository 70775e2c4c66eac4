#include "review/init/report.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "api/render/gate.h"
#include "api/render/json.h"
#include "api/render/wording.h"
#include "snipgate/printable.h"

namespace snipgate::init {
namespace {

using Json = nlohmann::ordered_json;
using TextLines = std::vector<std::string>;

constexpr std::size_t kMostLinesShown = 20;

double rate_of(std::size_t approved, const Proposal& proposal) {
  return static_cast<double>(approved) /
         static_cast<double>(std::max<std::size_t>(proposal.total, 1));
}

std::string text_line(const std::string& text) {
  return without_log_commands(printable(text)) + "\n";
}

std::string section(const std::string& heading, const TextLines& lines,
                    std::size_t most = kMostLinesShown) {
  std::string text = lines.empty() ? "" : "\n" + text_line(heading);
  for (std::size_t at = 0; at < std::min(lines.size(), most); ++at) {
    text += text_line("  " + lines[at]);
  }
  if (lines.size() > most) {
    text += fmt::format("  ... and {} more, which --format json lists\n", lines.size() - most);
  }
  return text;
}

std::string additions_as_text(const Proposal& proposal) {
  TextLines added;
  TextLines unreviewed;
  for (const auto& [it, count] : proposal.additions) {
    added.push_back(fmt::format("{:<27} {:<27} {}", it.key, it.value(), counted(count, "output")));
    if (it.unreviewed) {
      unreviewed.push_back(it.text);
    }
  }
  return section("Added:", added, added.size()) +
         section("Review these. They have no API table, so only the sandbox confines what they do:",
                 unreviewed, unreviewed.size());
}

// A long list is cut, so each cause gets a line before any gets a second.
TextLines risky_lines(const Proposal& proposal) {
  std::map<std::string, std::size_t> seen;
  std::multimap<std::size_t, std::string> by_turn;
  for (const RiskySnippet& it : proposal.risky) {
    by_turn.emplace(proposal.risky.size() > kMostLinesShown ? seen[it.name]++ : 0,
                    fmt::format("{}:{}: {}", it.path, it.line, it.reason));
  }
  TextLines lines;
  for (const auto& [turn, line] : by_turn) {
    lines.push_back(line);
  }
  return lines;
}

std::string refusals_as_text(const Proposal& proposal) {
  const TextLines risky = risky_lines(proposal);
  TextLines omitted;
  for (const Omission& it : proposal.omissions) {
    omitted.push_back(fmt::format("{}{} ({}, first at {}): {}", it.rule,
                                  it.name.empty() ? "" : " `" + it.name + "`",
                                  counted(it.outputs, "output"), it.place, it.reason));
  }
  TextLines looser;
  for (const auto& [profile, count] : proposal.looser_profiles) {
    looser.push_back(fmt::format("--profile {}: {}", profile, counted(count, "output")));
  }
  return section(fmt::format("Still refused, since only a risky grant would let {} pass:",
                             counted(risky.size(), "output")),
                 risky) +
         section("Left out:", omitted) +
         section("A looser profile would approve some of those, if you choose it:", looser);
}

std::string unchecked_as_text(const InitReport& report) {
  TextLines skipped;
  for (const SkippedInput& it : report.skipped) {
    skipped.push_back(fmt::format("{} ({})", it.path, it.reason));
  }
  TextLines records;
  for (const auto& [tool, count] : report.left_out.tool_calls) {
    records.push_back(fmt::format("{} of the tool `{}`", counted(count, "call"), tool));
  }
  for (const auto& [kind, count] : report.left_out.records) {
    records.push_back(counted(count, kind));
  }
  for (const auto& [tool, count] : report.left_out.unchecked_calls) {
    records.push_back(fmt::format(
        "{} of the tool `{}` without Python, whose outputs are refused; see --skip-tool",
        counted(count, "call"), tool));
  }
  const TextLines& broken = report.proposal.broken;
  return section(counted(broken.size(), "broken line") + ":", broken) +
         section(fmt::format("Skipped {}:", counted(skipped.size(), "path")), skipped) +
         section("Not checked:", records);
}

std::string rates_as_text(const InitReport& report) {
  const Proposal& it = report.proposal;
  const auto approved = [&it](std::size_t count) {
    return fmt::format("{} of {} approved ({:.5g}%)", count, counted(it.total, "output"),
                       100 * rate_of(count, it));
  };
  return "\n" +
         text_line(fmt::format("Before: {} under the policy {}.", approved(it.approved_before),
                               report.before)) +
         fmt::format("After:  {}: {} refused, {} without code, {}.\n", approved(it.approved_after),
                     refused_after(it), it.without_code, counted(it.broken.size(), "broken line"));
}

Json addition_json(const Addition& it, std::size_t count) {
  Json entry = {{"key", it.key}, {"value", it.text}, {"outputs", count}};
  if (it.shape == Shape::kModuleName) {
    entry["key"] = fmt::format("{}.{}", it.key, it.text);
    entry["value"] = it.module;
  } else if (it.shape == Shape::kLimit) {
    entry["value"] = it.limit;
  } else if (it.shape == Shape::kFlag) {
    entry["value"] = true;
  }
  if (it.unreviewed) {
    entry["unreviewed"] = true;
  }
  return entry;
}

Json rates_json(const Proposal& it) {
  const auto approved = [&it](std::size_t count) {
    return Json{{"approved", count}, {"rate", rate_of(count, it)}};
  };
  return {{"total", it.total},
          {"before", approved(it.approved_before)},
          {"after", approved(it.approved_after)},
          {"refused", refused_after(it)},
          {"without_code", it.without_code},
          {"broken", it.broken.size()}};
}

template <typename Items, typename Convert>
Json list_json(const Items& items, const Convert& convert) {
  Json list = Json::array();
  for (const auto& item : items) {
    list.push_back(convert(item));
  }
  return list;
}

}  // namespace

std::string report_as_text(const InitReport& report) {
  const Proposal& proposal = report.proposal;
  std::string text = text_line(fmt::format(
      "{} extends the profile `{}`.",
      report.path.empty() ? "The policy" : "Wrote " + report.path + ", which", proposal.profile));
  if (const ProfileNeed& need = proposal.profile_need; need.outputs > 0) {
    text += text_line(fmt::format(
        "It was chosen over `{}` for {}, first at {}. To choose another, pass --profile.",
        need.tighter, counted(need.outputs, "output"), need.place));
  }
  if (!report.workflow_path.empty()) {
    text += text_line("Wrote " + report.workflow_path + ".");
  }
  if (proposal.total == 0) {
    return text + "Edit it, or fit it to recorded outputs with --from PATH --force.\n";
  }
  text += additions_as_text(proposal) + refusals_as_text(proposal) + unchecked_as_text(report) +
          rates_as_text(report);
  if (!report.next_command.empty()) {
    text += text_line("Next, store the baseline: " + report.next_command);
  }
  return text;
}

std::string report_as_json(const InitReport& report) {
  const Proposal& proposal = report.proposal;
  const auto or_null = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
  Json document = {{"version", 1},
                   {"path", or_null(report.path)},
                   {"workflow", or_null(report.workflow_path)},
                   {"profile", proposal.profile},
                   {"text", proposal.text},
                   {"outputs", proposal.total == 0 ? Json() : rates_json(proposal)}};
  const ProfileNeed& need = proposal.profile_need;
  document["profile_need"] =
      need.outputs == 0
          ? Json()
          : Json{{"tighter", need.tighter}, {"outputs", need.outputs}, {"first", need.place}};
  document["additions"] = list_json(
      proposal.additions, [](const auto& it) { return addition_json(it.first, it.second); });
  document["risky"] = list_json(proposal.risky, [](const RiskySnippet& it) {
    return Json{{"path", it.path}, {"line", it.line}, {"name", it.name}, {"reason", it.reason}};
  });
  document["left_out"] = list_json(proposal.omissions, [&](const Omission& it) {
    return Json{{"rule", it.rule},
                {"name", or_null(it.name)},
                {"outputs", it.outputs},
                {"first", it.place},
                {"reason", it.reason}};
  });
  document["looser_profiles"] = list_json(proposal.looser_profiles, [](const auto& it) {
    return Json{{"profile", it.first}, {"outputs", it.second}};
  });
  document["broken"] = proposal.broken;
  document["skipped"] = list_json(report.skipped, [](const SkippedInput& it) {
    return Json{{"path", it.path}, {"reason", it.reason}};
  });
  document["skipped_tool_calls"] = report.left_out.tool_calls;
  document["unchecked_tool_calls"] = report.left_out.unchecked_calls;
  document["skipped_records"] = report.left_out.records;
  return serialise(document);
}

}  // namespace snipgate::init
