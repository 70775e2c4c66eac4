// Compares the keys that hold a number, a flag or a choice.
#include <fmt/format.h>

#include <utility>

#include "review/diff/key_comparison.h"
#include "review/diff/probes.h"

namespace snipgate::diff {
namespace {

constexpr std::string_view kLiteralData = "literal-data";
constexpr std::string_view kDfRule = "missing-df";
constexpr std::string_view kIgnoredInput = "ignored-input";

// Without a rule, it affects only a run.
void add_value(const KeyValues& it, std::string_view rule = {}, Probes probes = {}) {
  it.add("", fmt::format("{} becomes {}", it.in_narrow.text, it.in_wide.text),
         fmt::format("{} becomes {}", it.in_wide.text, it.in_narrow.text),
         rule.empty() ? Affects::kRun : Affects::kCheck, {rule}, std::move(probes));
}

bool is_higher(const KeyValues& it) { return it.in_wide.number > it.in_narrow.number; }
bool is_lower(const KeyValues& it) { return it.in_wide.number < it.in_narrow.number; }

std::size_t most_characters(const Policy& policy) {
  return std::min(policy.max_characters, policy.max_bytes);
}

// A higher limit means nothing if the other limits keep a snippet under the lower one anyway.
void compare_size(const KeyValues& it, Probe::Unit unit, std::size_t by_other_limits) {
  if (std::min(it.in_wide.number, by_other_limits) > it.in_narrow.number) {
    add_value(it, "source-size", {{.unit = unit, .size = it.in_narrow.number + 1}});
  }
}

bool caps_literals(const Policy& policy) {
  return policy.literal_caps && !policy.only_warns(kLiteralData);
}

Probes beyond_literal_caps(const Policy& policy) {
  return {number_literals(std::min(policy.literals_per_container, policy.literals_per_file) + 1,
                          SIZE_MAX)};
}

bool checks_df(const Policy& policy) {
  return policy.df == ResultUse::kRequired && !policy.only_warns(kDfRule);
}

// How much a run asks of a global: that it is there, that it can be returned, or nothing.
int strictness_of(ResultUse use) {
  return use == ResultUse::kRequired ? 2 : use == ResultUse::kOptional ? 1 : 0;
}

int strictness_of_df(const Policy& policy) {
  return checks_df(policy) ? 2 : std::min(strictness_of(policy.df), 1);
}

// A returned value is a way out for data, whether it is required or optional.
void compare_return(const KeyValues& it, std::string_view global) {
  constexpr auto kIgnored = static_cast<std::size_t>(ResultUse::kIgnored);
  if (it.in_wide.number != kIgnored && it.in_narrow.number == kIgnored) {
    it.add(std::string(global), fmt::format("a run now returns `{}`", global),
           fmt::format("a run no longer returns `{}`", global), Affects::kRun);
  }
}

}  // namespace

void compare_python(const KeyValues& it) {
  if (is_higher(it)) {
    add_value(it, "newer-syntax", newer_syntax());
  }
}

void compare_bytes(const KeyValues& it) {
  constexpr std::size_t kLongestCharacter = 4;
  compare_size(it, Probe::Unit::kBytes, kLongestCharacter * it.wide.max_characters);
}

void compare_characters(const KeyValues& it) {
  compare_size(it, Probe::Unit::kCharacters, it.wide.max_bytes);
}

void compare_lines(const KeyValues& it) {
  compare_size(it, Probe::Unit::kLines, most_characters(it.wide));
}

void compare_nesting(const KeyValues& it) {
  if (is_higher(it)) {
    const std::size_t depth = it.in_narrow.number + 1;
    add_value(it, "deep-nesting",
              {{"x = " + std::string(depth, '(') + "1" + std::string(depth, ')') + "\n"}});
  }
}

void compare_classes(const KeyValues& it) {
  if (is_higher(it)) {
    add_value(it, "forbidden-syntax", {{"class Row:\n    pass\n"}});
  }
}

void compare_async(const KeyValues& it) {
  if (is_higher(it)) {
    add_value(it, "forbidden-syntax", {{"async def step():\n    pass\n"}});
  }
}

void compare_dynamic(const KeyValues& it) {
  if (is_higher(it)) {
    add_value(it, "kept-type", {{"kind = type(1)\n"}});
  }
}

// Where only one side has threads at all, the files or the cores are the change.
void compare_threads(const KeyValues& it) {
  if (is_higher(it) && it.wide.most_threads() > 1) {
    add_value(it);
  }
}

void compare_literal_caps(const KeyValues& it) {
  if (is_lower(it) && caps_literals(it.narrow)) {
    add_value(it, kLiteralData, beyond_literal_caps(it.narrow));
  }
}

// Where only one side has caps, that is the change.
void compare_container_cap(const KeyValues& it) {
  if (is_higher(it) && caps_literals(it.wide) && caps_literals(it.narrow)) {
    add_value(it, kLiteralData, {number_literals(it.in_narrow.number + 1, SIZE_MAX)});
  }
}

void compare_file_cap(const KeyValues& it) {
  if (is_higher(it) && caps_literals(it.wide) && caps_literals(it.narrow)) {
    add_value(
        it, kLiteralData,
        {number_literals(it.in_narrow.number + 1, std::min(it.wide.literals_per_container,
                                                           it.narrow.literals_per_container))});
  }
}

void compare_df(const KeyValues& it) {
  if (it.wide.df != it.narrow.df && strictness_of_df(it.wide) < strictness_of_df(it.narrow)) {
    checks_df(it.narrow) ? add_value(it, kDfRule, without_df()) : add_value(it);
  }
  compare_return(it, "df");
}

void compare_result_value(const KeyValues& it) {
  if (strictness_of(it.wide.result_value) < strictness_of(it.narrow.result_value)) {
    add_value(it);
  }
  compare_return(it, "result");
}

void compare_input_dependence(const KeyValues& it) {
  if (is_lower(it) && !it.narrow.only_warns(kIgnoredInput)) {
    add_value(it, kIgnoredInput, ignoring_input());
  }
}

// A rule that the stricter side has switched off finds nothing, whatever its severity.
void compare_severity(const KeyValues& it) {
  if (!is_higher(it)) {
    return;
  }
  const auto is_about = [&it](std::string_view rule) {
    return it.in_wide.full_key() == fmt::format("rules.{}.severity", rule);
  };
  const auto add_if = [&it](bool is_on, std::string_view rule, Probes probes) {
    if (is_on) {
      add_value(it, rule, std::move(probes));
    }
  };
  if (is_about(kLiteralData)) {
    add_if(it.narrow.literal_caps, kLiteralData, beyond_literal_caps(it.narrow));
  } else if (is_about(kDfRule)) {
    add_if(checks_df(it.narrow), kDfRule, without_df());
  } else if (is_about(kIgnoredInput)) {
    add_if(it.narrow.input_required, kIgnoredInput, ignoring_input());
  } else if (is_about("text-pattern")) {
    add_if(!it.narrow.denied_texts.empty(), "text-pattern", matching(it.narrow.denied_texts));
  } else {
    // Of the rules that can be warnings, only this one is left, and it is always on.
    add_value(it, "undefined-name", {{"x = never_assigned\n"}});
  }
}

void compare_run_limit(const KeyValues& it) {
  if (is_higher(it)) {
    add_value(it);
  }
}

void compare_run_requirement(const KeyValues& it) {
  if (is_lower(it)) {
    add_value(it);
  }
}

}  // namespace snipgate::diff
