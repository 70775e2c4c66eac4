// Snippets that call the host's functions, in real processes.
#include <fmt/format.h>

#include <condition_variable>
#include <mutex>

#include "executor/frames.h"
#include "tests/executor/fixture.h"

namespace snipgate::executor {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class HostFunctions : public SandboxTest {
 protected:
  // `raised(call)` gives the class and the text of the call's exception.
  Job job_for(const std::string& body) const {
    Job job = plain_job(
        "def raised(call):\n  try: call()\n"
        "  except BaseException as error: return f'{type(error).__name__}: {error}'\n" +
        body);
    job.functions = functions_;
    job.preload = {"numpy", "pandas"};
    job.result = ResultUse::kOptional;
    job.error_details = true;
    return job;
  }

  std::string result_of(const Job& job) const {
    const RunResult result = run_warm(job);
    EXPECT_TRUE(ended(result, RunStatus::kOk)) << error_of(result).detail;
    return result.result.value_or("");
  }

  // `f` gives these in turn, and then None.
  std::vector<HostReply> replies_;
  std::size_t calls_ = 0;
  // Each argument as its keyword, its JSON and any CSV.
  std::vector<std::string> seen_;
  std::vector<HostFunction> functions_ = {
      {"f", [this](const std::vector<HostArgument>& arguments, const std::stop_token&) {
         for (const auto& [keyword, json, table] : arguments) {
           seen_.push_back((keyword + "=").append(json).append(table ? " " + table->csv() : ""));
         }
         return ++calls_ <= replies_.size() ? replies_[calls_ - 1] : HostReply();
       }}};
};

TEST_P(HostFunctions, ArgumentsKeepTheirValuesAndShapes) {
  result_of(job_for(R"(import datetime, numpy as np, pandas as pd
f((1, np.int8(2)), np.float32(0.1), 2**70, [np.nan, -np.inf, None], é=datetime.date(2024, 2, 29))
rows = pd.DataFrame({'city': ['a', 'b'], 2024: [1.5, None]})
np.set_printoptions(precision=2)
f(rows, rows.set_index('city')[2024], rows[1:], nested=[rows[:1]])
assert np.get_printoptions()['floatmode'] == 'maxprec'
)"));
  EXPECT_THAT(
      seen_,
      ElementsAre(
          "=[1,2]", "=0.1", "=1180591620717411303424", "=[NaN,-Infinity,null]", "é=\"2024-02-29\"",
          "={\"columns\":[\"city\",2024],\"index\":[],\"series\":false} city,2024\na,1.5\nb,\n",
          "={\"columns\":[2024],\"index\":[\"city\"],\"series\":true} city,2024\na,1.5\nb,\n",
          "={\"columns\":[\"city\",2024],\"index\":[null],\"series\":false} "
          "index,city,2024\n1,b,\n",
          R"(nested=[[{"city":"a","2024":1.5}]])"));

  seen_.clear();
  result_of(job_for("import pandas as pd\nf(pd.Series(['a', 1.5, [2], float('nan')]))"));
  EXPECT_THAT(seen_, ElementsAre(HasSubstr(R"("objects":{"0":["a",1.5,[2],NaN]})")));

  seen_.clear();
  const std::string errors = result_of(job_for(R"(import pandas as pd
loop = []; loop.append(loop)
values = f, b'a', loop, '\ud800', pd.DataFrame({'a': ['\0']})
result = [raised(lambda: f(it)) for it in values]
result += [raised(lambda: f(*range(1001))), raised(lambda: f(**{'': 1}))]
assert all(it.startswith('TypeError') for it in result), result
)"));
  for (const char* words : {"type function", "type bytes", "holds itself", "a NUL", "1000"}) {
    EXPECT_THAT(errors, HasSubstr(words));
  }
  EXPECT_TRUE(seen_.empty());
}

TEST_P(HostFunctions, RepliesAreReadUnderTheGuard) {
  const std::string columnar = "\x89snipgate-packed 1\n";
  replies_ = {HostReply::json(R"({"a": [1, NaN, "é"]})"),
              HostReply::table(columnar + R"({"value":["tuple",[["date","2024-02-29"]]]})" + "\n"),
              HostReply::table("a;b\n1;x\n2;y\n"),
              HostReply::table("a,b\n1,2,3\n4,5\n"),
              HostReply::table("Sales\n\na,b\n1,2\n3,4\n"),
              HostReply::table(columnar + "{"),
              HostReply::json(R"({"a": 1, "a": 2})")};
  // It imports nothing, so the reply has to.
  const RunResult result = run(job_for(R"(
assert repr(f()) == "{'a': [1, nan, 'é']}"
assert repr(f()) == '(datetime.date(2024, 2, 29),)'
assert f().to_dict('list') == {'a': [1, 2], 'b': ['x', 'y']}
result = [raised(f) for _ in range(4)]
assert all(it.startswith('RuntimeError: The reply of `f` cannot be read') for it in result), result
)"));
  EXPECT_TRUE(ended(result, RunStatus::kOk)) << error_of(result).detail;
  for (const char* words : {"long-row", "title", "unreadable", "twice"}) {
    EXPECT_THAT(result.result.value_or(""), HasSubstr(words));
  }
  EXPECT_THAT(result.notices, ElementsAre());
}

TEST_P(HostFunctions, AnExceptionKeepsItsBuiltInClass) {
  for (const char* type : {"KeyError", "UnicodeDecodeError", "ExceptionGroup", "KeyboardInterrupt",
                           "MemoryError", "eval", "SystemExit", "ZeroDivisionError"}) {
    replies_.push_back(HostReply::error(type, "'a'"));
  }
  Job job = job_for("print(*[raised(f) for _ in range(7)], sep=', ')\nf(1)");
  job.limits.output.text_characters = 1000;
  const RunResult result = run_warm(job);
  EXPECT_EQ(result.standard_output.text,
            "KeyError: 'a', UnicodeError: 'a', RuntimeError: 'a', RuntimeError: 'a', "
            "RuntimeError: 'a', RuntimeError: 'a', SystemExit: 'a'\n");
  EXPECT_TRUE(ended(result, RunStatus::kError, "ZeroDivisionError"));
  EXPECT_EQ(error_of(result).line, 5U);
  ASSERT_EQ(result.calls.size(), 8U);
  EXPECT_EQ(result.calls.back().function, "f");
  EXPECT_FALSE(result.calls.back().ok);

  EXPECT_EQ(result_of(job_for("result = [f.__name__, *(it for it in dir(f) if it[:2] != '__')]")),
            R"(["f"])");
}

TEST_P(HostFunctions, APassedCapIsAnException) {
  replies_ = {HostReply::json('"' + std::string(900'000, 'a') + '"')};
  Job job = job_for(R"(import pandas as pd
assert len(f('b' * 900_000)) == 900_000
wide, long = pd.DataFrame(columns=range(1001)), pd.Series(range(200_000))
repeats = pd.Series(['c' * 1000] * 2000, dtype='category')
for values in [['b' * 2**20], [['b' * 2**19] * 2**19], ['b' * 2**19] * 2, [wide], [long], [repeats]]:
  assert raised(lambda: f(*values)).startswith('ValueError: The arguments of `f` are too large')
result = [raised(f) for _ in range(200)][-1]
)");
  job.limits.calls = {.calls = 10, .bytes = 1U << 20U};
  const RunResult result = run_warm(job);
  EXPECT_TRUE(ended(result, RunStatus::kOk)) << error_of(result).detail;
  EXPECT_THAT(result.result.value_or(""), HasSubstr("RuntimeError: Host functions may be called"));
  EXPECT_EQ(calls_, 4U);
  ASSERT_EQ(result.calls.size(), 11U);
  EXPECT_TRUE(result.calls[0].ok);
  EXPECT_GT(result.calls[0].argument_bytes, 900'000U);
  EXPECT_EQ(result.calls[0].reply_bytes, 900'002U);
  EXPECT_EQ(result.notices.size(), 2U);
}

TEST_P(HostFunctions, TimeInAFunctionCountsAgainstTheRun) {
  bool returned = false;
  functions_[0].call = [&](const std::vector<HostArgument>&, const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    ++calls_;
    std::condition_variable_any().wait(lock, stop, [] { return false; });
    returned = true;
    return HostReply();
  };
  Job job = job_for("while True: raised(f)");
  job.limits.wall = std::chrono::milliseconds(500);
  EXPECT_TRUE(ended(run(job), RunStatus::kTimeout, "wall-time"));
  EXPECT_EQ(calls_, returned ? 1U : 0U);
}

TEST_P(HostFunctions, ForgedFramesEndTheRun) {
  const auto sending = [&](const std::string& frame, const std::string& how) {
    std::string hex;
    for (const unsigned char byte : frame) {
      hex += fmt::format("{:02x}", byte);
    }
    Job job = job_for(fmt::format("import os\nframe = bytes.fromhex('{}')\n{}", hex, how));
    job.guard.trips.clear();
    return job;
  };
  const auto call = [](const std::string& name, const std::string& json) {
    return encode_frame(FrameKind::kCall,
                        encode_fields({name, encode_fields({encode_fields({"", json})})}));
  };
  const std::string once = "os.write(4, frame)\nos.read(3, 1)";
  Job without_functions = sending(call("f", "1"), "os.write(4, frame)");
  without_functions.functions = {};
  for (const Job& job : {sending(call("g", "1"), once), sending(call("f", "cos\nsystem\n."), once),
                         without_functions}) {
    EXPECT_TRUE(ended(run_warm(job), RunStatus::kOutputRejected, "malformed-output")) << job.source;
  }
  EXPECT_EQ(calls_, 0U);
  // It never reads a reply.
  EXPECT_EQ(run_warm(sending(call("f", "1"), "while True: os.write(4, frame)")).status,
            RunStatus::kOutputRejected);
}

ON_EVERY_RUNTIME(HostFunctions);

}  // namespace
}  // namespace snipgate::executor
