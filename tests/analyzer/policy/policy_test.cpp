// Loading policies, and what their settings change.
#include <gmock/gmock.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "tests/rules/checking.h"

namespace snipgate {
namespace {

using testing::HasSubstr;

std::string error_in(std::string_view toml) {
  const auto policy = load_policy_text(toml, "p.toml");
  return policy ? "loaded" : policy.error();
}

RuleIds under(std::string_view toml, std::string_view body) {
  return rules_in(check_body(body, data_with(toml)));
}

TEST(PolicyErrors, NameTheFileTheLineAndTheCause) {
  EXPECT_EQ(error_in("[imports]\n\nalow = []"),
            "p.toml:3: `imports.alow` is not a known key; did you mean `allow`?");
  EXPECT_THAT(error_in("[literal]\nx = 1"), HasSubstr("did you mean `literals`?"));
  EXPECT_THAT(error_in("run = 'sh'"), HasSubstr("`run` is not a known key"));
  EXPECT_THAT(error_in("[imports]\nallow = 'os'"), HasSubstr("must be a list of strings"));
  EXPECT_THAT(error_in("[imports]\nallow = ['*']"), HasSubstr("write a plain name"));
  EXPECT_THAT(error_in("imports = 1"), HasSubstr("must be a table"));
  EXPECT_THAT(error_in("[limits]\nwall_seconds = 0"), HasSubstr("from 1 to"));
  EXPECT_THAT(error_in("[literals]\nper_file = 1.5"), HasSubstr("whole number"));
  EXPECT_THAT(error_in("[language]\nclasses = 'yes'"), HasSubstr("true or false"));
  EXPECT_THAT(error_in("python = '3.9'"), HasSubstr("\"3.10\""));
  EXPECT_THAT(error_in("python = 3.10"), HasSubstr("in quotes"));
  EXPECT_THAT(error_in("[capabilities]\ngrant = ['all']"), HasSubstr("\"read-file\""));
  EXPECT_THAT(error_in("[network]\ndomains = ['a.example:443']"), HasSubstr("leave out the ports"));
  EXPECT_THAT(error_in("[network]\nprivate_addresses = ['10.0.0.0/8']"), HasSubstr("one IP"));
  EXPECT_THAT(error_in("format = 2"), HasSubstr("upgrade snipgate"));
  EXPECT_THAT(error_in("extends = 'nothing'"),
              HasSubstr("the profiles are: analysis, data, notebook, plot"));
  EXPECT_THAT(error_in("extends = 'gone.toml'"), HasSubstr("gone.toml: No such file"));
  EXPECT_THAT(error_in("\n[imports"), HasSubstr("p.toml:2: not valid TOML"));
  EXPECT_THAT(error_in(std::string("\xFF\xFE"
                                   "a\0",
                                   4)),
              HasSubstr("save it as UTF-8"));
}

TEST(PolicyErrors, AKeyOfManyPartsDoesNotExhaustTheStack) {
  const auto repeated = [](std::string_view part, int count) {
    std::string text;
    while (count-- > 0) {
      text += part;
    }
    return text;
  };
  for (const std::string_view part : {"a.", "'.' . ", R"("\"".)"}) {
    const std::string key = repeated(part, 150'000) + "a";
    for (const std::string& line : {key + " = 1", "[" + key + "]", "a = {" + key + " = 1}"}) {
      EXPECT_THAT(error_in("\n" + line), HasSubstr("p.toml:2: a dotted name has more than 32"));
    }
  }
  const std::string deepest = repeated(repeated("a.", 31) + "a = {", 255) + repeated("}", 255);
  EXPECT_THAT(error_in(deepest), HasSubstr("`a`"));
  EXPECT_EQ(data_with("members.deny = [" + repeated("'numpy.linalg.norm', ", 100) + "]").digest,
            data_with("members.deny = ['numpy.linalg.norm']").digest);
}

TEST(PolicyDigest, FollowsTheSettingsAndNotTheirSpelling) {
  const std::string data = load_profile("data")->digest;
  EXPECT_EQ(policy_of("\xEF\xBB\xBF# same\r\nextends = 'data'\r\nname = 'x'\r\n").digest, data);
  EXPECT_EQ(data_with("[imports]\nallow = ['numpy']").digest, data);
  EXPECT_NE(data_with("[imports]\ndeny = ['numpy']").digest, data);
  EXPECT_NE(data_with("[limits]\nmemory_mib = 512").digest, data);
}

class PolicyFiles : public testing::Test {
 protected:
  void SetUp() override {
    std::string pattern = testing::TempDir() + "policies-XXXXXX";
    ASSERT_NE(mkdtemp(pattern.data()), nullptr);
    folder_ = pattern;
    std::filesystem::create_directory(folder_ / "team");
  }
  void TearDown() override { std::filesystem::remove_all(folder_); }

  std::filesystem::path write(const std::string& name, std::string_view text) {
    std::ofstream(folder_ / name) << text;
    return folder_ / name;
  }

  std::filesystem::path folder_;
};

TEST_F(PolicyFiles, ExtendEachOtherByRelativePaths) {
  write("base.toml", "extends = 'data'\n[imports]\ndeny = ['scipy']\n[literals]\nper_file = 9");
  const auto policy = load_policy_file(
      write("team/ours.toml", "extends = '../base.toml'\n[imports]\nallow = ['io', 'scipy']"));
  ASSERT_TRUE(policy) << policy.error();
  EXPECT_EQ(policy->name, "ours");
  EXPECT_EQ(policy->literals_per_file, 9U);
  EXPECT_TRUE(policy->permits("io") && policy->permits("numpy"));
  EXPECT_FALSE(policy->permits("scipy.stats"));
}

TEST_F(PolicyFiles, ACycleOrAFolderIsAnError) {
  write("a.toml", "extends = 'team/b.toml'");
  EXPECT_THAT(load_policy_file(write("team/b.toml", "extends = '../a.toml'")).error(),
              HasSubstr("cycle"));
  EXPECT_THAT(load_policy_file(folder_).error(), HasSubstr("directory"));
}

TEST(PolicySettings, WithoutAParentNothingCanBeImported) {
  EXPECT_EQ(rules_in(check("import math\ndf = 1", policy_of(""), all_rules())),
            RuleIds{"forbidden-import"});
}

TEST(PolicySettings, ADenialCoversEveryWayToTheModule) {
  for (const char* body :
       {"import scipy.stats", "from scipy import stats", "from scipy.stats import norm",
        "import scipy.stats.qmc as q", "import scipy\nscipy.stats.norm", "np.random.seed(1)",
        "from numpy.random import seed", "print(1)"}) {
    EXPECT_EQ(
        under("[imports]\ndeny = ['scipy.stats', 'numpy.random.seed', 'builtins.print']", body),
        RuleIds{"forbidden-import"})
        << body;
  }
  EXPECT_EQ(under("[imports]\ndeny = ['scipy.stats']", "from scipy import special"), RuleIds{});
}

TEST(PolicySettings, ASubmoduleCanBeAllowedAlone) {
  const Policy policy = policy_of("[imports]\nallow = ['scipy.special']");
  const auto rules = [&](const std::string& source) {
    return rules_in(check(source + "\ndf = 1", policy, all_rules()));
  };
  EXPECT_EQ(rules("from scipy import special\nimport scipy.special\nscipy.special.erf"), RuleIds{});
  EXPECT_EQ(rules("import scipy.special\nscipy.stats.norm"), RuleIds{"forbidden-import"});
}

TEST(PolicySettings, ALibraryWithoutATableKeepsTheGeneralRules) {
  constexpr std::string_view kAllow = "[imports]\nallow = ['sympy', 'scipy.misc']";
  EXPECT_EQ(under(kAllow,
                  "from sympy.solvers import solve\nimport sympy.abc, scipy.misc\n"
                  "solve(2).subs(df)\nsympy.abc.x()\nscipy.misc.derivative"),
            RuleIds{});
  EXPECT_EQ(under(kAllow, "import sympy\nsympy.utils.os"), RuleIds{"unlisted-member"});
  EXPECT_EQ(under(kAllow, "from sympy.utils import os"), RuleIds{"unlisted-member"});
  EXPECT_EQ(under(kAllow, "from sympy import _config"), RuleIds{"private-attribute"});
  EXPECT_EQ(under(kAllow, "import sympy._config as c"), RuleIds{"private-attribute"});
  EXPECT_EQ(under(kAllow, "import sympy\nsympy._config"), RuleIds{"private-attribute"});
  EXPECT_EQ(under(kAllow, "import sympy\n[sympy]"), RuleIds{"module-as-value"});
  EXPECT_EQ(under(kAllow, "import sympy\nsympy.abc.x = 1"), RuleIds{});
  EXPECT_EQ(under(kAllow, "import sympy\nsympy.abc.x.agg = 1"), RuleIds{"library-store"});
}

TEST(PolicySettings, AllowingALibraryDoesNotOpenWhatItsTableWithholds) {
  EXPECT_EQ(under("[imports]\nallow = ['pandas', 'numpy.load']", "pd.compat\nnp.load('x')"),
            (RuleIds{"file-access", "unlisted-member"}));
}

TEST(PolicySettings, AFileInMemoryIsNoFile) {
  constexpr std::string_view kAllow = "[imports]\nallow = ['io']";
  EXPECT_EQ(under(kAllow, "import io\nb = io.StringIO()\ndf.to_csv(b)\npd.read_csv(b)"), RuleIds{});
  EXPECT_EQ(under(kAllow, "import io\nio.open"), RuleIds{"unlisted-member"});
}

TEST(PolicySettings, AGrantCoversOnlyItsCapability) {
  constexpr std::string_view kGrant = "[capabilities]\ngrant = ['write-file']";
  EXPECT_EQ(under(kGrant, "df.to_csv('x')"), RuleIds{});
  EXPECT_EQ(under(kGrant, "pd.read_csv('x')"), RuleIds{"file-access"});
}

TEST(PolicySettings, ClassBodiesHideNothing) {
  constexpr std::string_view kClasses =
      "[language]\nclasses = true\nprivate_attributes = ['__init__']";
  EXPECT_EQ(under(kClasses, "class A:\n  k = 2\n  def __init__(self):\n    self.n = A.k"),
            RuleIds{});
  EXPECT_EQ(under(kClasses, "class A:\n  lib = pd"), RuleIds{"module-as-value"});
  EXPECT_EQ(under(kClasses, "class A:\n  import math"), RuleIds{"module-as-value"});
  EXPECT_EQ(under(kClasses, "class A:\n  from pandas import eval"), RuleIds{"unchecked-call"});
  EXPECT_EQ(under(kClasses, "class A:\n  def __del__(self): pass"), RuleIds{"reserved-name"});
  EXPECT_EQ(under(kClasses, "_A__m = pd\nclass A:\n  x = __m.compat"), RuleIds{"reserved-name"});
  EXPECT_EQ(under(kClasses, "def f(pd):\n  class A:\n    x = pd.compat\n    pd = 1"),
            RuleIds{"unlisted-member"});
  EXPECT_EQ(under(kClasses, "class A:\n  eval = 1\n  def f(self): eval"),
            RuleIds{"forbidden-capability"});
}

TEST(PolicySettings, CapsAndTheResultCanBeChanged) {
  EXPECT_EQ(under("[literals]\nper_container = 30", "[1, 2, 3] * 10"), RuleIds{});
  EXPECT_EQ(under("[literals]\nper_container = 29", "[1, 2, 3] * 10"), RuleIds{"literal-data"});
  EXPECT_EQ(under("[literals]\nenabled = false", "[1, 2, 3] * 1000"), RuleIds{});
  EXPECT_EQ(under("[result]\ndf = 'optional'", "del df"), RuleIds{});
}

TEST(PolicyMembers, AnAllowedMemberNeedsNoCapabilityButKeepsItsRules) {
  constexpr std::string_view kAllow =
      "[members]\nallow = ['pandas.read_csv', 'pandas.DataFrame.to_csv', 'pandas.DataFrame.eval', "
      "'numpy.info', 'sys.maxsize']";
  EXPECT_EQ(under(kAllow, "pd.read_csv('a.csv').to_csv('b.csv')\nnp.info"), RuleIds{});
  EXPECT_EQ(under(kAllow, "import sys\nsys.maxsize"), RuleIds{});
  EXPECT_EQ(under(kAllow, "import sys\nsys.modules"), RuleIds{"forbidden-import"});
  EXPECT_EQ(under(kAllow, "pd.read_table('a.csv')"), RuleIds{"file-access"});
  EXPECT_EQ(under(kAllow, "pd.read_csv('/a.csv')"), RuleIds{"unsafe-path"});
  EXPECT_EQ(under(kAllow, "eval('1')"), RuleIds{"forbidden-capability"});
  EXPECT_EQ(under(kAllow, "df.eval('a.__class__')"), RuleIds{"private-attribute"});
}

TEST(PolicyMembers, ADenialCoversEveryWayToTheMember) {
  constexpr std::string_view kDeny =
      "[members]\nallow = ['numpy.random.seed']\n"
      "deny = ['numpy.random.seed', 'pandas.DataFrame.cumsum', 'builtins.print']";
  for (const char* body :
       {"np.random.seed(1)", "r = np.random\nr.seed", "print(1)", "df.cumsum()",
        "pd.DataFrame.cumsum(df)", "df.agg('cumsum')", "getattr(df, 'cumsum')"}) {
    EXPECT_EQ(under(kDeny, body), RuleIds{"denied-member"}) << body;
  }
}

TEST(PolicyMembers, AnEntryThatCannotMatchIsAnError) {
  EXPECT_THAT(error_in("extends = 'data'\n[members]\ndeny = ['numpy.random.sead']"),
              HasSubstr("did you mean `seed`?"));
  EXPECT_THAT(error_in("[members]\ndeny = ['print']"), HasSubstr("builtins.print"));
  EXPECT_THAT(error_in("[members]\nallow = ['numpy.linalg']"), HasSubstr("under `imports`"));
}

TEST(PolicyPredefined, AModuleIsJudgedByItsTable) {
  const Policy policy = policy_of("extends = 'research'\n[predefined]\nnames = ['limit']");
  const auto rules = [&](const char* source) {
    return rules_in(check(source, policy, all_rules()));
  };
  EXPECT_EQ(rules("result = j.dumps(np.arange(limit).tolist())"), RuleIds{});
  EXPECT_EQ(rules("for j in range(3):\n  print(j)"), RuleIds{});
  EXPECT_EQ(rules("pd.compat.os"), RuleIds{"unlisted-member"});
  EXPECT_EQ(rules("x = [j]"), RuleIds{"module-as-value"});
  EXPECT_EQ(rules("if limit:\n  pd = 1\npd.read_pickle('a')"), RuleIds{"forbidden-capability"});
  EXPECT_EQ(rules("sp.stats"), RuleIds{"undefined-name"});
  EXPECT_THAT(check("np.pi", policy, all_rules()).modules, testing::ElementsAre("numpy"));
  EXPECT_THAT(error_in("[predefined]\nmodules = {o = 'os'}"), HasSubstr("does not list"));
}

TEST(PolicyText, PatternsAreCheckedWhenThePolicyLoads) {
  EXPECT_THAT(error_in("[text]\ndeny = ['(a']"), HasSubstr("p.toml:2: `text.deny` cannot hold"));
  EXPECT_THAT(error_in("[text]\ndeny = ['']"), HasSubstr("it is empty"));
  for (const char* body :
       {"# SECRET", "x = 'S\\x45CRET'", "x = 'SEC' 'RET'", "a = 'SEC'\nf'{a}RET'"}) {
    EXPECT_EQ(under("[text]\ndeny = ['(?i)secret']", body), RuleIds{"text-pattern"}) << body;
  }
}

TEST(PolicyRules, AQualityRuleCanWarnAndAnyRuleCanHaveAnotherHint) {
  const Policy policy = data_with(
      "[rules.literal-data]\nseverity = 'warning'\n[rules.file-access]\nhint = 'Use `sales`.'");
  EXPECT_EQ(error_in_rule_settings(policy, all_rules()), std::nullopt);
  const Checked warned = check_body("[1, 2, 3] * 10", policy);
  EXPECT_EQ(rules_in(warned), RuleIds{"literal-data"});
  EXPECT_TRUE(warned.allowed());
  const Checked refused = check_body("pd.read_csv('a')", policy);
  EXPECT_FALSE(refused.allowed());
  EXPECT_EQ(refused.findings.at(0).hint, "Use `sales`.");
}

TEST(PolicyRules, NoOtherRuleCanWarn) {
  const Policy policy = data_with("[rules.file-access]\nseverity = 'warning'");
  EXPECT_THAT(error_in_rule_settings(policy, all_rules()).value_or(""),
              HasSubstr("test.toml:2: `file-access` protects the machine"));
  EXPECT_FALSE(check_body("pd.read_csv('a')", policy).allowed());
  EXPECT_THAT(error_in_rule_settings(data_with("[rules.missing-dg]"), all_rules()).value_or(""),
              HasSubstr("did you mean `missing-df`?"));
}

TEST(PolicyResult, MayHaveToDependOnAnInput) {
  const Policy policy = data_with("[result]\ndepends_on_input = true\n[imports]\nallow = ['io']");
  const auto rules = [&](const std::string& body) {
    return rules_in(check("import io, pandas as pd\n" + body, policy, all_rules(), {{"sales"}}));
  };
  for (const char* body : {
           "df = sales.groupby('a').sum()",
           "df = pd.DataFrame()\ndf['a'] = sales['a']",
           "rows = []\nfor r in sales.a:\n  rows.append(r)\ndf = pd.DataFrame(rows)",
           "n = 0\nfor r in sales.a:\n  n += 1\ndf = pd.DataFrame({'n': [n]})",
           "def f():\n  return sales\ndf = f()",
           "rows = []\ndef add(r):\n  rows.append(r)\nsales.a.map(add)\ndf = pd.DataFrame(rows)",
           "def fill(to, t):\n  to.extend(t)\nr = []\nfill(r, sales)\ndf = pd.DataFrame(r)",
           "top = sales.a.max()\ndf = pd.DataFrame({'a': range(9)}).query('a < @top')",
       }) {
    EXPECT_EQ(rules(body), RuleIds{}) << body;
  }
  for (const char* body : {
           "df = pd.DataFrame({'a': [1, 2]})",
           "sales = pd.DataFrame({'a': [1, 2]})\ndf = sales.copy()",
           "df = sales.copy()\ndf['b'] = df.a\ndf = pd.DataFrame({'a': [1, 2]})",
           "df = pd.DataFrame({'a': [1, 2]})\nprint(df, sales)",
           "t = io.StringIO('a\\n1')\ndf = pd.read_csv(t)\nlen(sales)",
           "def main():\n  print(sales)\nmain()\ndf = pd.DataFrame({'a': [1]})",
       }) {
    EXPECT_EQ(rules(body), RuleIds{"ignored-input"}) << body;
  }
  EXPECT_EQ(rules_in(check("df = 1", policy, all_rules())), RuleIds{});
}

TEST(PolicySettings, TheOlderOfPolicyAndInterpreterIsTheTarget) {
  const std::string source = "type T = int\ndf = 1";
  EXPECT_EQ(rules_in(check(source, data_with(""), all_rules())), RuleIds{});
  EXPECT_EQ(rules_in(check(source, data_with(""), all_rules(), {{}, 11})), RuleIds{"newer-syntax"});
  EXPECT_EQ(rules_in(check(source, data_with("python = '3.11'"), all_rules(), {{}, 14})),
            RuleIds{"newer-syntax"});
}

TEST(Tables, AreReadStrictly) {
  const auto error = [](std::string_view text) {
    const std::array<DataFile, 1> files = {DataFile("libraries/x.toml", text)};
    const auto catalog = Catalog::load(files);
    return catalog ? "loaded" : catalog.error();
  };
  EXPECT_EQ(error("format = 1\n[[entry]]\nattributes = ['a']\nneeds = ['plot']"), "loaded");
  EXPECT_THAT(error("[[entry]]"), HasSubstr("`format` is missing"));
  EXPECT_THAT(error("format = 1\n[[entry]]\nneed = ['plot']"), HasSubstr("did you mean `needs`"));
  EXPECT_THAT(error("format = 1\n[[entry]]\narguments = [{name = 'a', kind = 'choice'}]"),
              HasSubstr("RE2 pattern"));
}

}  // namespace
}  // namespace snipgate
