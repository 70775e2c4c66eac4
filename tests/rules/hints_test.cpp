// Provokes every hint of the tables under each profile, and judges where it leads.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <re2/re2.h>

#include <map>
#include <vector>

#include "analyzer/policy/dotted_path.h"
#include "tests/rules/checking.h"

namespace snipgate {
namespace {

using testing::HasSubstr;

// One for each name that a table quotes, as a module's member and as an attribute.
std::set<std::string> snippets_from_tables() {
  static const RE2 kName(R"re("(?:\*\.)?([A-Za-z][\w.]*)")re");
  std::set<std::string> snippets = {"open('/a')", "open('/a', 'w')", "x.to_csv('https://a.org/')",
                                    "import pandas\npandas.read_csv('https://a.org/')"};
  for (const auto& [path, text] : policy_files()) {
    re2::StringPiece rest(text.data(), path.starts_with("libraries/") ? text.size() : 0);
    for (std::string name; RE2::FindAndConsume(&rest, kName, &name);) {
      const std::string root(root_of(name));
      if (root == "builtins") {
        snippets.insert(name.substr(name.find('.') + 1) + "(x, x)");
      } else if (root == name) {
        snippets.insert({"import " + name, "x." + name + "(x, x, x, x)"});
      } else {
        snippets.insert(fmt::format("import {}\n{}(x, x, x, x)", root, name));
      }
    }
  }
  return snippets;
}

// Each with one snippet that gets it.
std::map<std::string, std::string> hints_under(const Policy& policy) {
  static const std::set<std::string> kSnippets = snippets_from_tables();
  std::map<std::string, std::string> hints;
  for (const std::string& snippet : kSnippets) {
    const Checked checked = check(snippet, policy, all_rules(), {.inputs = {"x"}});
    // Of a library that is refused as a whole, nothing else matters.
    const bool refused = rules_in(checked).contains("forbidden-import");
    for (const Finding& finding : checked.findings) {
      if (!refused || finding.rule == "forbidden-import") {
        hints.emplace(finding.hint, snippet);
      }
    }
  }
  return hints;
}

// What a hint names that the policy refuses.
std::vector<std::string> refused_in(const std::string& hint, const Policy& policy) {
  static const RE2 kWord(R"(([A-Za-z][\w-]*(?:\.\w+)*))");
  static const std::set<std::string> kLibraries = {
      "PIL",   "matplotlib", "numpy",   "openpyxl", "pandas",      "pathlib", "pickle",
      "scipy", "reportlab",  "sklearn", "sqlite3",  "statsmodels", "zoneinfo"};
  std::vector<std::string> refused;
  re2::StringPiece rest(hint);
  for (std::string word; RE2::FindAndConsume(&rest, kWord, &word);) {
    const std::string root = word == "scikit-learn" ? "sklearn" : std::string(root_of(word));
    const std::string_view usual = policy.catalog->usually_imported_as(root);
    const std::string module(usual.empty() ? root : usual);
    const bool dotted = word.find('.') != std::string::npos;
    if (!kLibraries.contains(root) && !(dotted && policy.catalog->has_built_in_table(module))) {
      continue;
    }
    const std::string code =
        "import " + module + " as it\n" + (dotted ? "it" + word.substr(root.size()) + "()" : "");
    RuleIds rules = rules_in(check(code, policy, all_rules()));
    std::erase_if(rules, [](const std::string& rule) {
      return rule != "forbidden-import" && rule != "file-access" && rule != "network-access";
    });
    if (!rules.empty()) {
      refused.push_back(word);
    }
  }
  return refused;
}

class Hints : public testing::TestWithParam<const char*> {};

TEST_P(Hints, LeadSomewhereRight) {
  const Policy policy = *load_profile(GetParam());
  const std::map<std::string, std::string> hints = hints_under(policy);
  EXPECT_GT(hints.size(), 15U);
  for (const auto& [hint, snippet] : hints) {
    SCOPED_TRACE(fmt::format("{}\n{}", snippet, hint));
    EXPECT_FALSE(RE2::PartialMatch(
        hint, "(?i)(compute|assign|build|make) the (values|data|table)(,| in the (code|snippet))"));
    EXPECT_FALSE(policy.df == ResultUse::kIgnored && RE2::PartialMatch(hint, "(to|in) `df`"));
    EXPECT_FALSE(policy.permits("matplotlib") && RE2::PartialMatch(hint, "drawing out"));
    EXPECT_THAT(refused_in(hint, policy), testing::IsEmpty());
  }
}

INSTANTIATE_TEST_SUITE_P(Profiles, Hints,
                         testing::Values("data", "plot", "analysis", "notebook", "research"));

std::string hint_for(const char* profile, const std::string& code) {
  const Checked checked = check_body(code, *load_profile(profile));
  return checked.findings.empty() ? "" : checked.findings.front().hint;
}

TEST(Advice, NamesWhatTheProfileAllows) {
  EXPECT_THAT(hint_for("plot", "import plotly.express"), HasSubstr("matplotlib"));
  EXPECT_THAT(hint_for("data", "import plotly.express"), HasSubstr("drawing out"));
  EXPECT_THAT(hint_for("notebook", "import bokeh"), HasSubstr("matplotlib"));
  EXPECT_THAT(hint_for("analysis", "from PIL import Image"), HasSubstr("plt.imread"));
  EXPECT_THAT(hint_for("analysis", "import polars"), HasSubstr("pandas"));
  EXPECT_THAT(hint_for("notebook", "import sqlalchemy"), HasSubstr("sqlite3"));
  EXPECT_THAT(hint_for("notebook", "import multiprocessing"), HasSubstr("ThreadPoolExecutor"));
  EXPECT_THAT(hint_for("research", "df.to_csv('a.csv')"), HasSubstr("`result`"));
}

TEST(Advice, ForDataThatCannotBeHadIsToSaySo) {
  for (const char* code : {"pd.read_sql('q', df)", "pd.read_csv('https://example.org/a.csv')",
                           "import yfinance", "pd.read_pickle('a.pkl')"}) {
    for (const char* profile : {"data", "plot", "analysis"}) {
      EXPECT_THAT(hint_for(profile, code), HasSubstr("say that it is missing")) << code;
    }
  }
}

}  // namespace
}  // namespace snipgate
