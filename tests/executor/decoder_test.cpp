// The host layer alone: what it makes of bytes that a child has forged.
#include <sys/wait.h>

#include <csignal>
#include <random>

#include "executor/frames.h"
#include "executor/protocol/result_decoder.h"
#include "snipgate/table.h"
#include "tests/executor/fixture.h"

namespace snipgate::executor {
namespace {

std::string frame_of(FrameKind kind, const std::vector<std::string>& fields = {}) {
  return encode_frame(kind, encode_fields(fields));
}

std::string table_of(const std::vector<std::string>& shape, std::string_view csv) {
  return frame_of(FrameKind::kTable, shape) + encode_frame(FrameKind::kCsv, csv) +
         frame_of(FrameKind::kDone);
}

RunResult decoded(std::string_view output, int status = 0, const TableLimits& caps = {}) {
  return decode_result(output, {status}, {.source = "a\nb\nc", .limits = {.table = caps}});
}

testing::AssertionResult malformed(std::string_view output) {
  return ended(decoded(output), RunStatus::kOutputRejected, "malformed-output");
}

TEST(Decoder, ReadsATable) {
  const RunResult outcome =
      decoded(table_of({"2", "integer", "text"}, "n,t\n1,\"a,\"\"b\"\n,c\rd\n"));
  ASSERT_TRUE(ended(outcome, RunStatus::kOk));
  EXPECT_THAT(outcome.table->columns[0].cells, testing::ElementsAre("1", ""));
  EXPECT_THAT(outcome.table->columns[1].cells, testing::ElementsAre("a,\"b", "c\rd"));
}

TEST(Decoder, RefusesACellThatDoesNotFitItsType) {
  const std::vector<std::pair<std::string, std::string>> fitting = {
      {"integer", "-12"},
      {"float", "-1.5e+30"},
      {"boolean", "True"},
      {"datetime", "2031-01-01"},
      {"duration", "-1 days +01:00:00"}};
  for (const auto& [type, cell] : fitting) {
    EXPECT_TRUE(ended(decoded(table_of({"1", type}, "c\n" + cell + "\n")), RunStatus::kOk)) << type;
    for (const std::string& forged : {"=" + cell, cell + "+A1", "\"" + cell + "\n=A1\""}) {
      EXPECT_TRUE(malformed(table_of({"1", type}, "c\n" + forged + "\n"))) << forged;
    }
  }
}

TEST(Decoder, RefusesTextThatIsNotCleanUtf8) {
  for (const std::string& text :
       std::vector<std::string>{"\xff", "\xc0\xaf", "\xed\xa0\x80", "\xe2\x82", {"a\0b", 3}}) {
    EXPECT_TRUE(malformed(table_of({"1", "text"}, "c\n" + text + "\n")));
    EXPECT_TRUE(malformed(table_of({"0", "text"}, text + "\n")));
  }
}

TEST(Decoder, RefusesCsvThatDoesNotMatchItsShape) {
  for (const char* csv : {"", "a,b\n", "a,b\n1\n", "a,b\n1,2,3\n", "a,b\n1,2\n3,4\n", "a,b\n1,2",
                          "a,b\n1,\"2\n", "a,b\n1,2\"\n", "a,b\n\"1\"x,2\n"}) {
    EXPECT_TRUE(malformed(table_of({"1", "text", "text"}, csv))) << csv;
  }
  EXPECT_TRUE(malformed(table_of({"1", "formula"}, "a\n1\n")));
  EXPECT_TRUE(malformed(table_of({"-1", "text"}, "a\n")));
  EXPECT_TRUE(malformed(table_of({}, "\n")));
}

TEST(Decoder, NamesTheCapThatWasPassed) {
  const std::string output = table_of({"2", "text", "text"}, "a,b\n1,2\n3,4\n");
  EXPECT_TRUE(ended(decoded(output, 0, {2, 2, 12, 4}), RunStatus::kOk));
  EXPECT_TRUE(ended(decoded(output, 0, {1, 2, 12, 4}), RunStatus::kOutputRejected, "table-rows"));
  EXPECT_TRUE(
      ended(decoded(output, 0, {2, 1, 12, 4}), RunStatus::kOutputRejected, "table-columns"));
  EXPECT_TRUE(ended(decoded(output, 0, {2, 2, 12, 3}), RunStatus::kOutputRejected, "table-cells"));
  EXPECT_EQ(decoded(output, 0, {2, 2, 11, 4}).error.value().message,
            "The table is over the cap of 11 bytes.");
}

RunResult with_detail(const std::vector<std::string>& detail, const TableLimits& caps = {}) {
  const std::string output = frame_of(FrameKind::kTable, {"3", "text category"}) +
                             encode_frame(FrameKind::kCsv, "t\n\nb\n\n") +
                             frame_of(FrameKind::kColumnDetail, detail) +
                             frame_of(FrameKind::kDone);
  return decoded(output, 0, caps);
}

TableColumn detailed(const std::vector<std::string>& detail, const TableLimits& caps = {}) {
  return with_detail(detail, caps).table.value().columns.at(0);
}

TEST(Decoder, PassesOverADetailThatDoesNotFit) {
  const TableColumn column = detailed({"0", "0 2", "1", "1", "chosen", "b", ""});
  EXPECT_THAT(column.empty_texts, testing::ElementsAre(0, 2));
  EXPECT_THAT(column.negative_numbers, testing::IsEmpty());
  EXPECT_THAT(column.categories.value().values, testing::ElementsAre("b", ""));
  EXPECT_EQ(column.categories->dtype, "");
  for (const char* rows : {"1", "3", "2 0", "0 0", "-1", "0  2", "x"}) {
    EXPECT_THAT(detailed({"0", rows, ""}).empty_texts, testing::IsEmpty()) << rows;
  }
  EXPECT_THAT(detailed({"1", "0", ""}).empty_texts, testing::IsEmpty());
  EXPECT_FALSE(detailed({"0", "", "", "1", "str", "\xff"}).categories);
  EXPECT_FALSE(detailed({"0", "", "", "1"}).categories);
}

TEST(Decoder, CountsDetailsAgainstTheTablesCaps) {
  const std::vector<std::string> detail = {"0", "", "", "1", "", "a", "b"};
  const std::uint64_t bytes = 6 + encode_fields(detail).size();
  EXPECT_TRUE(detailed(detail, {.bytes = bytes, .cells = 5}).categories);
  EXPECT_EQ(with_detail(detail, {.bytes = bytes - 1}).error.value().type, "table-bytes");
  EXPECT_EQ(with_detail(detail, {.cells = 4}).error.value().type, "table-cells");
  EXPECT_TRUE(detailed({"0", "", "", "1", "", "a", "b", "c"}, {.rows = 3}).categories);
  EXPECT_FALSE(detailed({"0", "", "", "1", "", "a", "b", "c", "d"}, {.rows = 3}).categories);
}

TEST(Decoder, TakesOneWholeResultAndNothingAfterIt) {
  const std::string output = table_of({"1", "integer"}, "n\n1\n");
  for (std::size_t size = 1; size < output.size(); ++size) {
    EXPECT_TRUE(malformed(output.substr(0, size))) << size;
  }
  EXPECT_TRUE(malformed(output + output));
  EXPECT_TRUE(malformed(output + "x"));
  EXPECT_TRUE(malformed(frame_of(FrameKind::kExit, {"0", "0"})));
}

TEST(Decoder, BelievesTheExitOverTheBytes) {
  const std::string output = table_of({"1", "integer"}, "n\n1\n");
  EXPECT_TRUE(
      ended(decoded(output, W_EXITCODE(kExitViolation, 0)), RunStatus::kViolation, "guard"));
  EXPECT_TRUE(ended(decoded(output, W_EXITCODE(1, 0)), RunStatus::kError, "early-exit"));
  EXPECT_TRUE(ended(decoded(output, SIGSEGV), RunStatus::kError, "crash"));
  EXPECT_TRUE(ended(decoded(output, SIGXCPU), RunStatus::kTimeout, "cpu-time"));
  EXPECT_TRUE(ended(decoded(output, SIGSYS), RunStatus::kViolation, "system-call"));
}

TEST(Decoder, TakesErrorsOnlyFromItsOwnLists) {
  EXPECT_EQ(decoded(frame_of(FrameKind::kError, {"KeyError", "3"})).error.value().line, 3);
  EXPECT_EQ(decoded(frame_of(FrameKind::kError, {"KeyError", "4"})).error.value().line,
            std::nullopt);
  EXPECT_TRUE(malformed(frame_of(FrameKind::kError, {"ChosenText", "1"})));
  EXPECT_TRUE(malformed(frame_of(FrameKind::kRejected, {"missing-module"})));
  EXPECT_TRUE(ended(
      decoded(frame_of(FrameKind::kViolation, {"chosen", "1"}), W_EXITCODE(kExitViolation, 0)),
      RunStatus::kViolation, "guard"));
}

TEST(Decoder, GivesAWellFormedTableOrNoneForDamagedBytes) {
  const std::string output =
      table_of({"2", "float", "text", "datetime"}, "x,t,d\n1.5,\"a\"\"\n\",2031-01-01\n,é,\n");
  std::mt19937 random(1);
  int accepted = 0;
  for (int round = 0; round < 20'000; ++round) {
    std::string damaged = output;
    for (auto edits = 1 + random() % 3; edits > 0; --edits) {
      damaged[random() % damaged.size()] = static_cast<char>(random());
    }
    const RunResult outcome = decoded(damaged);
    ASSERT_EQ(outcome.table.has_value(), outcome.status == RunStatus::kOk);
    for (const TableColumn& column : outcome.table.value_or(ResultTable{}).columns) {
      ++accepted;
      ASSERT_EQ(column.cells.size(), outcome.table->rows);
      ASSERT_TRUE(fits(*column_type_named(column.type), column.cells[0]) &&
                  fits(*column_type_named(column.type), column.cells[1]));
    }
  }
  EXPECT_GT(accepted, 0);
}

}  // namespace
}  // namespace snipgate::executor
