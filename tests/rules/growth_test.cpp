// Large and tangled snippets end in a verdict, and a harmful line among them is never approved.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include "tests/rules/checking.h"

namespace snipgate {
namespace {

constexpr int kLines = 4000;

// `line` once for each number, with {0} for it and {1} for the next.
std::string lines(std::string_view line, int count = kLines) {
  std::string text;
  for (int at = 0; at < count; ++at) {
    text += fmt::format(fmt::runtime(line), at, at + 1) + "\n";
  }
  return text;
}

RuleIds large(const std::string& body) {
  static const Policy kPolicy = data_with(
      "[source]\nmax_bytes = 9_000_000\nmax_characters = 9_000_000\nmax_lines = 9_000_000");
  return rules_in(check_body(body, kPolicy));
}

TEST(Growth, LongOrdinaryCodeStaysAllowed) {
  EXPECT_EQ(large(lines("df = df.assign(c{0}=df['a'].apply(np.sqrt))")), RuleIds{});
  EXPECT_EQ(large("x = 0\n" + lines("if x > {0}: x = x + 1")), RuleIds{});
  EXPECT_EQ(large(lines("def f{0}(v): return v.agg('sum')\ndf['c{0}'] = f{0}(df)")), RuleIds{});
}

TEST(Growth, AliasChainsAreFollowedToTheirEnd) {
  EXPECT_EQ(large("a0 = pd\n" + lines("a{1} = a{0}") + fmt::format("a{}.compat", kLines)),
            RuleIds{"unlisted-member"});
  EXPECT_EQ(
      large("while df:\n a0.compat\n" + lines(" a{0} = a{1}") + fmt::format(" a{} = pd", kLines)),
      RuleIds{"unlisted-member"});
}

TEST(Growth, WhatIsTooLongToFollowIsRefused) {
  const std::string last = fmt::format("df.agg(a{})", kLines);
  for (const char* step : {"a{1} = a{0}", "a{1} = [a{0}, a{0}]", "a{1} = a{0} + a{0}",
                           "a{1} = (lambda: a{0})()", "a{1} = a{0} or f'{{a{0}}}x'"}) {
    EXPECT_NE(large("a0 = 'to_pickle'\n" + lines(step) + last), RuleIds{}) << step;
  }
}

TEST(Growth, QuadraticWorkMeetsTheBudget) {
  EXPECT_EQ(large("m = pd\n" + lines("if df: m = m")), RuleIds{"analysis-limit"});
}

TEST(Growth, DeepExpressionsEndInAVerdict) {
  for (const char* link : {".a", "()", "[0]", " + 'a'", " * 2", ".format(1)", " if df else 1"}) {
    std::string chain = "'x'";
    for (int depth = 0; depth < 240; ++depth) {
      chain += link;
    }
    EXPECT_TRUE(large("df.agg([" + chain + "])\nimport os").contains("forbidden-import")) << link;
  }
}

TEST(Growth, ALongNotebookStaysWithinTheBudget) {
  constexpr std::string_view kCell = R"(
import polars as pl
from scipy import stats
columns = [c for c in df.columns if c != "a"] + ["b", "c"]
results = {}
def summarise(table, how):
    return table.groupby(columns).agg({c: how for c in columns})
for column in columns:
    df = df.query(f"{column} > @limit").rename(columns={column: column.lower()})
    results[column] = summarise(df, "mean").apply(np.log) / len(df)
    plt.savefig(f"{column}.png")
node = pl.selectors
while node:
    node = node.left if results else node.right
pl.from_pandas(df).filter(pl.col("a") > 1).write_csv("a" + column + ".csv")
)";
  const Policy policy = *load_profile("notebook");
  std::string whole = "limit = 1\n";
  for (int copy = 0; copy < 400; ++copy) {
    whole += kCell;
  }
  EXPECT_EQ(rules_in(check_body(whole, policy)), RuleIds{});
}

}  // namespace
}  // namespace snipgate
