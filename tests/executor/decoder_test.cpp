// The host layer alone: what it makes of bytes that a child has forged.
#include <sys/wait.h>

#include <csignal>
#include <random>

#include "base/columnar.h"
#include "executor/backends/remote/csv_table.h"
#include "executor/frames.h"
#include "executor/protocol/child_stream.h"
#include "executor/protocol/result_decoder.h"
#include "snipgate/table.h"
#include "tests/executor/fixture.h"

namespace snipgate::executor {
namespace {

std::string frame_of(FrameKind kind, const std::vector<std::string>& fields = {}) {
  return encode_frame(kind, encode_fields(fields));
}

// The parts of a table's arrays, and their buffers.
struct Arrays {
  std::string parts;
  std::vector<std::string> buffers;
};

std::string texts(const std::vector<std::string>& cells) {
  std::string bytes;
  for (const std::string& cell : cells) {
    bytes += cell + '\0';
  }
  return bytes;
}

template <typename Number = std::int8_t>
std::string raw(const std::vector<Number>& numbers) {
  return {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(Number)};
}

std::string table_of(const std::string& rows, const Arrays& arrays,
                     const std::vector<std::string>& names = {"c"}) {
  std::string output =
      encode_frame(FrameKind::kTable,
                   R"({"index":{"range":[0,)" + rows + R"(,1]},"arrays":[)" + arrays.parts + "]}");
  output += encode_frame(FrameKind::kTableBuffer, texts(names));
  for (const std::string& buffer : arrays.buffers) {
    output += encode_frame(FrameKind::kTableBuffer, buffer);
  }
  return output + frame_of(FrameKind::kDone);
}

Arrays plain(const std::string& dtype, const std::string& values) {
  return {R"({"kind":"raw","dtype":")" + dtype + R"("})", {values}};
}

Arrays masked(const std::string& dtype, const std::string& values, const std::string& mask) {
  return {R"({"kind":"masked","values":{"dtype":")" + dtype + R"("}})", {values, mask}};
}

Arrays zoned(const std::string& zone, std::int64_t seconds, std::int16_t minutes) {
  return {R"({"kind":"zoned","values":{"dtype":"<M8[s]"},"zone":")" + zone + R"("})",
          {raw<std::int64_t>({seconds}), raw<std::int16_t>({minutes})}};
}

Arrays formatted(const std::string& type, const std::vector<std::string>& buffers,
                 const std::string& fields = R"("cells":{})") {
  return {R"({"kind":"formatted","dtype":"category","type":")" + type + R"(",)" + fields + "}",
          buffers};
}

Arrays coded(const std::string& type, const std::vector<std::int8_t>& codes,
             const std::vector<std::string>& categories) {
  return formatted(type, {raw(codes), texts(categories)},
                   R"("codes":{"dtype":"|i1"},"categories":{"ordered":true,"dtype":"chosen"})");
}

Arrays operator+(Arrays first, const Arrays& second) {
  first.parts += "," + second.parts;
  first.buffers.insert(first.buffers.end(), second.buffers.begin(), second.buffers.end());
  return first;
}

RunResult decoded(std::string_view output, int status = 0, const TableLimits& caps = {}) {
  const Job job{.source = "a\nb\nc", .limits = {.table = caps}};
  const NoteListener nobody;
  ChildStream stream(job, nobody);
  stream.take(output);
  return decode_result(stream.report(), {status}, job, stream.take_table_buffers());
}

testing::AssertionResult malformed(std::string_view output) {
  return ended(decoded(output), RunStatus::kOutputRejected, "malformed-output");
}

TEST(Decoder, ReadsATable) {
  const RunResult result = decoded(table_of("2",
                                            masked("|i1", raw({-1, 0}), raw({0, 1})) +
                                                formatted("text", {texts({"a,\"b", "é"})}) +
                                                coded("integer", {1, -1}, {"5", "7"}),
                                            {"n", "t", "c"}));
  ASSERT_TRUE(ended(result, RunStatus::kOk));
  EXPECT_EQ(result.table->csv(), "n,t,c\n-1,\"a,\"\"b\",7\n,é,\n");
  EXPECT_EQ(result.table->columns[0].dtype, "Int8");
  EXPECT_THROW(result.table->columns[0].cells[2], std::out_of_range);
  EXPECT_EQ(decoded(table_of("1", zoned("Asia/Kolkata", 0, 330))).table.value().csv(),
            "c\n1970-01-01 05:30:00+05:30\n");
}

TEST(Decoder, RefusesAForgedBuffer) {
  const std::string nan = raw<double>({std::numeric_limits<double>::quiet_NaN()});
  const std::vector<std::pair<const char*, Arrays>> forged = {
      {"too short", plain("<i2", raw({1}))},
      {"bytes to spare", plain("|i1", raw({1, 2}))},
      {"no buffer", {plain("|i1", "").parts, {}}},
      {"a buffer to spare", {plain("|i1", "").parts, {"a", ""}}},
      {"pointers", plain("|O", nan)},
      {"big-endian", plain(">i8", nan)},
      {"no boolean", plain("|b1", raw({2}))},
      {"float32 without its format", plain("<f4", raw<float>({1}))},
      {"too late", plain("<M8[s]", raw<std::int64_t>({kMostSeconds + 1}))},
      {"too long", plain("<m8[ns]", raw<std::int64_t>({kNotATime + 1}))},
      {"a value under the mask", masked("|i1", raw({7}), raw({1}))},
      {"a sign under the mask", masked("<f8", raw<double>({-0.0}), raw({1}))},
      {"a NaN beside the mask", masked("<f8", nan, raw({0}))},
      {"no mask", masked("|i1", raw({0}), raw({2}))},
      {"masked times", masked("<M8[s]", raw<std::int64_t>({0}), raw({0}))},
      {"a path for a zone", zoned("../zone", 0, 0)},
      {"no zone", zoned("", 0, 0)},
      {"a day ahead", zoned("UTC", 0, 1440)},
      {"an offset of no time", zoned("UTC", kNotATime, 1)},
      {"a code too high", coded("text", {1}, {"a"})},
      {"a code too low", coded("text", {-2}, {"a"})},
      {"a category twice", coded("text", {1}, {"a", "a"})},
      {"an empty number", coded("integer", {0}, {""})},
      {"a category of another type", coded("integer", {0}, {"1", "=A1"})},
      {"codes alone", formatted("text", {raw({-1})}, R"("codes":{"dtype":"|i1"})")},
      {"a text too many", formatted("text", {texts({"a", "b"})})},
      {"text after the last", formatted("text", {texts({"a"}) + "b"})},
      {"no end of the text", formatted("text", {"a"})},
      {"text under the mask",
       formatted("text", {texts({"a"}), raw({1})}, R"("cells":{"missing":0})")},
      {"an unknown type", formatted("formula", {texts({"1"})})},
      {"an input's kind", {R"({"kind":"listed","dtype":"object","values":[1]})", {}}},
  };
  for (const auto& [name, arrays] : forged) {
    EXPECT_TRUE(malformed(table_of("1", arrays))) << name;
  }
  for (const char* rows : {"-1", "1.0", "\"1\"", "null", "2"}) {
    EXPECT_TRUE(malformed(table_of(rows, plain("|i1", "a")))) << rows;
  }
  EXPECT_TRUE(malformed(table_of("1", plain("|i1", "a"), {"a", "b"})));
  EXPECT_TRUE(malformed(encode_frame(FrameKind::kTableBuffer, "") + frame_of(FrameKind::kDone)));
}

std::string columnar_bytes(const ResultTable& table) {
  std::string bytes = columnar_head(table);
  for (std::size_t at = 0; const std::string* buffer = columnar_buffer(table, at); ++at) {
    bytes += *buffer;
  }
  return bytes;
}

TEST(Decoder, PassesOnNothingThatTheCellsDoNotShow) {
  const auto passed_on = [](const Arrays& arrays) {
    ResultTable table = decoded(table_of("1", arrays)).table.value();
    drop_categories(table.columns[0]);
    return columnar_bytes(table);
  };
  EXPECT_EQ(passed_on(plain("<f8", "secret\xff\xff")), passed_on(plain("<f8", "hidden\xff\x7f")));
  EXPECT_EQ(passed_on({R"({"kind":"raw","dtype":"|i1","note":"secret"})", {"a"}}),
            passed_on(plain("|i1", "a")));
  EXPECT_EQ(passed_on(coded("text", {1}, {"secret", "a"})), passed_on(coded("text", {0}, {"a"})));
}

TEST(Decoder, RefusesACellThatDoesNotFitItsType) {
  const std::vector<std::pair<std::string, std::string>> fitting = {
      {"integer", "-12"},
      {"float", "-1.5e+30"},
      {"boolean", "True"},
      {"datetime", "2031-01-01"},
      {"duration", "-1 days +01:00:00"}};
  for (const auto& [type, cell] : fitting) {
    EXPECT_TRUE(ended(decoded(table_of("1", formatted(type, {texts({cell})}))), RunStatus::kOk))
        << type;
    for (const std::string& forged : {"=" + cell, cell + "+A1", cell + "\n=A1"}) {
      EXPECT_TRUE(malformed(table_of("1", formatted(type, {texts({forged})})))) << forged;
    }
  }
}

TEST(Decoder, RefusesTextThatIsNotCleanUtf8) {
  for (const std::string& text :
       std::vector<std::string>{"\xff", "\xc0\xaf", "\xed\xa0\x80", "\xe2\x82", {"a\0b", 3}}) {
    EXPECT_TRUE(malformed(table_of("1", formatted("text", {texts({text})}))));
    EXPECT_TRUE(malformed(table_of("0", formatted("text", {""}), {text})));
  }
}

TEST(Decoder, RefusesAWorkersCsvThatDoesNotMatchItsShape) {
  const auto read = [](const std::string& csv) {
    const nlohmann::json column = {{"type", "text"}};
    return read_csv_table(
        {{"rows", 1U}, {"columns", {column, column}}, {"dtypes", {"", ""}}, {"csv", csv}}, {});
  };
  EXPECT_EQ(read("a,b\n\"1,\"\"\",\n").value().csv(), "a,b\n\"1,\"\"\",\n");
  for (const char* csv : {"", "a,b\n", "a,b\n1\n", "a,b\n1,2,3\n", "a,b\n1,2\n3,4\n", "a,b\n1,2",
                          "a,b\n1,\"2\n", "a,b\n1,2\"\n", "a,b\n\"1\"x,2\n"}) {
    EXPECT_FALSE(read(csv)) << csv;
  }
  EXPECT_FALSE(read({"a,b\n1,\0\n", 8}));
}

TEST(Decoder, NamesTheCapThatWasPassed) {
  const Arrays numbers = plain("<i8", raw<std::int64_t>({1, 2}));
  const std::string output = table_of("2", numbers + numbers, {"a", "b"});
  EXPECT_TRUE(ended(decoded(output, 0, {2, 2, 12, 4}), RunStatus::kOk));
  EXPECT_TRUE(ended(decoded(output, 0, {1, 2, 12, 4}), RunStatus::kOutputRejected, "table-rows"));
  EXPECT_TRUE(
      ended(decoded(output, 0, {2, 1, 12, 4}), RunStatus::kOutputRejected, "table-columns"));
  EXPECT_TRUE(ended(decoded(output, 0, {2, 2, 12, 3}), RunStatus::kOutputRejected, "table-cells"));
  EXPECT_EQ(decoded(output, 0, {2, 2, 11, 4}).error.value().message,
            "The table is over the cap of 11 bytes.");
}

RunResult with_details(const std::vector<std::int8_t>& negative,
                       const std::vector<std::string>& categories, const TableLimits& caps = {}) {
  const Arrays arrays = formatted(
      "text", {texts({"", "-1", ""}), raw({0, 0, 1}), raw(negative), texts(categories)},
      R"("cells":{"missing":0},"negative":0,"categories":{"ordered":true,"dtype":"chosen"})");
  return decoded(table_of("3", arrays), 0, caps);
}

TEST(Decoder, LeavesOutADetailThatDoesNotFit) {
  const TableColumn column = with_details({0, 1, 0}, {"b", ""}).table.value().columns.at(0);
  EXPECT_THAT(column.empty_texts, testing::ElementsAre(0));
  EXPECT_THAT(column.negative_numbers, testing::ElementsAre(1));
  EXPECT_THAT(column.categories.value().values, testing::ElementsAre("b", ""));
  EXPECT_EQ(column.categories->dtype, "");
  const ResultTable table =
      with_details({1, 1, 0}, {"a", "b", "c", "secret"}, {.rows = 3}).table.value();
  EXPECT_THAT(table.columns.at(0).negative_numbers, testing::IsEmpty());
  EXPECT_FALSE(table.columns.at(0).categories);
  EXPECT_THAT(columnar_bytes(table), testing::Not(testing::HasSubstr("secret")));
}

TEST(Decoder, CountsDetailsAgainstTheTablesCaps) {
  // 11 bytes of CSV, 2 for the row of the empty text, and 5 for each category.
  EXPECT_TRUE(with_details({0, 0, 0}, {"a", "b"}, {.bytes = 23, .cells = 5}).table);
  EXPECT_EQ(with_details({0, 0, 0}, {"a", "b"}, {.bytes = 22}).error.value().type, "table-bytes");
  EXPECT_EQ(with_details({0, 0, 0}, {"a", "b"}, {.cells = 4}).error.value().type, "table-cells");
}

TEST(Decoder, TakesOneWholeResultAndNothingAfterIt) {
  const std::string output = table_of("1", plain("|i1", "a"));
  for (std::size_t size = 1; size < output.size(); ++size) {
    EXPECT_TRUE(malformed(output.substr(0, size))) << size;
  }
  EXPECT_TRUE(malformed(output + output));
  EXPECT_TRUE(malformed(output + "x"));
  EXPECT_TRUE(malformed(frame_of(FrameKind::kExit, {"0", "0"})));
}

TEST(Decoder, BelievesTheExitOverTheBytes) {
  const std::string output = table_of("1", plain("|i1", "a"));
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
  const std::string output = table_of(
      "1",
      plain("<f8", raw<double>({1.5})) + coded("text", {1}, {"a\"\n", "é"}) + zoned("UTC", 1, 0),
      {"x", "t", "d"});
  std::mt19937 random(1);
  int accepted = 0;
  for (int round = 0; round < 20'000; ++round) {
    std::string damaged = output;
    for (auto edits = 1 + random() % 3; edits > 0; --edits) {
      damaged[random() % damaged.size()] = static_cast<char>(random());
    }
    const RunResult result = decoded(damaged);
    ASSERT_EQ(result.table.has_value(), result.status == RunStatus::kOk);
    for (const TableColumn& column : result.table.value_or(ResultTable{}).columns) {
      ++accepted;
      ASSERT_EQ(column.cells.size(), result.table->rows);
      ASSERT_TRUE(fits(*column_type_named(column.type), column.cells[0]));
    }
  }
  EXPECT_GT(accepted, 0);
}

}  // namespace
}  // namespace snipgate::executor
