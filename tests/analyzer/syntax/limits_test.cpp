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
  const ReadOptions options{.max_nesting = 3};
  EXPECT_FALSE(refusal("if a:\n if a:\n  if a:\n   ([{a}])", options));
  EXPECT_EQ(refusal("([{(a)}])", options), ProblemKind::kNesting);
  EXPECT_EQ(refusal("([f'{a:{b}}'])", options), ProblemKind::kNesting);
  EXPECT_EQ(refusal(nested_blocks("if a:", 4), options), ProblemKind::kNesting);
}

TEST(Limits, CPythonsCeilingsHoldAboveOurs) {
  EXPECT_FALSE(refusal(repeat("(", 200) + repeat(")", 200), kUnlimited));
  EXPECT_EQ(refusal(repeat("(", 201) + repeat(")", 201), kUnlimited), ProblemKind::kNesting);
  EXPECT_FALSE(refusal(nested_blocks("if a:", 99), kUnlimited));
  EXPECT_EQ(refusal(nested_blocks("if a:", 100), kUnlimited), ProblemKind::kNesting);
  EXPECT_EQ(refusal(repeat("f'{", 150) + "a" + repeat("}'", 150), kUnlimited),
            ProblemKind::kNesting);
  EXPECT_EQ(refusal(repeat("[", 1 << 21), kUnlimited), ProblemKind::kNesting);
}

TEST(Limits, StaticBlocksFollowTheVersion) {
  EXPECT_FALSE(refusal(nested_blocks("while a:", 20), {.python = 11}));
  EXPECT_EQ(refusal(nested_blocks("while a:", 21), {.python = 11}), ProblemKind::kSyntax);
  EXPECT_FALSE(refusal(nested_blocks("while a:", 21)));
  EXPECT_EQ(refusal(nested_blocks("while a:", 22)), ProblemKind::kSyntax);
  EXPECT_FALSE(refusal("def f():\n with a" + repeat(",a", 20) + ": pass"));
  EXPECT_EQ(refusal("def f():\n with a" + repeat(",a", 20) + ": yield"), ProblemKind::kSyntax);
}

TEST(Limits, NoTreeIsDeeperThanPromised) {
  const auto tree = read_program("a" + repeat(".b", kMaxTreeDepth - 3));
  ASSERT_TRUE(tree);
  EXPECT_EQ(depth_of(*tree, tree->root()), kMaxTreeDepth);
  EXPECT_EQ(refusal("a" + repeat(".b", kMaxTreeDepth - 2)), ProblemKind::kNesting);
}

TEST(Limits, LongChainsAreRefused) {
  for (const std::string& text : chains(200)) {
    EXPECT_FALSE(refusal(text, kUnlimited)) << text.substr(0, 30);
  }
  for (const std::size_t length : {kMaxTreeDepth, std::size_t{30'000}}) {
    for (const std::string& text : chains(length)) {
      EXPECT_EQ(refusal(text, kUnlimited), ProblemKind::kNesting) << text.substr(0, 30);
    }
  }
}

TEST(Limits, WideProgramsAreRead) {
  constexpr std::size_t kWidth = 10'000;
  for (const std::string& text :
       {repeat("a,", kWidth), "[" + repeat("(a,b),", kWidth) + "] = c", repeat("a=", kWidth) + "a",
        "a" + repeat("<a", kWidth), "a" + repeat(" or a", kWidth), repeat("f'{a}' ", kWidth),
        repeat("a;", kWidth), "a" + repeat("\u0307\u0323", kWidth)}) {
    EXPECT_FALSE(refusal(text, kUnlimited)) << text.substr(0, 30);
  }
}

TEST(Limits, AnErrorEndsTheParse) {
  const auto tree = read_program("a = 1\n" + repeat("if else , : = for\n", 50'000), kUnlimited);
  ASSERT_FALSE(tree);
  EXPECT_EQ(tree.error().begin, (Position{2, 4}));
}

TEST(Limits, IntegersAreAsLongAsCPythonConverts) {
  EXPECT_FALSE(refusal(repeat("1", 4300)));
  EXPECT_EQ(refusal(repeat("1", 4301)), ProblemKind::kSyntax);
  EXPECT_FALSE(refusal("0x" + repeat("1", 4301)));
}

}  // namespace
}  // namespace snipgate
