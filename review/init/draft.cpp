#include "review/init/draft.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "analyzer/policy/dotted_path.h"
#include "api/render/wording.h"
#include "review/lint/context.h"
#include "review/members.h"

namespace snipgate::init {

std::span<const DataFile> init_files();

namespace {

std::string_view explanation_of(std::string_view key) {
  static const std::map<std::string_view, std::string_view> kExplanations = {
      {kImports, "Libraries beyond the profile's."},
      {kNames,
       "Your application supplies these. Each must be a value or your own function, never a "
       "module."},
      {kModules, "Modules that need no import."},
      {kSourceSize, "The size of a snippet."},
      {kLiterals, "How many numbers or texts a snippet may type in."},
      {kTable, "A snippet need not leave a table in `df`. If it does, the table comes back."},
      {"result.value", "A value in `result` comes back."},
      {"output.max_characters", "Printed text comes back."}};
  const auto found = kExplanations.find(key);
  return found == kExplanations.end() ? "" : found->second;
}

std::string with_count(const std::string& line, std::size_t count) {
  return fmt::format("{:<31} # {}\n", line, counted(count, "output"));
}

std::string line_for(const Addition& it, std::size_t count, const Policy& base) {
  if (it.shape == Shape::kListEntry) {
    return with_count("  " + it.value() + ",", count);
  }
  const std::string_view joint = it.shape == Shape::kModuleName ? "." : " = ";
  std::string lines =
      with_count(fmt::format("{}{}{}", last_name(it.key), joint, it.value()), count);
  // These limits cannot be reached unless a second one rises with them.
  if (it.key == kLiterals) {
    lines += fmt::format("per_file = {}\n", 2 * it.limit);
  } else if (it.key == kSourceSize && it.limit > base.max_bytes) {
    lines += fmt::format("max_bytes = {}\n", it.limit);
  }
  return lines;
}

std::string acceptances_for(const Draft& draft) {
  std::string text;
  for (const auto& [it, count] : draft.additions) {
    if (it.unreviewed) {
      text += fmt::format(R"(
# Review this: `{1}` has no API table, so only the sandbox confines what it does.
[[lint.accept]]
id = "{0}"
entry = "{1}"
reason = "Recorded outputs use it; added by `snipgate policy init`."
)",
                          lint::kUnreviewedModule, it.text);
    }
  }
  if (!text.empty() && draft.base->most_threads() == 1) {
    text.insert(0, R"(
[limits]
# With one core, this profile allows no threads, without which some libraries do not load.
cores = 2
)");
  }
  return text;
}

bool rests_on(const Addition& it, const Addition& other) {
  return it == other || (it.shape == Shape::kLimit && it.key == other.key && other < it) ||
         (other.key == kImports && covers(other.text, it.module)) ||
         (other.key == "language.classes" && it.key == kSpecialMethods);
}

}  // namespace

std::string Addition::value() const {
  if (shape == Shape::kModuleName) {
    return fmt::format(R"({} = "{}")", text, module);
  }
  if (shape == Shape::kLimit) {
    return std::to_string(limit);
  }
  return shape == Shape::kFlag ? "true" : fmt::format(R"("{}")", text);
}

Draft Draft::without(const Addition& addition) const {
  Draft rest = *this;
  std::erase_if(rest.additions, [&](const auto& it) { return rests_on(it.first, addition); });
  return rest;
}

std::map<Addition, std::size_t> Draft::written() const {
  std::map<Addition, std::size_t> lines;
  for (const auto& [it, count] : additions) {
    std::size_t most = count;
    if (it.shape == Shape::kLimit && !lines.empty() && lines.rbegin()->first.key == it.key) {
      most = std::max(most, lines.rbegin()->second);
      lines.erase(std::prev(lines.end()));
    }
    lines.emplace(it, most);
  }
  return lines;
}

std::string Draft::settings() const {
  const std::map<Addition, std::size_t> lines = written();
  std::string text;
  std::string_view section;
  for (auto at = lines.begin(); at != lines.end();) {
    const std::string_view key = at->first.key;
    const bool is_list = at->first.shape == Shape::kListEntry;
    if (section != root_of(key)) {
      section = root_of(key);
      text += fmt::format("\n[{}]\n", section);
    }
    if (const std::string_view explanation = explanation_of(key); !explanation.empty()) {
      text += fmt::format("# {}\n", explanation);
    }
    text += is_list ? fmt::format("{} = [\n", last_name(key)) : "";
    for (; at != lines.end() && at->first.key == key; ++at) {
      text += line_for(at->first, at->second, *base);
    }
    text += is_list ? "]\n" : "";
  }
  return text + acceptances_for(*this);
}

std::string Draft::toml() const {
  return fmt::format("extends = \"{}\"\n{}", base->name, settings());
}

std::string_view init_file(std::string_view name) {
  return std::ranges::find(init_files(), name, &DataFile::first)->second;
}

}  // namespace snipgate::init
