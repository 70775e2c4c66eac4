// The examples on the rules' pages.
#include <gmock/gmock.h>
#include <re2/re2.h>

#include <fstream>
#include <sstream>
#include <vector>

#include "tests/rules/checking.h"

namespace snipgate {
namespace {

std::vector<std::string> blocks(std::string_view text, const std::string& language) {
  const RE2 block("(?s)\n(?:````" + language + "\n(.*?\n)````|```" + language + "\n(.*?\n)```)\n");
  std::vector<std::string> found;
  re2::StringPiece rest(text.data(), text.size());
  std::string outer;
  for (std::string plain; RE2::FindAndConsume(&rest, block, &outer, &plain);) {
    found.push_back(outer + plain);
  }
  return found;
}

TEST(Pages, ExamplesBehaveAsShown) {
  for (const Rule& rule : all_rules()) {
    const std::string id(rule.id);
    SCOPED_TRACE(id);
    const std::string_view page = rule_page(id);
    ASSERT_THAT(std::string(page), testing::StartsWith("# " + id + "\n\n"));
    const std::vector<std::string> policies = blocks(page, "toml");
    const Policy policy = policy_of(policies.empty() ? kDataPolicy : policies.front());
    const std::size_t split = page.find("\n## Allowed\n");
    ASSERT_NE(split, std::string_view::npos);
    const std::vector<std::string> refused = blocks(page.substr(0, split), "python");
    const std::vector<std::string> allowed = blocks(page.substr(split), "python");
    EXPECT_FALSE(refused.empty() || allowed.empty());
    for (const std::string& source : refused) {
      const Checked checked = check(source, policy, all_rules());
      EXPECT_EQ(rules_in(checked), RuleIds{id}) << source;
      for (const Finding& finding : checked.findings) {
        EXPECT_FALSE(finding.message.empty() || finding.hint.empty()) << source;
      }
    }
    for (const std::string& source : allowed) {
      EXPECT_EQ(rules_in(check(source, policy, all_rules())), RuleIds{}) << source;
    }
  }
}

TEST(Pages, TheManualListsEveryRule) {
  std::ostringstream manual;
  manual << std::ifstream(SNIPGATE_RULES_MANUAL).rdbuf();
  for (const Rule& rule : all_rules()) {
    EXPECT_THAT(manual.str(), testing::HasSubstr("/" + std::string(rule.id) + ".md)"));
  }
}

}  // namespace
}  // namespace snipgate
