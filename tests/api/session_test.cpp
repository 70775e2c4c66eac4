// Session: what the checker and the child remember together, and what they forget together.
#include "snipgate/session.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <thread>

namespace snipgate {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// Loads no library, so that an interpreter starts quickly.
Validator light_policy(const std::string& more = "") {
  return std::get<Validator>(Validator::from_text(R"(
format = 1
imports.allow = ["pandas", "os", "time"]
capabilities.grant = ["read-file", "write-file"]
result.df = "ignored"
output.max_characters = 100
guard.trips = ["open", "import"]
)" + more,
                                                  "light.toml"));
}

Runner runner_with(RunnerOptions options = {}) {
  options.python = "/usr/bin/python3";
  return Runner(options);
}

std::string shown(Session& session, std::string_view source, const RunRequest& request = {}) {
  const RunResult result = session.run(source, request).result;
  if (result.status != RunStatus::kOk) {
    return result.error ? result.error->type : result.findings.at(0).rule;
  }
  return result.displays.empty() ? "" : result.displays.back().text;
}

RunResult kill_child(Session& session) {
  std::stop_source stop;
  const RunRequest request{.on_output = [&stop](auto&&...) { stop.request_stop(); }};
  return session
      .run("while True:\n  try:\n    print()\n    while True: pass\n  except BaseException: pass",
           request, stop.get_token())
      .result;
}

TEST(Session, StartsAfreshWithAllThatWasSupplied) {
  Session session(light_policy(), runner_with(),
                  {.inputs = {RunInput::json("a", "1")}, .files = {{"in/a.txt", "first"}}});
  EXPECT_EQ(shown(session, "own = a + b\nopen('in/a.txt', 'w').close()\nown",
                  {.inputs = {RunInput::json("b", "2")}}),
            "3");
  EXPECT_TRUE(session.has_state() && session.check("own").allowed());

  const RunResult killed = kill_child(session);
  EXPECT_TRUE(killed.state_lost);
  EXPECT_THAT(killed.notices, ElementsAre(HasSubstr("state is lost")));
  EXPECT_FALSE(session.has_state() || session.check("own").allowed());
  EXPECT_EQ(shown(session, "own = a, b, open('in/a.txt').read()\nown"), "(1, 2, 'first')");

  session.reset();
  const RunResult after = session.run("own").result;
  EXPECT_EQ(after.status, RunStatus::kDenied);
  EXPECT_FALSE(after.state_lost);
  session.close();
  EXPECT_EQ(shown(session, "1"), "session-closed");
}

TEST(Session, KeepsWhatCameWithARefusedCellAndDropsWhatIsAtFault) {
  Session session(light_policy(), runner_with());
  EXPECT_EQ(shown(session, "unknown", {.inputs = {RunInput::json("a", "1")}}), "undefined-name");
  EXPECT_EQ(shown(session, "a", {.inputs = {RunInput::json("a", R"({"k": 1, "k": 2})")}}),
            "bad-input");
  EXPECT_EQ(shown(session, "a"), "1");
  EXPECT_EQ(shown(session, "a", {.files = {{"../out.txt", ""}}}), "bad-input");
  EXPECT_EQ(shown(session, "a", {.seed = 1}), "bad-input");
  session.reset();
  EXPECT_EQ(shown(session, "a"), "1");

  EXPECT_EQ(shown(session, "how = 'sum'\ndef f(t):\n  return t.apply(how)"), "");
  const RunResult unsafe =
      session.run("1", {.inputs = {RunInput::json("how", R"("__class__")")}}).result;
  EXPECT_EQ(unsafe.status, RunStatus::kDenied);
  EXPECT_THAT(unsafe.notices, ElementsAre(HasSubstr("were not taken")));
  EXPECT_EQ(shown(session, "how"), "'sum'");
}

TEST(Session, HoldsNoMoreThanAFreshStartCouldTake) {
  Session session(light_policy("workspace.max_mib = 1"), runner_with());
  const std::string half(600'000, 'x');
  EXPECT_EQ(shown(session, "import os\nopen('a', 'w').close()", {.files = {{"a", half}}}), "");
  EXPECT_EQ(shown(session, "1", {.files = {{"b", half}}}), "bad-input");
  EXPECT_EQ(shown(session, "1", {.files = {{"a/b", ""}}}), "bad-input");
  EXPECT_EQ(shown(session, "os.listdir()", {.files = {{"a", half}}}), "['a']");
}

TEST(Session, TakesNothingOfWhatDoesNotFit) {
  Session session(light_policy("workspace.max_mib = 1"), runner_with(),
                  {.files = {{"a", "old"}}, .memory_bytes = 64U << 20U});
  EXPECT_EQ(shown(session, "import os\nos.mkdir('d')\nopen('b', 'wb').write(bytes(600_000));"), "");
  const RunInput input = RunInput::json("n", "1");
  for (const SuppliedFile& file : {SuppliedFile{"d", ""}, {"c", std::string(600'000, 'x')}}) {
    EXPECT_EQ(shown(session, "1", {.inputs = {input}, .files = {{"a", "new"}, file}}), "bad-input");
    EXPECT_EQ(shown(session, "1", {.files = {file, {"a", "new"}}}), "bad-input");
  }
  EXPECT_EQ(shown(session, "held = bytearray(50 << 20)"), "");
  const RunInput large = RunInput::json("n", '"' + std::string(30U << 20U, 'x') + '"');
  EXPECT_EQ(shown(session, "1", {.inputs = {large}}), "bad-input");
  EXPECT_EQ(shown(session, "n"), "undefined-name");
  EXPECT_EQ(shown(session, "open('a').read(), len(held) >> 20"), "('old', 50)");
}

TEST(Session, WarnsInEachCellAndLeavesAReturnedTableAsItIs) {
  Session session(std::get<Validator>(Validator::from_profile("notebook")), runner_with());
  EXPECT_EQ(
      shown(session,
            "import numpy as np, pandas as pd\n"
            "df = pd.DataFrame({'g': [1], 'v': [2]}).groupby('g').agg({'v': ['sum', 'max']})"),
      "");
  EXPECT_EQ(shown(session, "df.columns.nlevels, df.index.name"), "(2, 'g')");
  for (int round = 0; round < 2; ++round) {
    EXPECT_THAT(session.run("np.log(-1)").result.standard_error.text, HasSubstr("invalid value"));
  }
}

TEST(Session, ExpiresWhenIdleAndSaysSoEvenToARefusedCell) {
  Session session(light_policy(),
                  runner_with({.session_idle_time = std::chrono::milliseconds(50)}));
  EXPECT_EQ(shown(session, "a = 1"), "");
  while (session.has_state()) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  const RunResult result = session.run("a").result;
  EXPECT_EQ(result.status, RunStatus::kDenied);
  EXPECT_TRUE(result.state_lost);
  EXPECT_THAT(result.notices, ElementsAre(HasSubstr("idle for 0.05 s")));
  EXPECT_FALSE(session.run("1").result.state_lost);
}

TEST(Session, IsCappedInNumberAndLeavesNothingToTheNext) {
  const Runner runner = runner_with({.pool_size = 1, .max_sessions = 1});
  Session one(light_policy(), runner);
  Session other(light_policy(), runner);
  EXPECT_EQ(shown(one, "open('mine.txt', 'w').close()"), "");
  EXPECT_EQ(shown(other, "1", {.inputs = {RunInput::json("a", "2")}}), "too-many-sessions");
  one.close();
  EXPECT_EQ(shown(other, "import os\nos.listdir(), a"), "([], 2)");
}

TEST(Session, CloseCancelsTheCellThatIsRunning) {
  Session session(light_policy(), runner_with());
  std::jthread closer;
  const RunRequest request{
      .on_output = [&](auto&&...) { closer = std::jthread([&session] { session.close(); }); }};
  const RunResult result = session.run("import time\nprint()\ntime.sleep(600)", request).result;
  EXPECT_EQ(result.status, RunStatus::kCancelled);
  EXPECT_TRUE(result.state_lost);
}

TEST(Session, HostFunctionMayBePassedOnAndMayNotUseItsSession) {
  Session session(light_policy(), runner_with());
  const RunRequest request{.functions = {{"again", [&](auto&&...) {
                                            session.reset();
                                            return HostReply();
                                          }}}};
  EXPECT_EQ(shown(session, "def f(t):\n  return t.apply(again)\nagain()", request), "RuntimeError");
  EXPECT_TRUE(session.has_state());
}

TEST(Session, StreamsCleanTextUpToTheCap) {
  Session session(light_policy(), runner_with());
  std::vector<std::string> pieces;
  const RunRequest request{
      .on_output = [&](OutputStream, std::string_view text) { pieces.emplace_back(text); }};
  shown(session, "print('\\x1b[31mé', end='', flush=True)\nfor _ in 'abc': print('x' * 60)",
        request);
  EXPECT_THAT(pieces, ElementsAre("é", std::string(60, 'x') + "\n",
                                  std::string(38, 'x') + "[... left out ...]\n"));
}

TEST(Session, NeedsNoTableFromACellAndReturnsOnlyANewOne) {
  Session session(std::get<Validator>(Validator::from_profile("data")), runner_with());
  const auto columns = [&](std::string_view source) {
    const RunResult result = session.run(source).result;
    EXPECT_EQ(result.status, RunStatus::kOk) << source;
    EXPECT_THAT(result.displays, IsEmpty());
    return result.table ? result.table->columns.size() : 0;
  };
  EXPECT_EQ(columns("import numpy as np, pandas as pd"), 0U);
  EXPECT_EQ(columns("df = pd.DataFrame({'a': np.arange(3)})"), 1U);
  EXPECT_EQ(columns("df.head()"), 0U);
  EXPECT_EQ(columns("df['b'] = df.a"), 2U);
  EXPECT_EQ(columns("df.drop(columns='a', inplace=True)"), 1U);
  // Sending a table changes numpy's print options for a moment.
  EXPECT_EQ(columns("assert '...' in str(np.arange(5000))"), 0U);
}

}  // namespace
}  // namespace snipgate
