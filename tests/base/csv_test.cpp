#include "base/csv.h"

#include <gtest/gtest.h>

#include "base/columnar.h"
#include "base/table.h"

namespace snipgate {
namespace {

ColumnCells cells_of(const std::vector<std::string>& cells) {
  ColumnBuffers buffers{.rows = cells.size()};
  for (const std::string& cell : cells) {
    buffers.text.push_back(cell);
  }
  return ColumnCells(std::move(buffers));
}

ResultTable one_column(const std::string& type, const std::vector<std::string>& cells,
                       std::string name = "c") {
  return {{{std::move(name), type, cells_of(cells)}}, cells.size()};
}

TEST(Csv, QuotesOnlyWhatNeedsIt) {
  const ResultTable table{{{"a,b", "text", cells_of({"say \"hi\"", "two\nlines", "cr\r", " ", ""})},
                           {"n", "integer", cells_of({"1", "-2", "", "4", ""})}},
                          5};
  EXPECT_EQ(table.csv(), "\"a,b\",n\n\"say \"\"hi\"\"\",1\n\"two\nlines\",-2\n\"cr\r\",\n ,4\n,\n");
  const std::size_t size = table.csv().size();
  EXPECT_EQ(csv_bytes_over(table, 0, size), std::nullopt);
  EXPECT_EQ(csv_bytes_over(table, 1, size), size + 1);
}

TEST(Csv, QuotesALoneEmptyCell) {
  EXPECT_EQ(one_column("float", {"", "1.5"}, "").csv(), "\"\"\n\"\"\n1.5\n");
}

TEST(Csv, WritesBlankLinesForATableWithoutColumns) {
  EXPECT_EQ(ResultTable{}.csv(), "\n");
  EXPECT_EQ(ResultTable{.rows = 2}.csv(), "\n\n\n");
}

TEST(SpreadsheetCsv, KeepsFormulasAsText) {
  const ResultTable table =
      one_column("text", {"=1+1", "+1", "-1", "@a", "\tb", "\rc", "  =d", "=e(1,2)", "a=b"}, "=h");
  EXPECT_EQ(table.spreadsheet_csv(),
            "'=h\n'=1+1\n'+1\n'-1\n'@a\n'\tb\n\"'\rc\"\n'  =d\n\"'=e(1,2)\"\na=b\n");
}

TEST(SpreadsheetCsv, WritesOneLine) {
  EXPECT_EQ(spreadsheet_csv_line({"=a", "", "b,c"}), "'=a,,\"b,c\"\n");
}

TEST(SpreadsheetCsv, KeepsNumbersAsNumbers) {
  EXPECT_EQ(one_column("integer", {"-3"}, "-n").spreadsheet_csv(), "'-n\n-3\n");
  EXPECT_EQ(one_column("float", {"-1.5e-07", "inf"}).spreadsheet_csv(), "c\n-1.5e-07\ninf\n");
}

TEST(SpreadsheetCsv, MarksOnlyWhatIsText) {
  EXPECT_EQ(one_column("float", {"-inf", "-1+A1"}).spreadsheet_csv(), "c\n-inf\n'-1+A1\n");
  EXPECT_EQ(one_column("duration", {"-1 days +23:00:00"}).spreadsheet_csv(),
            "c\n-1 days +23:00:00\n");
  ResultTable mixed = one_column("text", {"-4.25", "-4.25"});
  mixed.columns[0].negative_numbers = {1};
  EXPECT_EQ(mixed.spreadsheet_csv(), "c\n'-4.25\n-4.25\n");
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
}  // namespace snipgate
