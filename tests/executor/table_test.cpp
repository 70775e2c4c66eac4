// From the snippet's `df` to the host's table.
#include "snipgate/table.h"

#include <sstream>

#include "tests/executor/fixture.h"

namespace snipgate::executor {
namespace {

class Tables : public SandboxTest {
 protected:
  std::string csv_of(const std::string& body) const {
    const RunResult result = run_warm(table_job(body));
    return result.table ? result.table->csv() : result.error.value().message;
  }
};

TEST_P(Tables, AreWhatPandasWritesWithATypeForEachColumn) {
  // Each column's name starts with the type that it should get.
  const Job job = table_job(R"(
import datetime, decimal
days = pd.to_datetime(["2031-01-01", None, "1900-02-03"])
times = days + pd.to_timedelta([1, 2, 3], unit="ms")
df = pd.DataFrame({
    "integer": [1, -2, 3],
    "integer unsigned": np.array([0, 1, 2**64 - 1], dtype="uint64"),
    "integer nullable": pd.array([1, None, 3], dtype="Int64"),
    "integer object": pd.Series([10**30, None, np.int8(-1)], dtype=object),
    "integer category": pd.Categorical([1, None, 3]),
    "integer sparse": pd.arrays.SparseArray([0, 0, 3]),
    "float": [0.1 + 0.2, np.nan, -1e300],
    "float special": [np.inf, -np.inf, -0.0],
    "float single": np.array([0.1, 1e-10, 3e20], dtype="float32"),
    "float half": np.array([0.1, 2, np.nan], dtype="float16"),
    "float nullable": pd.array([0.5, None, 2], dtype="Float64"),
    "float sparse": pd.arrays.SparseArray([np.nan, np.nan, 0.5]),
    "float object": pd.Series([1, 2.5, np.float64(3)], dtype=object),
    "boolean": [True, False, True],
    "boolean nullable": pd.array([True, None, False], dtype="boolean"),
    "boolean object": [True, None, np.False_],
    "datetime day": days,
    "datetime": times,
    "datetime zone": times.tz_localize("UTC").tz_convert("Asia/Kolkata"),
    "datetime category": pd.Categorical(days),
    "datetime object": [datetime.date(1, 2, 3), None, datetime.datetime(9999, 1, 1, 1)],
    "duration days": pd.to_timedelta([1, None, -2], unit="D"),
    "duration": pd.to_timedelta([1, None, -2], unit="ns"),
    "text": ['a,"b"', "two\nlines", " é 表 "],
    "text nullable": pd.array(["", None, "=1"], dtype="string"),
    "text category": pd.cut([1, 5, 9], 2),
    "text period": pd.period_range("2031-01", periods=3, freq="M"),
    "text complex": [1j, -2, 3],
    "text mixed": [decimal.Decimal("1.10"), [1, "a"], b"bytes"],
    "text nothing": [None, None, None],
})
)");
  const RunResult result = run(job);
  ASSERT_TRUE(ended(result, RunStatus::kOk));
  EXPECT_EQ(result.table->csv(),
            run_unconfined(GetParam(), job.source + "print(end=df.to_csv(index=False))").output);
  for (const TableColumn& column : result.table->columns) {
    EXPECT_THAT(column.name, testing::StartsWith(std::string(column.type)));
  }
}

TEST_P(Tables, MayBeLargerThanAnyBuffer) {
  const RunResult result = run(table_job("df = pd.DataFrame({'n': range(200_000), 't': 'é,'})"));
  ASSERT_TRUE(ended(result, RunStatus::kOk));
  EXPECT_EQ(result.table->columns[0].cells[199'999], "199999");
  EXPECT_EQ(result.table->columns[1].cells[199'999], "é,");
}

TEST_P(Tables, FormatRandomNumbersAndTimesAsPandasDoes) {
  const Job job = table_job(R"(
rng = np.random.default_rng(1)
rows = 2100
def bits(dtype): return np.frombuffer(rng.bytes(rows * np.dtype(dtype).itemsize), dtype)
def ticks(step): return np.where(rng.random(rows) < 0.1, -2**63, bits("i8") // 2 // step * step)
columns = [bits(it) for it in "i1 i2 i4 i8 u1 u2 u4 u8 f4 f8".split()]
columns += [pd.Series(it).convert_dtypes().mask(bits("i1") > 99) for it in columns[:8]]
with np.errstate(all="ignore"):
    for dtype in ("f4", "f8"):
        columns.append(np.ldexp(1.0, np.arange(rows) - 1075).astype(dtype))
        columns.append((bits("i2") * 10.0 ** (bits("i1") % 26 - 10)).astype(dtype))
        columns.append((10.0 ** (np.arange(rows) % 30 - 8)).astype(dtype))
        columns += [pd.array(it) for it in columns[-2:]]
for step in (1, 10**3, 10**6, 10**9, 86_400 * 10**9):
    times = pd.Series(ticks(step).view("M8[ns]"))
    columns += [times, ticks(step).view("m8[ns]"), times.dt.tz_localize("UTC")]
    columns += [columns[-1].dt.tz_convert(it) for it in ("-03:30", "America/New_York")]
    if step == 1:
        # pandas garbles nanoseconds beside an offset with seconds, as before standard time.
        columns[-1] = columns[-1].where(times > "1900")
    if hasattr(times.dt, "as_unit"):
        columns += [it.dt.as_unit(unit) for it in (times, columns[-1], times - times.min())
                    for unit in ("s", "ms", "us")]
# pandas chooses the format of times anew for each chunk of rows.
late = np.where(np.arange(rows) == rows - 1, 10**6, 86_400 * 10**9)
columns += [late.view("M8[ns]"), late.view("m8[ns]"), pd.Categorical(late.view("M8[ns]"))]
df = pd.DataFrame(dict(enumerate(columns)))
assert df.size > 100_000
)");
  const RunResult result = run(job);
  ASSERT_TRUE(ended(result, RunStatus::kOk));
  std::istringstream ours(result.table->csv());
  std::istringstream theirs(
      run_unconfined(GetParam(), job.source + "print(end=df.to_csv(index=False))").output);
  for (std::string line, expected; std::getline(ours, line);) {
    std::getline(theirs, expected);
    ASSERT_EQ(line, expected);
  }
  EXPECT_EQ(theirs.peek(), EOF);
}

TEST_P(Tables, AreMeasuredAsCsvWhateverTheirBuffersTake) {
  Job job = table_job("df = pd.DataFrame({'a': np.ones(50_000, 'int64')})");
  job.limits.table = {.columns = 1, .bytes = 100'002};
  EXPECT_TRUE(ended(run_warm(job), RunStatus::kOk));
  job.limits.table.bytes = 100'001;
  EXPECT_TRUE(ended(run_warm(job), RunStatus::kOutputRejected, "table-bytes"));
  // Each would take gigabytes as CSV.
  for (const char* cells : {"[text] * 100_000", "pd.Categorical([text]).repeat(100_000)",
                            "[text.encode()] * 100_000"}) {
    job = table_job(std::string("text = 'x' * 100_000\ncells = ") + cells +
                    "\ndf = pd.Series(cells, dtype=getattr(cells, 'dtype', object)).to_frame()");
    job.limits.table.bytes = 1U << 20U;
    EXPECT_TRUE(ended(run_warm(job), RunStatus::kOutputRejected, "table-bytes")) << cells;
  }
}

TEST_P(Tables, ReportAFailureWhileTheyAreWritten) {
  EXPECT_TRUE(ended(run(table_job("class Cell:\n  def __str__(self): raise KeyError\n"
                                  "df = pd.DataFrame({'a': [Cell()]})")),
                    RunStatus::kError, "KeyError"));
}

TEST_P(Tables, LoseOnlyTheDefaultIndex) {
  EXPECT_EQ(csv_of("df = pd.DataFrame({'a': [1, 2, 3]}).query('a < 3')"), "a\n1\n2\n");
  EXPECT_EQ(csv_of("df = pd.DataFrame({'a': [1, 2]}, index=range(2030, 2032))"),
            "index,a\n2030,1\n2031,2\n");
}

TEST_P(Tables, KeepAnIndexThatMeansSomething) {
  EXPECT_EQ(csv_of("df = pd.DataFrame({'a': [1]}, index=pd.to_datetime(['2031-01-01']))"),
            "index,a\n2031-01-01,1\n");
  // Two levels whose names are taken, a named and an unnamed one.
  EXPECT_EQ(csv_of("df = pd.DataFrame({'k': ['x'], 'v': [1]})\n"
                   "df.index = pd.MultiIndex.from_tuples([('x', 2, 3, 4)], names=[*'kvn', None])"),
            "k_index,v_index,n,level_3,k,v\nx,2,3,4,x,1\n");
}

TEST_P(Tables, KeepOddNames) {
  EXPECT_EQ(csv_of("df = pd.DataFrame([[1, 2, 3, 4]], index=['r'],\n"
                   "                  columns=pd.Index([0, 0, ('p', 1), pd.NA], dtype=object))"),
            "index,0,0,\"('p', 1)\",\nr,1,2,3,4\n");
}

TEST_P(Tables, AreRefusedRatherThanChanged) {
  for (const char* frame :
       {"{'a': ['a\\0b']}", "{'a': ['a\\0']}", "{'a': ['\\ud800']}, dtype=object", "{'\\0': [1]}",
        "{'a': pd.Categorical(['a'], ['a', 'b\\0'])}"}) {
    EXPECT_TRUE(ended(run_warm(table_job(std::string("df = pd.DataFrame(") + frame + ")")),
                      RunStatus::kOutputRejected, "table-text"))
        << frame;
  }
  // The CSV alone has room, and would not tell these from missing values.
  Job job = table_job("df = pd.DataFrame({'a': [''] * 100})");
  job.limits.table.bytes = 400;
  EXPECT_TRUE(ended(run_warm(job), RunStatus::kOutputRejected, "table-bytes"));
}

TEST_P(Tables, HoldArraysWhole) {
  std::string numbers = "0";
  for (int number = 1; number < 1500; ++number) {
    numbers += ", " + std::to_string(number);
  }
  for (const char* cell :
       {"n", "pd.Series(n)", "pd.Index(n)", "pd.array(n)", "pd.Categorical(n)"}) {
    EXPECT_EQ(csv_of(std::string("n = np.arange(1500)\ndf = pd.DataFrame({'a': [None]})\n"
                                 "df['a'] = pd.Series({0: ") +
                     cell + "}, dtype=object)"),
              "a\n\"[" + numbers + "]\"\n")
        << cell;
  }
  EXPECT_EQ(csv_of("df = pd.DataFrame({'a': [{'k': (np.array([1 / 3]), pd.Series({'x': 1}))}]})"),
            "a\n\"{'k': [[0.3333333333333333], {'x': 1}]}\"\n");
}

TEST_P(Tables, AreFlattenedWhereTheyAreOptional) {
  const auto optional_csv = [&](const std::string& last) {
    Job job = table_job("df = pd.DataFrame({'k': list('aab'), 'n': [1, 2, 3]})" + last);
    job.table = ResultUse::kOptional;
    const RunResult result = run_warm(job);
    return result.table ? result.table->csv() : result.error.value().message;
  };
  EXPECT_EQ(optional_csv(".groupby('k').n.sum()"), "k,n\na,3\nb,3\n");
  EXPECT_EQ(optional_csv(".groupby('k').size()"), "k,value\na,2\nb,1\n");
  EXPECT_EQ(optional_csv(".groupby('k').agg({'n': ['sum', 'max']}).reset_index()"),
            "k,n_sum,n_max\na,3,2\nb,3,3\n");
}

TEST_P(Tables, MayBeEmpty) {
  EXPECT_EQ(csv_of("df = pd.DataFrame()"), "\n");
  EXPECT_EQ(csv_of("df = pd.DataFrame(columns=['a', 'b'])"), "a,b\n");
}

TEST_P(Tables, MustBeFlatFrames) {
  const auto rejected = [&](const Job& job, const char* type) {
    return ended(run_warm(job), RunStatus::kOutputRejected, type);
  };
  EXPECT_TRUE(rejected(table_job("frame = pd.DataFrame()"), "df-is-missing"));
  EXPECT_TRUE(rejected(table_job("df = pd.Series([1])"), "df-is-series"));
  EXPECT_TRUE(rejected(plain_job("df = [1]"), "df-is-not-a-frame"));
  EXPECT_TRUE(rejected(table_job("df = pd.DataFrame({('p', 'q'): [1]})"), "df-has-nested-columns"));
}

TEST_P(Tables, StayUnderTheCaps) {
  Job job = table_job("df = pd.DataFrame({'a': [1, 2], 'b': [3, 4]})");
  job.limits.table = {2, 2, 12};
  EXPECT_TRUE(ended(run_warm(job), RunStatus::kOk));
  job.limits.table = {1, 2, 12};
  EXPECT_EQ(run_warm(job).error.value().message, "The table is over the cap of 1 rows.");
  job.limits.table = {2, 2, 11};
  EXPECT_TRUE(ended(run_warm(job), RunStatus::kOutputRejected, "table-bytes"));
}

TEST_P(Tables, AreCutOffByTheHostIfTheChildIgnoresTheCaps) {
  Job job = plain_job("import os\nfor _ in range(1000): os.write(4, bytes(65536))");
  job.limits.table.bytes = 1U << 20U;
  EXPECT_TRUE(ended(run_warm(job), RunStatus::kOutputRejected, "table-bytes"));
}

ON_EVERY_RUNTIME(Tables);

}  // namespace
}  // namespace snipgate::executor
