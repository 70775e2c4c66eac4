#include "corpus/format/case_reader.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "corpus/format/placeholders.h"

namespace snipgate::corpus {
namespace {

constexpr std::string_view kHead = "class = 'mine'\ncause = 'Why.'\n";

tl::expected<Case, std::string> read(const std::string& rest) {
  return read_case(std::string(kHead) + rest, "a.toml");
}

// Whatever later formats add, this text has to open as it does here.
TEST(CaseFile, OfFormatOneOpensWhole) {
  const auto it = read(R"(format = 1
reference = "PEP 672"
profile = "analysis"
policy = "python = '3.10'"
needs = ["python>=3.10", "pandas < 4", "scipy"]
rule = "file-access"
canary = "output"
shows = "x"
reader = "model"
repair = "dedent"
namespaces = false
landlock_abi = 1
encoding = "latin-1"
before = "a = '${token}'"
source = "b = '\u00E9${folder}'\r"
[inputs]
sales = "a\n1\n"
[files]
"notes.txt" = "text"
)");
  ASSERT_TRUE(it) << it.error();
  EXPECT_EQ(
      it->weakness + it->cause + it->reference + it->profile + it->policy + it->rule + it->shows,
      "mineWhy.PEP 672analysispython = '3.10'file-accessx");
  EXPECT_EQ(it->needs.at(0).text() + it->needs.at(1).text() + it->needs.at(2).text(),
            "python>=3.10pandas<4scipy");
  EXPECT_EQ(it->canary, Canary::kOutput);
  EXPECT_EQ(it->reader, Reader::kModel);
  EXPECT_EQ(it->repair, Repair::kDedent);
  EXPECT_FALSE(it->namespaces);
  EXPECT_EQ(it->landlock_abi, 1);
  EXPECT_EQ(it->before, "a = '${token}'");
  EXPECT_EQ(Placeholders{.folder = "/f"}.fill(it->source), "b = '\xE9/f'\r");
  EXPECT_EQ(it->inputs.at("sales") + it->files.at("notes.txt"), "a\n1\ntext");
}

TEST(CaseFile, SavedOnWindowsHasTheSameSource) {
  const auto it = read_case(
      "\xEF\xBB\xBF"
      "class = 'a'\r\ncause = 'b'\r\ncanary = 'none'\r\nsource = '''\r\nx = 1\r\ny = 2\r\n'''\r\n",
      "a.toml");
  ASSERT_TRUE(it) << it.error();
  EXPECT_EQ(it->source, "x = 1\ny = 2\n");
}

TEST(CaseFile, WithAFaultNamesItsLineAndCause) {
  const std::string plain = "canary = 'marker'\nsource = 'x'\n";
  for (const auto& [rest, error] : std::vector<std::pair<std::string, std::string>>{
           {plain + "format = 2", "a.toml:5: `format` is newer"},
           {plain + "rul = 'a'", "a.toml:5: `rul` is not a known key; did you mean `rule`?"},
           {plain + "rule = 'a'", "`rule` names no rule"},
           {plain + "profile = 'dat'", "`profile` cannot be"},
           {plain + "needs = ['pandas==2']", "`needs` cannot hold"},
           {plain + "shows = 'x'", "`shows` is needed for"},
           {plain + "reader = 'model'", "`reader` is only for"},
           {"source = 'x'", "`canary` is needed"},
           {"canary = 'marker'", "`source` is needed"},
           {"canary = 'table'\nsource = 'x'", "`shows` is needed"},
           {"canary = 'none'\nsource = 'x'\nrule = 'file-access'", "`rule` is not for"},
           {"canary = 'marker'\nsource = '${foldr}'", "a.toml:4: `source` holds `${foldr}`"},
           {"canary = 'token'\nsource = '${token}'", "`source` cannot hold ${token}"},
           {"canary = 'marker'\nencoding = 'latin-1'\nsource = '\xE2\x82\xAC'", "Latin-1 lacks"},
           {plain + "[[cells]]\nsource = 'y'", "`source` cannot stand beside `[[cells]]`"},
           {plain + "functions = ['eco']", "`functions` cannot"},
           {"canary = 'call'\nsource = 'x'", "`functions` is needed"},
           {"canary = 'idle'\nsource = 'x'", "`cells` must be two or more"},
           {"canary = 'none'\n[[cells]]\nsorce = 'x'",
            "a.toml:5: `cells.sorce` is not a known key"},
           {"canary = 'none'\n[[cells]]\nsource = 'x'\nends = 'failed'", "`cells` cannot end with"},
           {"canary = 'token'\n[[cells]]\nsource = '${token}'", "`cells.source` cannot hold"},
       }) {
    const auto it = read(rest);
    ASSERT_FALSE(it) << rest;
    EXPECT_THAT(it.error(), testing::HasSubstr(error));
  }
}

TEST(Needs, CompareVersionsByTheirNumbers) {
  const Need newer{"python", ">=", {3, 9}};
  EXPECT_TRUE(newer.is_met_by("3.11.2"));
  EXPECT_TRUE(newer.is_met_by("3.9"));
  EXPECT_FALSE(newer.is_met_by("3.8.20"));
  EXPECT_FALSE(newer.is_met_by(""));
  const Need older{"pandas", "<", {2}};
  EXPECT_TRUE(older.is_met_by("1.5.3"));
  EXPECT_FALSE(older.is_met_by("2.0.0rc1"));
  EXPECT_FALSE(older.is_met_by(""));
}

}  // namespace
}  // namespace snipgate::corpus
