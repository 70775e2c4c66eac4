#include "executor/csv.h"

#include <gtest/gtest.h>

namespace snipgate::executor {
namespace {

Table one_column(ColumnType type, const std::vector<std::string>& cells, std::string name = "c") {
  return {{{std::move(name), type, cells}}, cells.size()};
}

TEST(Csv, QuotesOnlyWhatNeedsIt) {
  const Table table{{{"a,b", ColumnType::kText, {"say \"hi\"", "two\nlines", "cr\r", " ", ""}},
                     {"n", ColumnType::kInteger, {"1", "-2", "", "4", ""}}},
                    5};
  EXPECT_EQ(to_csv(table),
            "\"a,b\",n\n\"say \"\"hi\"\"\",1\n\"two\nlines\",-2\n\"cr\r\",\n ,4\n,\n");
}

TEST(Csv, QuotesALoneEmptyCell) {
  EXPECT_EQ(to_csv(one_column(ColumnType::kFloat, {"", "1.5"}, "")), "\"\"\n\"\"\n1.5\n");
}

TEST(Csv, WritesBlankLinesForATableWithoutColumns) {
  EXPECT_EQ(to_csv({}), "\n");
  EXPECT_EQ(to_csv({.rows = 2}), "\n\n\n");
}

TEST(SpreadsheetCsv, KeepsFormulasAsText) {
  const Table table = one_column(
      ColumnType::kText, {"=1+1", "+1", "-1", "@a", "\tb", "\rc", "  =d", "=e(1,2)", "a=b"}, "=h");
  EXPECT_EQ(to_spreadsheet_csv(table),
            "'=h\n'=1+1\n'+1\n'-1\n'@a\n'\tb\n\"'\rc\"\n'  =d\n\"'=e(1,2)\"\na=b\n");
}

TEST(SpreadsheetCsv, KeepsNumbersAsNumbers) {
  EXPECT_EQ(to_spreadsheet_csv(one_column(ColumnType::kInteger, {"-3"}, "-n")), "'-n\n-3\n");
  EXPECT_EQ(to_spreadsheet_csv(one_column(ColumnType::kFloat, {"-1.5e-07", "inf"})),
            "c\n-1.5e-07\ninf\n");
}

TEST(SpreadsheetCsv, MarksOnlyWhatIsText) {
  EXPECT_EQ(to_spreadsheet_csv(one_column(ColumnType::kFloat, {"-inf", "-1+A1"})),
            "c\n-inf\n'-1+A1\n");
  EXPECT_EQ(to_spreadsheet_csv(one_column(ColumnType::kDuration, {"-1 days +23:00:00"})),
            "c\n-1 days +23:00:00\n");
  Table mixed = one_column(ColumnType::kText, {"-4.25", "-4.25"});
  mixed.columns[0].negative_numbers = {1};
  EXPECT_EQ(to_spreadsheet_csv(mixed), "c\n'-4.25\n-4.25\n");
}

TEST(SpreadsheetCsv, TakesNoFormulaForANumber) {
  for (const char* cell :
       {"-1E-7", "-1/3", "-2j", "-Infinity", "-1 day, 23:59:59.5", "-5 seconds"}) {
    EXPECT_TRUE(is_negative_number(cell)) << cell;
  }
  for (const char* cell : {"-1+A1", "-A1", "-1+cmd|'x'!A0", "-1 sum(1)", "=1", "-1\n=1", "-"}) {
    EXPECT_FALSE(is_negative_number(cell)) << cell;
  }
}

}  // namespace
}  // namespace snipgate::executor
