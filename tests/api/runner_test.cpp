// What only the C++ API offers, through the shared library.
#include <gtest/gtest.h>

#include "snipgate/tool.h"

namespace snipgate {
namespace {

TEST(CppApi, ReturnsNoCategoryThatTheJudgeHasNotSeen) {
  const auto validator = std::get<Validator>(Validator::from_profile("data"));
  const auto column_under = [&](std::vector<std::string> judge) {
    const Runner runner({.python = "/usr/bin/python3", .pool_size = 0, .judge = std::move(judge)});
    return check_and_run(validator, runner,
                         "import pandas as pd\n"
                         "df = pd.DataFrame({'c': pd.Categorical(['a'], ['unseen', 'a'])})")
        .table.value()
        .columns.at(0);
  };
  EXPECT_EQ(column_under({}).categories.value().values.at(0), "unseen");
  const TableColumn judged = column_under({"grep", "-qx", "a"});
  EXPECT_FALSE(judged.categories);
  EXPECT_EQ(judged.cells[0], "a");
}

TEST(CppApi, ListenerThatThrowsLeavesNoChildForTheNextRun) {
  const auto validator = std::get<Validator>(
      Validator::from_text("result.df = 'ignored'\noutput.max_characters = 99", "prints.toml"));
  const Runner runner({.python = "/usr/bin/python3", .pool_size = 1});
  const RunRequest throwing{.on_output = [](auto&&...) { throw std::runtime_error("full"); }};
  EXPECT_THROW(check_and_run(validator, runner, "print(1)\n'first'", throwing), std::runtime_error);
  EXPECT_EQ(check_and_run(validator, runner, "'second'").displays.at(0).text, "'second'");
}

}  // namespace
}  // namespace snipgate
