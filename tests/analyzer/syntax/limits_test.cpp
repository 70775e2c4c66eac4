#include <gmock/gmock.h>

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "tests/analyzer/syntax/read.h"

namespace snipgate {
namespace {

std::size_t depth_of(const Tree& tree, NodeId id) {
  std::size_t deepest = 0;
  for (const NodeId child : tree.children(id)) {
    deepest = std::max(deepest, depth_of(tree, child));
  }
  return deepest + 1;
}

std::string nested_blocks(const std::string& header, std::size_t count) {
  std::string text;
  for (std::size_t i = 0; i < count; ++i) {
    text += std::string(i, ' ') + header + "\n";
  }
  return text + std::string(count, ' ') + "pass\n";
}

std::vector<std::string> chains(std::size_t n) {
  return {"a" + repeat("+a", n),
          "a" + repeat("**a", n),
          "a" + repeat(".b", n),
          "a" + repeat("()", n),
          "a" + repeat("[0]", n),
          repeat("-", n) + "a",
          repeat("not ", n) + "a",
          repeat("lambda:", n) + "a",
          repeat("lambda a=", n) + "a" + repeat(":a", n),
          repeat("a if a else ", n) + "a",
          "if a: a\n" + repeat("elif a: a\n", n),
          "match a:\n case a" + repeat(".b", n) + ": a"};
}

TEST(Limits, BracketsAndBlocksAreCountedApart) {
  const SourceOptions options{.max_nesting = 3};
  EXPECT_FALSE(refusing_rule("if a:\n if a:\n  if a:\n   ([{a}])", options));
  EXPECT_EQ(refusing_rule("([{(a)}])", options), rule_id::kNesting);
  EXPECT_EQ(refusing_rule("([f'{a:{b}}'])", options), rule_id::kNesting);
  EXPECT_EQ(refusing_rule(nested_blocks("if a:", 4), options), rule_id::kNesting);
}

TEST(Limits, CPythonsCeilingsHoldAboveOurs) {
  EXPECT_FALSE(refusing_rule(repeat("(", 200) + repeat(")", 200), kUnlimited));
  EXPECT_EQ(refusing_rule(repeat("(", 201) + repeat(")", 201), kUnlimited), rule_id::kNesting);
  EXPECT_FALSE(refusing_rule(nested_blocks("if a:", 99), kUnlimited));
  EXPECT_EQ(refusing_rule(nested_blocks("if a:", 100), kUnlimited), rule_id::kNesting);
  EXPECT_EQ(refusing_rule(repeat("f'{", 150) + "a" + repeat("}'", 150), kUnlimited),
            rule_id::kNesting);
  EXPECT_EQ(refusing_rule(repeat("[", 1 << 21), kUnlimited), rule_id::kNesting);
}

TEST(Limits, StaticBlocksFollowTheVersion) {
  EXPECT_FALSE(refusing_rule(nested_blocks("while a:", 20), {.python = 11}));
  EXPECT_EQ(refusing_rule(nested_blocks("while a:", 21), {.python = 11}), rule_id::kSyntax);
  EXPECT_FALSE(refusing_rule(nested_blocks("while a:", 21)));
  EXPECT_EQ(refusing_rule(nested_blocks("while a:", 22)), rule_id::kSyntax);
  EXPECT_FALSE(refusing_rule("def f():\n with a" + repeat(",a", 20) + ": pass"));
  EXPECT_EQ(refusing_rule("def f():\n with a" + repeat(",a", 20) + ": yield"), rule_id::kSyntax);
}

TEST(Limits, NoTreeIsDeeperThanPromised) {
  const auto tree = read_program("a" + repeat(".b", kMaxTreeDepth - 3));
  ASSERT_TRUE(tree);
  EXPECT_EQ(depth_of(*tree, tree->root()), kMaxTreeDepth);
  EXPECT_EQ(refusing_rule("a" + repeat(".b", kMaxTreeDepth - 2)), rule_id::kNesting);
}

TEST(Limits, LongChainsAreRefused) {
  for (const std::string& text : chains(200)) {
    EXPECT_FALSE(refusing_rule(text, kUnlimited)) << text.substr(0, 30);
  }
  for (const std::size_t length : {kMaxTreeDepth, std::size_t{30'000}}) {
    for (const std::string& text : chains(length)) {
      EXPECT_EQ(refusing_rule(text, kUnlimited), rule_id::kNesting) << text.substr(0, 30);
    }
  }
}

TEST(Limits, WideProgramsAreRead) {
  constexpr std::size_t kWidth = 10'000;
  for (const std::string& text :
       {repeat("a,", kWidth), "[" + repeat("(a,b),", kWidth) + "] = c", repeat("a=", kWidth) + "a",
        "a" + repeat("<a", kWidth), "a" + repeat(" or a", kWidth), repeat("f'{a}' ", kWidth),
        repeat("a;", kWidth), "a" + repeat("\u0307\u0323", kWidth)}) {
    EXPECT_FALSE(refusing_rule(text, kUnlimited)) << text.substr(0, 30);
  }
}

TEST(Limits, AnErrorEndsTheParse) {
  const auto tree = read_program("a = 1\n" + repeat("if else , : = for\n", 50'000), kUnlimited);
  ASSERT_FALSE(tree);
  EXPECT_EQ((Position{tree.error().line, tree.error().column}), (Position{2, 4}));
}

TEST(Limits, IntegersAreAsLongAsCPythonConverts) {
  EXPECT_FALSE(refusing_rule(repeat("1", 4300)));
  EXPECT_EQ(refusing_rule(repeat("1", 4301)), rule_id::kSyntax);
  EXPECT_FALSE(refusing_rule("0x" + repeat("1", 4301)));
}

}  // namespace
}  // namespace snipgate
