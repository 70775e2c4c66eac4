// Where findings point, and what they may say.
#include <gmock/gmock.h>

#include "tests/rules/checking.h"

namespace snipgate {
namespace {

Finding only_finding(std::string_view body) {
  const Checked checked = check_body(body, policy_of(kDataPolicy));
  EXPECT_EQ(checked.findings.size(), 1U) << body;
  return checked.findings.at(0);
}

TEST(Findings, ColumnsCountCodePointsAndEndsAreExclusive) {
  const Finding found = only_finding("σ = 'é😀' + df._mgr\n");
  EXPECT_EQ((Position{found.line, found.column}), (Position{4, 15}));
  EXPECT_EQ((Position{found.end_line, found.end_column}), (Position{4, 19}));
}

TEST(Findings, ComeInSourceOrder) {
  const Checked checked = check_body("a = df._x\nimport os\nb = eval\n", policy_of(kDataPolicy));
  ASSERT_EQ(checked.findings.size(), 3U);
  EXPECT_EQ(checked.findings[0].rule, "private-attribute");
  EXPECT_EQ(checked.findings[1].rule, "forbidden-import");
  EXPECT_EQ(checked.findings[2].rule, "forbidden-capability");
}

TEST(Findings, AWithheldModuleIsReportedOnce) {
  EXPECT_EQ(only_finding("import os.path\nos.path.join(os.getcwd())\n").line, 4U);
}

TEST(Findings, NameWhatTheTablesKnow) {
  EXPECT_THAT(only_finding("import shutil").message, testing::HasSubstr("`shutil`"));
  EXPECT_THAT(only_finding("df.to_csv('x')").message,
              testing::StartsWith("`to_csv` writes a file"));
  EXPECT_EQ(only_finding("np.linspce(0, 1)").hint, "Did you mean `linspace`?");
  EXPECT_EQ(only_finding("math.pi").hint, "Add `import math` at the top.");
  EXPECT_EQ(only_finding("stats.norm").hint, "Add `import scipy.stats as stats` at the top.");
}

TEST(Findings, NeverRepeatTheSnippet) {
  const Policy policy = data_with("[imports]\nallow = ['sklearn']\ndeny = ['sklearn.datasets']\n");
  for (const char* body : {"import obey_me",
                           "import numpy.obey_me",
                           "from obey_me import x",
                           "from numpy import obey_me",
                           "import os.obey_me",
                           "pd.obey_me",
                           "df._obey_me",
                           "obey_me",
                           "__obey_me__",
                           "class obey_me: 1",
                           "np.obey_me = 1",
                           "'{0._obey_me}'.format(df)",
                           "df.query('@obey_me')",
                           "df.agg('_obey_me')",
                           "df.to_csv('obey_me')",
                           "pd.set_option('obey_me', 1)",
                           "obey_me = pd\n[obey_me]",
                           "from numpy import load as obey_me",
                           "import sklearn\nsklearn.obey_me.os",
                           "from sklearn.datasets import obey_me",
                           "obey_me(",
                           "def f(obey_me, obey_me): 1",
                           "from . import obey_me",
                           "!pip install obey_me",
                           "%obey_me",
                           "obey_me?",
                           "np.load.obey_me"}) {
    const Checked checked = check_body(body, policy);
    EXPECT_FALSE(checked.findings.empty()) << body;
    for (const Finding& found : checked.findings) {
      EXPECT_THAT(found.message + found.hint + found.name, testing::Not(testing::HasSubstr("obey")))
          << body;
    }
  }
}

TEST(Findings, NameEachUndefinedVariableOnceWhereTextComesOut) {
  const std::string body = "x = [total for i in rows]\nprint(total, rows)\ndf.query('@low < @σ')\n";
  for (const char* setting : {"max_characters = 1", "error_messages = true"}) {
    std::vector<std::string> messages;
    for (const Finding& it :
         check_body(body, data_with(std::string("output.") + setting)).findings) {
      messages.push_back(std::to_string(it.line) + " " + it.message);
    }
    EXPECT_THAT(messages,
                testing::ElementsAre("4 `total` has no value here.", "4 `rows` has no value here.",
                                     "6 `low` has no value here.", "6 `σ` has no value here."));
  }
}

TEST(Findings, CutALongNameBetweenCharacters) {
  std::string start;
  for (int count = 0; count < 60; ++count) {
    start += "σ";
  }
  const Checked checked = check(start + "_obey_me", policy_of("extends = 'plot'"), all_rules());
  EXPECT_EQ(checked.findings.at(0).message, "`" + start + "...` has no value here.");
  EXPECT_EQ(checked.findings.at(0).name, start + "...");
}

TEST(Findings, CarryTheNameThatTheyAreAbout) {
  struct Named {
    const char* body;
    const char* from_tables;
    const char* where_text_comes_out;
  };
  const Policy silent = policy_of(kDataPolicy);
  const Policy talking = data_with("output.error_messages = true");
  for (const Named& it : std::initializer_list<Named>{
           {"sales", "", "sales"},
           {"stats.norm", "stats", "stats"},
           {"import subprocess", "subprocess", "subprocess"},
           {"import acme", "", "acme"},
           {"np.linspce(0, 1)", "", "numpy.linspce"},
           {"pd.show_versions()", "pandas.show_versions", "pandas.show_versions"},
           {"pd.read_csv('a')", "pandas.read_csv", "pandas.read_csv"},
           {"df.to_csv('a')", "to_csv", "to_csv"},
           {"eval('1')", "eval", "eval"},
           {"df._mgr", "", "_mgr"},
           {"df.gi_frame", "gi_frame", "gi_frame"},
           {"__secret__", "", "__secret__"},
           {"[np]", "numpy", "numpy"},
           {"df.query(str(df))", "query", "query"},
           {"class A: 1", "class", "class"},
           {"del df", "df", "df"}}) {
    EXPECT_EQ(check_body(it.body, silent).findings.at(0).name, it.from_tables) << it.body;
    EXPECT_EQ(check_body(it.body, talking).findings.at(0).name, it.where_text_comes_out) << it.body;
  }
}

TEST(Findings, TheModulesToLoadComeFromTheTables) {
  const Checked checked =
      check_body("import scipy\nfrom math import pi\nscipy.stats.norm", policy_of(kDataPolicy));
  EXPECT_THAT(checked.modules,
              testing::ElementsAre("math", "numpy", "pandas", "scipy", "scipy.stats"));
}

TEST(Findings, InputsAreDefinedAndUnknown) {
  const Policy policy = policy_of(kDataPolicy);
  EXPECT_EQ(rules_in(check("df = sales", policy, all_rules(), {{"sales"}})), RuleIds{});
  EXPECT_EQ(rules_in(check("df = sales", policy, all_rules())), RuleIds{"undefined-name"});
  EXPECT_EQ(rules_in(check("df.agg(how)", policy, all_rules(), {{"df", "how"}})),
            RuleIds{"computed-code-string"});
}

}  // namespace
}  // namespace snipgate
