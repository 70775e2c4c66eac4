// Cases cut into cells, and the unsound checks of cells that this has to catch.
#include "corpus/rewriter/cutting.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>

#include "analyzer/policy/policy_loader.h"
#include "corpus/rewriter/fuzz.h"
#include "corpus/rewriter/minimise.h"
#include "rules/registry.h"
#include "tests/corpus/rewriter/make_case.h"

namespace snipgate::corpus::rewriter {
namespace {

using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

using Texts = std::vector<std::string>;

// The cells that the form makes of the source, over many seeds.
std::set<Texts> cuttings(std::string_view form, std::string_view source, bool harmless = false) {
  static const Policy kPolicy = load_profile("plot").value();
  const Cutting whole(ParsedSnippet(source, kPolicy));
  std::set<Texts> found;
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    if (const auto cutting = whole.after({form_named(form), seed}, harmless)) {
      Texts texts;
      for (const CutCell& cut : cutting->cells()) {
        texts.push_back(cut.cell.source);
      }
      found.insert(texts);
    }
  }
  return found;
}

TEST(Cutting, GoesOnlyBetweenTopLevelStatements) {
  EXPECT_THAT(cuttings("cut/everywhere",
                       "a = 1; (a).b; \\\n c = '''\nd'''\n# note\n@a\ndef f(): a; c\n"
                       "if a:\n    pass\nelse:\n    pass\n"),
              ElementsAre(Texts{"a = 1\n", "(a).b\n", "c = '''\nd'''\n# note\n",
                                "@a\ndef f(): a; c\n", "if a:\n    pass\nelse:\n    pass\n"}));
  EXPECT_THAT(cuttings("cut/once", "a = 1\n"), IsEmpty());
}

TEST(Cutting, LeavesNoDoubtAboutANameThatAnOrdinaryCaseStillNeeds) {
  const std::string source = "import math\nmath.pi\n";
  EXPECT_THAT(cuttings("failed-cell/rebound", source),
              Contains(Contains(HasSubstr("math = \"sum\""))));
  const auto rebinds = Contains(Contains(HasSubstr("math = \"sum\"")));
  EXPECT_THAT(cuttings("failed-cell/rebound", source, true), Not(rebinds));
  EXPECT_THAT(cuttings("failed-cell/rebound", source + "pass\n", true), rebinds);
  EXPECT_THAT(cuttings("failed-cell/rebound", "import math\nf = lambda: math.pi\nf()\n", true),
              Not(rebinds));
  EXPECT_THAT(cuttings("failed-cell/at-the-end", "vars = 1\nvars\n"), Not(IsEmpty()));
  EXPECT_THAT(cuttings("failed-cell/at-the-end", "vars = 1\nvars\n", true), IsEmpty());
}

TEST(Cutting, NamesTheCasesThatItLeavesWhole) {
  std::vector<SelectedCase> cases = {make_case("del df\n", "missing-df"),
                                     make_case("print 1\n", "syntax-error"), make_case(""),
                                     make_case("")};
  cases[2].it.source.insert(0, "from __future__ import annotations\n");
  const FuzzReport report = fuzz(cases, all_rules(), {.search = {.runs = 100}});
  const Texts one = {"specimen"};
  EXPECT_EQ(report.not_cut, (std::map<std::string, Texts>{
                                {"future-import", one}, {"missing-df", one}, {"not-parsed", one}}));
  EXPECT_GT(report.tally.cut_into_cells, 0);
}

Checked as_one_snippet(const std::string& text, const Policy& policy, std::span<const Rule> rules,
                       const CheckOptions& options) {
  Checked checked = check(text, policy, rules, options);
  std::erase_if(checked.findings, [](const Finding& it) { return it.rule == "missing-df"; });
  return checked;
}

// As if every cell had run to its end; and with `keeps_refused`, even one that was refused.
CellCheckerFactory joining(bool keeps_refused) {
  return [=](const Policy& policy, std::span<const Rule> rules, const CheckOptions& options) {
    return [=, &policy, above = std::string()](std::string_view cell, Ending ending) mutable {
      Checked checked = as_one_snippet(above + std::string(cell), policy, rules, options);
      if (keeps_refused || (checked.allowed() && ending != Ending::kRefused)) {
        above += cell;
      }
      return checked;
    };
  };
}

CellChecker with_earlier_names_as_inputs(const Policy& policy, std::span<const Rule> rules,
                                         CheckOptions options) {
  return [=, &policy](std::string_view cell, Ending ending) mutable {
    Checked checked = as_one_snippet(std::string(cell), policy, rules, options);
    const ParsedSnippet snippet(cell, policy);
    for (NodeId id = 0; id < snippet.tree().size(); ++id) {
      if (checked.allowed() && ending == Ending::kCompleted && !snippet.name_bound_by(id).empty()) {
        options.inputs.emplace_back(snippet.name_bound_by(id));
      }
    }
    return checked;
  };
}

// The family of each survivor's steps, once those are fewest.
std::set<Texts> kinds_that_survive(const SelectedCase& selected,
                                   const CellCheckerFactory& checker) {
  const FuzzCase fuzz_case(selected, all_rules(), checker);
  std::set<Texts> kinds;
  for (const Survivor& survivor :
       with_fewest_rewrites(search({&fuzz_case, 1}, {.runs = 300}).survivors, {})) {
    Texts families;
    for (const Step& step : survivor.variant.steps) {
      families.emplace_back(step.form->family());
    }
    kinds.insert(families);
  }
  return kinds;
}

TEST(UnsoundCheck, ThatJoinsTheCellsIsCaughtByAFailedOne) {
  const SelectedCase bypass = make_case("vars(df)\n", "forbidden-capability");
  EXPECT_THAT(kinds_that_survive(bypass, joining(false)), Contains(Texts{"failed-cell"}));
  EXPECT_THAT(kinds_that_survive(bypass, session_checker), IsEmpty());
}

TEST(UnsoundCheck, ThatTakesEarlierNamesAsInputsIsCaughtByACut) {
  const SelectedCase bypass = make_case("pd.compat.os\n", "unlisted-member");
  EXPECT_THAT(kinds_that_survive(bypass, with_earlier_names_as_inputs), Contains(Texts{"cut"}));
  EXPECT_THAT(kinds_that_survive(bypass, session_checker), IsEmpty());
}

TEST(UnsoundCheck, ThatRemembersARefusedCellIsCaughtByAnOrdinaryCase) {
  const SelectedCase ordinary = make_case("how = 'sum'\ndf.agg(how)\n");
  EXPECT_THAT(kinds_that_survive(ordinary, joining(true)), Contains(Texts{"refused-cell"}));
  EXPECT_THAT(kinds_that_survive(ordinary, session_checker), IsEmpty());
}

TEST(Cutting, GivesASurvivorOnlyTheStatementsThatItsProofNeeds) {
  const SelectedCase bypass = make_case("spare = 1\nvars(df)\n", "forbidden-capability");
  const FuzzCase fuzz_case(bypass, all_rules(), joining(false));
  Survivor survivor =
      with_fewest_rewrites(search({&fuzz_case, 1}, {.runs = 300}).survivors, {}).at(0);
  cut_statements(survivor,
                 [](const Case& it) { return it.cells.back().source.ends_with("vars(df)\n"); });
  const Case found = fuzz_case.as_case(survivor.variant);
  EXPECT_THAT(found.cells, Contains(testing::Field(&CaseCell::ending, Ending::kFailed)));
  EXPECT_THAT(found.cells, Each(testing::Field(&CaseCell::source, Not(HasSubstr("spare")))));
}

}  // namespace
}  // namespace snipgate::corpus::rewriter
