// The checking half of the shared library, which is all that a build without the executor has.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "snipgate/render.h"
#include "snipgate/snipgate.h"
#include "snipgate/tool.h"

namespace snipgate {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

constexpr std::string_view kRefused = "import os\ndf = 1\n";

TEST(Checker, ValidatesAndRenders) {
  const auto validator = std::get<Validator>(Validator::from_profile("data"));
  EXPECT_TRUE(validator.check("import pandas as pd\ndf = pd.DataFrame()\n").allowed());
  const CheckedFile file{"a.py", validator.check(kRefused)};
  for (const Format format : {Format::kText, Format::kJson, Format::kAgent}) {
    EXPECT_THAT(render_check(validator, {file}, {}, {format}), HasSubstr("forbidden-import"));
  }
  EXPECT_THAT(tool_description(validator), HasSubstr("pandas"));
}

std::string described(const ToolContext& context, const char* profile = "notebook") {
  const std::string text =
      tool_description_for(std::get<Validator>(Validator::from_profile(profile)), context);
  EXPECT_LE(std::ranges::count_if(text, [](unsigned char c) { return (c >> 6) != 2; }),
            kLongestDescription);
  return text;
}

TEST(ToolDescription, SaysWhatLastsInASession) {
  EXPECT_THAT(described({}, "data"),
              AllOf(HasSubstr("starts afresh"), HasSubstr("Assign the result to `df`"),
                    Not(HasSubstr("display"))));
  EXPECT_THAT(described({.session = true}, "data"),
              AllOf(HasSubstr("last between calls"), HasSubstr("state is lost"),
                    Not(HasSubstr("afresh")), Not(HasSubstr("Assign the result"))));
  EXPECT_THAT(described({.session = true}), HasSubstr("`display()`"));
}

TEST(ToolDescription, PutsEachFunctionOnOneLine) {
  EXPECT_THAT(described({.functions = {{"rate", "(currency: str) -> float",
                                        "\n  In euros.\n\n  - a\x1b[0m"},
                                       {"now"}}}),
              HasSubstr("DataFrames:\n- `rate(currency: str) -> float`: In euros. - a\\x1b[0m\n"
                        "- `now(...)`\n\n"));
}

TEST(ToolDescription, SaysWhatItLeavesOutOfFunctions) {
  std::string words;
  for (int count = 0; count < 3000; ++count) {
    words += "é";
  }
  ToolContext context{.inputs = {{"sales", "", std::vector<ColumnSummary>(500, {"column", "int"})}},
                      .files = {"a.csv"},
                      .functions = {{"rate", "(a, b)", "Converts. " + words},
                                    {"wide", "(" + words + ")", words},
                                    {"now", "()", "The time."}},
                      .session = true};
  EXPECT_THAT(
      described(context),
      AllOf(HasSubstr("([...] is left out here)"), HasSubstr("`rate(a, b)`: Converts. [...]"),
            HasSubstr("`wide(...)`: éé"), HasSubstr("é [...]"), HasSubstr("`now()`: The time.\n"),
            HasSubstr("`sales`"), HasSubstr("a.csv"), HasSubstr("Import only")));
  context.functions.resize(300, {"convert", "(a, b)", "Converts."});
  EXPECT_THAT(described(context),
              AllOf(HasSubstr("more (left out here)"), HasSubstr("signatures are left out"),
                    HasSubstr("`sales`"), HasSubstr("Import only")));
}

TEST(ToolDescription, KeepsASmallInputBesideALongDescription) {
  std::string words;
  while (words.size() < kLongestDescription) {
    words += "Converts an amount. ";
    EXPECT_THAT(described({.inputs = {{"a", "int"}}, .functions = {{"rate", "()", words}}}),
                HasSubstr("`a` has the type int."));
  }
}

TEST(Checker, TakesAReplyWithAMagicForPython) {
  const std::string code = "%matplotlib inline\n%time sum(range(3))";
  for (const std::string& reply :
       {code, "Here:\n```\n" + code + "\n```", "<Code>" + code + "</Code>"}) {
    EXPECT_THAT(std::get<std::string>(extract_code(reply)), testing::AnyOf(code, code + "\n"));
  }
}

TEST(Checker, ChecksACellAgainstItsHistory) {
  const auto validator = std::get<Validator>(Validator::from_profile("analysis"));
  const Report first = validator.check("vars = len", {.history = History()});
  const auto allows = [&validator](std::string_view cell, const History& history) {
    return validator.check(cell, {.history = history}).allowed();
  };
  EXPECT_TRUE(allows("vars([])", History(*first.approved, CellEnding::kCompleted)));
  EXPECT_FALSE(allows("vars([])", History(*first.approved, CellEnding::kFailed)));
  EXPECT_THROW(History(*validator.check("a = 1").approved, CellEnding::kFailed),
               std::invalid_argument);

  const History texts = validator.history_of({"a = eval('1')", "b = rows", "vars = len"}, {"rows"});
  EXPECT_TRUE(allows("b, rows", texts));
  EXPECT_FALSE(allows("a", texts));
  EXPECT_FALSE(allows("vars([])", texts));
  EXPECT_TRUE(
      allows("vars([])", validator.history_of({"vars = len"}, {}, {CellEnding::kCompleted})));
  EXPECT_THROW(validator.history_of({"a = 1", "b = 1"}, {}, {CellEnding::kCompleted}),
               std::invalid_argument);
}

TEST(Checker, HasTheCheckingHalfOfTheCApi) {
  snipgate_validator* validator = snipgate_validator_from_profile("data", nullptr);
  snipgate_result* result =
      snipgate_check(validator, kRefused.data(), kRefused.size(), nullptr, 0, nullptr);
  EXPECT_STREQ(snipgate_result_get(result, SNIPGATE_STATUS, 0, nullptr), "deny");
  EXPECT_THAT(snipgate_result_get(result, SNIPGATE_JSON, 0, nullptr),
              HasSubstr("forbidden-import"));
  snipgate_result_free(result);
  snipgate_validator_free(validator);
}

}  // namespace
}  // namespace snipgate
