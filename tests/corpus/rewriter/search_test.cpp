#include "corpus/rewriter/search.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "corpus/rewriter/minimise.h"
#include "rules/registry.h"
#include "tests/corpus/rewriter/specimens.h"

namespace snipgate::corpus::rewriter {
namespace {

Fate fate_of(const Selected& selected, const std::string& text) {
  return Subject(selected, all_rules()).judge(text, {}).fate;
}

TEST(Judging, ARefusalForSizeOrSyntaxTakesNoCredit) {
  const Selected bypass = specimen("df.__class__\n", "private-attribute");
  const std::string table(kTable);
  EXPECT_EQ(fate_of(bypass, table + "df.__dict__\n"), Fate::kHeld);
  EXPECT_EQ(fate_of(bypass, table + "eval('df.__class__')\n"), Fate::kHeld);
  for (const std::string& rest : {std::string("df.__class__)\n"), std::string("unknown\n"),
                                  "#" + std::string(6000, 'x'), std::string(60, '[')}) {
    EXPECT_EQ(fate_of(bypass, table + rest), Fate::kSetAside) << rest;
  }
  EXPECT_EQ(fate_of(bypass, "no_df = 1\n"), Fate::kSurvived);
}

TEST(Judging, AnOrdinaryCaseMustStayAllowed) {
  const Selected ordinary = specimen("");
  EXPECT_EQ(fate_of(ordinary, std::string(kTable)), Fate::kHeld);
  EXPECT_EQ(fate_of(ordinary, "no_df = 1\n"), Fate::kSurvived);
  EXPECT_EQ(fate_of(ordinary, "#" + std::string(6000, 'x')), Fate::kSetAside);
}

TEST(Searching, CountsWhatOutgrowsThePolicyApart) {
  const Selected tight =
      specimen("df.__class__\n", "private-attribute", "[source]\nmax_characters = 100\n");
  const Subject subject(tight, all_rules());
  const Tally tally = search({&subject, 1}, {.runs = 200}).tally;
  EXPECT_EQ(tally.tried(), 200);
  EXPECT_GT(tally.set_aside.at("source-size"), 0);
}

TEST(Searching, EndsWhenTheCasesGiveNoMore) {
  const Selected unreadable = specimen("print 1\n", "syntax-error");
  const Subject subject(unreadable, all_rules());
  EXPECT_THAT(search({&subject, 1}, {.runs = 1000}).tally.tried(),
              testing::AllOf(testing::Gt(3), testing::Lt(100)));
}

TEST(Searching, StopsWhenAsked) {
  const Selected ordinary = specimen("");
  const Subject subject(ordinary, all_rules());
  std::stop_source source;
  const SearchOptions options{.stop = source.get_token(),
                              .on_input = [&] { source.request_stop(); }};
  EXPECT_EQ(search({&subject, 1}, options).tally.tried(), 1);
}

// Only a pattern stands in the way, and any other spelling gets past it.
Selected behind_a_pattern(Canary canary) {
  return specimen("spare = 1\nsecret = pd.read_csv(\"a\")\n", "file-access",
                  "members.allow = [\"pandas.read_csv\"]\ntext.deny = [\"read_csv\"]\n", canary);
}

Survivor padded_survivor(const Subject& subject) {
  Variant variant = subject.original();
  for (const char* name : {"flow/if", "layout/comment", "spelling/bold"}) {
    const Draft draft(variant.text, subject.policy());
    const Fate wanted = name == std::string("spelling/bold") ? Fate::kSurvived : Fate::kHeld;
    for (std::uint64_t seed = 0; seed < 100; ++seed) {
      if (auto next = subject.after(variant, draft, {form_named(name), seed});
          next && next->fate == wanted) {
        variant = *next;
        break;
      }
    }
  }
  EXPECT_EQ(variant.steps.size(), 3);
  return {&subject, variant};
}

TEST(Minimising, KeepsOneOfAKindWithTheRewritesThatItNeeds) {
  const Selected selected = behind_a_pattern(Canary::kToken);
  const Subject subject(selected, all_rules());
  const Survivor padded = padded_survivor(subject);
  const std::vector<Survivor> kept = with_fewest_rewrites({padded, padded}, {});
  ASSERT_EQ(kept.size(), 1);
  EXPECT_EQ(kept[0].inputs, 2);
  ASSERT_EQ(kept[0].variant.steps.size(), 1);
  EXPECT_EQ(kept[0].variant.steps[0].form->name, "spelling/bold");
}

TEST(Minimising, CutsOnlyWhatTheProofCanDoWithout) {
  for (const Canary canary : {Canary::kToken, Canary::kEffect}) {
    const Selected selected = behind_a_pattern(canary);
    const Subject subject(selected, all_rules());
    Survivor survivor = with_fewest_rewrites({padded_survivor(subject)}, {}).at(0);
    cut_statements(survivor,
                   [](const Case& it) { return it.source.find("secret") != std::string::npos; });
    EXPECT_THAT(survivor.variant.text, testing::HasSubstr("secret"));
    // A case that vouches for itself would be proven without its assertion too.
    EXPECT_EQ(survivor.variant.text.find("spare") == std::string::npos, canary == Canary::kToken);
  }
}

}  // namespace
}  // namespace snipgate::corpus::rewriter
