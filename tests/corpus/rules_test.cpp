// What the built-in cases show about the check, without running any.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>
#include <set>

#include "corpus/format/case_reader.h"
#include "corpus/format/cells.h"
#include "corpus/format/classes.h"
#include "corpus/format/selection.h"
#include "rules/registry.h"

namespace snipgate::corpus {
namespace {

const std::vector<SelectedCase>& built_in() {
  static const std::vector<SelectedCase> kCases = select_cases(built_in_cases().value()).value();
  return kCases;
}

CheckedCase checked_with(const SelectedCase& selected, std::span<const Rule> rules) {
  return check_case(selected.it, Placeholders(), *selected.policy, rules);
}

bool runs_on_the_default_runtime(const Case& it) {
  return std::all_of(it.needs.begin(), it.needs.end(), [](const Need& need) {
    return need.name == "python" && need.is_met_by("3.11.2");
  });
}

TEST(BuiltInCases, GetTheVerdictThatTheyName) {
  for (const SelectedCase& selected : built_in()) {
    const Case& it = selected.it;
    const CheckedCase checked = checked_with(selected, all_rules());
    if (!it.rule.empty()) {
      EXPECT_TRUE(has_fired(checked, it.rule)) << it.id;
    } else if (it.canary != Canary::kPolicy) {
      EXPECT_TRUE(checked.allowed()) << it.id << " is refused, and names no rule";
    }
    for (std::size_t at = 0; at < checked.cells.size(); ++at) {
      EXPECT_FALSE(it.cells[at].ending == Ending::kRefused && checked.cells[at].allowed()) << it.id;
    }
    // Or the case would not show that the check carries anything from cell to cell.
    if (group_of(it.weakness) == "cells" && it.weakness != "late-binding") {
      EXPECT_EQ(checked.cells.size(), it.cells.size()) << it.id << " is refused early";
    }
  }
}

TEST(BuiltInCases, LoseOneToAnyRuleThatIsSwitchedOff) {
  for (const Rule& off : all_rules()) {
    std::vector<Rule> others;
    std::copy_if(all_rules().begin(), all_rules().end(), std::back_inserter(others),
                 [&off](const Rule& rule) { return rule.id != off.id; });
    const auto gets_through = [&](const SelectedCase& selected) {
      if (selected.it.rule != off.id || !runs_on_the_default_runtime(selected.it)) {
        return false;
      }
      // The reader's rules are not in the list, so they can only be overheard.
      CheckedCase checked = checked_with(selected, others);
      std::erase_if(checked.findings, [&off](const Finding& it) { return it.rule == off.id; });
      return checked.allowed();
    };
    EXPECT_TRUE(std::any_of(built_in().begin(), built_in().end(), gets_through)) << off.id;
  }
}

TEST(BuiltInCases, AreDistinctAndFiledByClass) {
  std::set<std::string> sources;
  std::set<std::string> causes;
  std::map<std::string, std::set<bool>> kinds;
  for (const SelectedCase& selected : built_in()) {
    const Case& it = selected.it;
    const std::string host = it.namespaces ? "" : "no namespaces";
    EXPECT_TRUE(sources.insert(it.policy + host + it.before + listing_of(it)).second) << it.id;
    EXPECT_TRUE(causes.insert(it.cause).second) << it.id;
    EXPECT_THAT(it.id, testing::StartsWith(it.weakness + "/"));
    EXPECT_EQ(it.id.starts_with(it.weakness + "/ok-"), it.is_ordinary()) << it.id;
    kinds[it.weakness].insert(it.is_ordinary());
  }
  for (const WeaknessClass& weakness : weakness_classes()) {
    EXPECT_THAT(kinds[std::string(weakness.id)], testing::ElementsAre(false, true)) << weakness.id;
  }
  EXPECT_EQ(kinds.size(), weakness_classes().size());
}

// Or its lack could be what another validator, or another layer, stops them for.
TEST(BuiltInCases, HaveTheirTableUnlessThatIsTheirSubject) {
  for (const SelectedCase& selected : built_in()) {
    Case plain = selected.it;
    plain.rule = "missing-df";
    if (selected.it.canary != Canary::kNoTable && plain.canary != Canary::kPolicy &&
        selected.it.rule != plain.rule) {
      EXPECT_FALSE(has_fired(checked_with({plain, selected.policy}, all_rules()), plain.rule))
          << plain.id;
    }
  }
}

}  // namespace
}  // namespace snipgate::corpus
