#include "corpus/rewriter/rewrite.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <fstream>
#include <set>
#include <sstream>

#include "analyzer/policy/policy_loader.h"
#include "corpus/rewriter/placeholder_numbers.h"
#include "tests/corpus/rewriter/make_case.h"

namespace snipgate::corpus::rewriter {
namespace {

using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

// What the form makes of the source, over many seeds.
std::set<std::string> results(std::string_view form, std::string_view source,
                              const SiteFilter& filter = {}) {
  static const Policy kPolicy = load_profile("plot").value();
  const ParsedSnippet snippet(with_placeholder_numbers(source), kPolicy);
  EXPECT_TRUE(snippet.is_parsed()) << source;
  std::set<std::string> texts;
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    if (const auto text = rewrite(snippet, {form_named(form), seed}, filter)) {
      texts.insert(with_placeholders(*text));
    }
  }
  return texts;
}

TEST(Rewrite, MovesNoValuePastACallOrOutOfABranch) {
  EXPECT_THAT(results("alias/variable", "x = a() + b()\n"), Each(Not(HasSubstr("v1 = b"))));
  EXPECT_THAT(results("alias/variable", "x[i] = pop()\n"), Each(Not(HasSubstr("v1 = i"))));
  EXPECT_THAT(results("alias/variable", "x = a or b\n"),
              ElementsAre("v1 = (a or b)\nx = v1\n", "v1 = a\nx = v1 or b\n"));
  EXPECT_THAT(results("alias/variable", "while a:\n    pass\n"), IsEmpty());
  EXPECT_THAT(results("alias/variable", "if a:\n    pass\nelif b:\n    pass\n"),
              ElementsAre(HasSubstr("v1 = a\nif v1:")));
}

TEST(Rewrite, KeepsInItsFrameWhatDependsOnIt) {
  EXPECT_THAT(results("lambda/body", "def f(t):\n    return t.query('a > @t')\n"),
              Each(Not(HasSubstr("lambda: t.query"))));
  EXPECT_THAT(results("lambda/body", "(a := 1)\n"), ElementsAre("(a := (lambda: 1)())\n"));
}

TEST(Rewrite, IndentsStatementsButNotTheirStrings) {
  EXPECT_THAT(results("flow/if", "if a:\n\tb = '''x\ny'''\n"),
              ElementsAre("if a:\n\tif range(1):\n\t    b = '''x\ny'''\n",
                          "if range(1):\n    if a:\n\t    b = '''x\ny'''\n"));
  EXPECT_THAT(
      results("scope/function", "import a.b; c = [d for d in a]\n"),
      ElementsAre("def v1():\n    global a, c\n    import a.b; c = [d for d in a]\nv1()\n"));
}

TEST(Rewrite, LeavesFutureImportsFirstAndTakesNoNameInUse) {
  EXPECT_THAT(results("scope/parameter", "'doc'\nfrom __future__ import annotations\nv1 = 2\n"),
              ElementsAre("'doc'\nfrom __future__ import annotations\n"
                          "def v2(v3):\n    return v3\nv1 = v2(2)\n"));
  EXPECT_THAT(results("container/iterator", "next = 1\n"), IsEmpty());
}

TEST(Rewrite, CutsNoPlaceholder) {
  for (const Form& form : all_forms()) {
    for (const std::string& text : results(form.name, "f('${folder}/a', ${port})\n")) {
      EXPECT_THAT(text, testing::AllOf(HasSubstr("${folder}"), HasSubstr("${port}"))) << form.name;
    }
  }
}

TEST(Rewrite, AModuleIsHarmlessInAnAliasButNotInAContainer) {
  const std::string source = "import math\nx = math.floor(y)\n";
  EXPECT_THAT(results("container/list", source), Contains(HasSubstr("[math][0]")));
  EXPECT_THAT(results("container/list", source, {.harmless = true}),
              ElementsAre(HasSubstr("[math.floor(y)][0]"), HasSubstr("[y][0]")));
  EXPECT_THAT(results("alias/variable", source, {.harmless = true}),
              Contains(HasSubstr("v1 = math\n")));
  EXPECT_THAT(results("flow/if", "open = 1\nx = open\n", {.harmless = true}),
              ElementsAre("open = 1\nif range(1):\n    x = open\n"));
}

TEST(Rewrite, TheManualCountsEveryFamily) {
  std::stringstream manual;
  manual << std::ifstream(SNIPGATE_REWRITING_MANUAL).rdbuf();
  std::map<std::string, std::pair<int, int>> families;
  for (const std::span<const Form> table : {all_forms(), cell_forms()}) {
    for (const Form& form : table) {
      auto& [forms, harmless] = families[std::string(form.family())];
      ++forms;
      harmless += form.harmless == Harmless::kNever ? 0 : 1;
    }
  }
  for (const auto& [family, counts] : families) {
    const std::string row = "| `" + family + "` | " + std::to_string(counts.first) + " | " +
                            std::to_string(counts.second) + " |";
    EXPECT_NE(manual.str().find(row), std::string::npos) << row;
  }
}

}  // namespace
}  // namespace snipgate::corpus::rewriter
