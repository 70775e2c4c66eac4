// Policies that name members, modules, domains and inputs.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/rules/checking.h"

namespace snipgate {
namespace {

TEST(NamedMembers, AnAllowedMemberKeepsTheRulesOnItsOptions) {
  const Policy policy = data_with("[members]\nallow = ['numpy.load']");
  EXPECT_TRUE(check_body("np.load('a.npy')", policy).allowed());
  EXPECT_FALSE(check_body("np.load('a.npy', allow_pickle=True)", policy).allowed());
}

TEST(NamedMembers, AMethodOfALibraryWithoutATableCanBeDenied) {
  const Policy policy = data_with(
      "[imports]\nallow = ['shapes']\n[members]\ndeny = ['shapes.Disc.spin', 'shapes.flat.sum']");
  EXPECT_EQ(rules_in(check_body("import shapes\nshapes.Disc().spin()", policy)),
            RuleIds{"denied-member"});
  EXPECT_TRUE(check_body("df.sum()", policy).allowed());
}

TEST(NamedModules, APredefinedOneMustBeOnOffer) {
  for (const std::string module : {"pandas.io.common", "numpy.nope", "numpy.load"}) {
    const auto policy = load_policy_text(
        "extends = 'data'\n[predefined]\nmodules = { m = '" + module + "' }", "test.toml");
    ASSERT_FALSE(policy) << module;
    EXPECT_THAT(policy.error(), testing::HasSubstr("no module on offer"));
  }
}

TEST(NamedDomains, AHostIsReadWholeAndPlain) {
  const Policy policy = policy_of("extends = 'research'\n[network]\ndomains = ['*.example.org']");
  const auto rules = [&policy](const std::string& url) {
    return rules_in(check("req.get(" + url + ")", policy, all_rules()));
  };
  EXPECT_EQ(rules("'https://api.example.org:443/a'"), RuleIds{});
  for (const std::string& url : std::vector<std::string>{
           "'https://example.com%2f.example.org/'", "'https://example.com;.example.org/'",
           "'https://example.com:1.example.org/'", "'ftp://' + str(np.pi)",
           "'https://" + std::string(280, 'a') + ".example.org.example.com/'"}) {
    EXPECT_EQ(rules(url), RuleIds{"unlisted-domain"}) << url;
  }
}

TEST(FileFunctions, AreReportedOnce) {
  const Policy policy = data_with("");
  for (const char* body : {"np.save('x', df)", "open('x', 'w')", "df.to_excel('x')"}) {
    EXPECT_EQ(check_body(body, policy).findings.size(), 1U) << body;
  }
}

TEST(NamedInputs, ReachTheResultThroughAliasesAndExpressionStrings) {
  const Policy policy = data_with("[result]\ndepends_on_input = true");
  const auto rules = [&policy](const std::string& body) {
    return rules_in(check("import pandas as pd\n" + body, policy, all_rules(), {{"sales"}}));
  };
  for (const char* body : {
           "df = pd.DataFrame()\nview = df\nview['a'] = sales.a",
           "by = {}\nrows = by.setdefault('k', [])\nrows.append(sales)\ndf = pd.DataFrame(by)",
           "df = pd.eval('sales.a + 1')",
       }) {
    EXPECT_EQ(rules(body), RuleIds{}) << body;
  }
  EXPECT_EQ(rules("df = pd.DataFrame()\nview = df\nprint(view, sales)"), RuleIds{"ignored-input"});
  EXPECT_EQ(rules("df = pd.DataFrame({'sales': [1]})"), RuleIds{"ignored-input"});
}

}  // namespace
}  // namespace snipgate
