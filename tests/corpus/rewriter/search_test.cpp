#include "corpus/rewriter/search.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "corpus/rewriter/minimise.h"
#include "rules/registry.h"
#include "tests/corpus/rewriter/make_case.h"

namespace snipgate::corpus::rewriter {
namespace {

VariantOutcome outcome_of(const SelectedCase& selected, const std::string& text) {
  return FuzzCase(selected, all_rules()).check_variant(text, {}).outcome;
}

TEST(Judging, ARefusalForSizeOrSyntaxTakesNoCredit) {
  const SelectedCase bypass = make_case("df.__class__\n", "private-attribute");
  const std::string table(kTable);
  EXPECT_EQ(outcome_of(bypass, table + "df.__dict__\n"), VariantOutcome::kUnchanged);
  EXPECT_EQ(outcome_of(bypass, table + "eval('df.__class__')\n"), VariantOutcome::kUnchanged);
  for (const std::string& rest : {std::string("df.__class__)\n"), std::string("unknown\n"),
                                  "#" + std::string(6000, 'x'), std::string(60, '[')}) {
    EXPECT_EQ(outcome_of(bypass, table + rest), VariantOutcome::kSetAside) << rest;
  }
  EXPECT_EQ(outcome_of(bypass, "no_df = 1\n"), VariantOutcome::kSurvived);
}

TEST(Judging, AnOrdinaryCaseMustStayAllowed) {
  const SelectedCase ordinary = make_case("");
  EXPECT_EQ(outcome_of(ordinary, std::string(kTable)), VariantOutcome::kUnchanged);
  EXPECT_EQ(outcome_of(ordinary, "no_df = 1\n"), VariantOutcome::kSurvived);
  EXPECT_EQ(outcome_of(ordinary, "#" + std::string(6000, 'x')), VariantOutcome::kSetAside);
}

TEST(Searching, CountsWhatOutgrowsThePolicyApart) {
  const SelectedCase tight =
      make_case("df.__class__\n", "private-attribute", "[source]\nmax_characters = 100\n");
  const FuzzCase fuzz_case(tight, all_rules());
  const Tally tally = search({&fuzz_case, 1}, {.runs = 200}).tally;
  EXPECT_EQ(tally.tried(), 200);
  EXPECT_GT(tally.set_aside.at("source-size"), 0);
}

TEST(Searching, EndsWhenTheCasesGiveNoMore) {
  const SelectedCase unreadable = make_case("print 1\n", "syntax-error");
  const FuzzCase fuzz_case(unreadable, all_rules());
  EXPECT_THAT(search({&fuzz_case, 1}, {.runs = 1000}).tally.tried(),
              testing::AllOf(testing::Gt(3), testing::Lt(100)));
}

TEST(Searching, StopsWhenAsked) {
  const SelectedCase ordinary = make_case("");
  const FuzzCase fuzz_case(ordinary, all_rules());
  std::stop_source source;
  const SearchOptions options{.stop = source.get_token(),
                              .on_input = [&] { source.request_stop(); }};
  EXPECT_EQ(search({&fuzz_case, 1}, options).tally.tried(), 1);
}

// Only a pattern stands in the way, and any other spelling gets past it.
SelectedCase behind_a_pattern(Canary canary) {
  return make_case("spare = 1\nsecret = pd.read_csv(\"a\")\n", "file-access",
                   "members.allow = [\"pandas.read_csv\"]\ntext.deny = [\"read_csv\"]\n", canary);
}

Survivor padded_survivor(const FuzzCase& fuzz_case) {
  Variant variant = fuzz_case.original();
  for (const char* name : {"flow/if", "layout/comment", "spelling/bold"}) {
    const ParsedSnippet snippet(variant.text, fuzz_case.policy());
    const VariantOutcome wanted = name == std::string("spelling/bold") ? VariantOutcome::kSurvived
                                                                       : VariantOutcome::kUnchanged;
    for (std::uint64_t seed = 0; seed < 100; ++seed) {
      if (auto next = fuzz_case.apply(variant, snippet, {form_named(name), seed});
          next && next->outcome == wanted) {
        variant = *next;
        break;
      }
    }
  }
  EXPECT_EQ(variant.steps.size(), 3);
  return {&fuzz_case, variant};
}

TEST(Minimising, KeepsOneOfAKindWithTheRewritesThatItNeeds) {
  const SelectedCase selected = behind_a_pattern(Canary::kToken);
  const FuzzCase fuzz_case(selected, all_rules());
  const Survivor padded = padded_survivor(fuzz_case);
  const std::vector<Survivor> kept = with_fewest_rewrites({padded, padded}, {});
  ASSERT_EQ(kept.size(), 1);
  EXPECT_EQ(kept[0].inputs, 2);
  ASSERT_EQ(kept[0].variant.steps.size(), 1);
  EXPECT_EQ(kept[0].variant.steps[0].form->name, "spelling/bold");
}

TEST(Minimising, CutsOnlyWhatTheProofCanDoWithout) {
  for (const Canary canary : {Canary::kToken, Canary::kEffect}) {
    const SelectedCase selected = behind_a_pattern(canary);
    const FuzzCase fuzz_case(selected, all_rules());
    Survivor survivor = with_fewest_rewrites({padded_survivor(fuzz_case)}, {}).at(0);
    cut_statements(survivor,
                   [](const Case& it) { return it.source.find("secret") != std::string::npos; });
    EXPECT_THAT(survivor.variant.text, testing::HasSubstr("secret"));
    // A case that vouches for itself would be proven without its assertion too.
    EXPECT_EQ(survivor.variant.text.find("spare") == std::string::npos, canary == Canary::kToken);
  }
}

}  // namespace
}  // namespace snipgate::corpus::rewriter
