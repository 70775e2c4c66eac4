// Calls that are written by hand, as a child that has escaped the guard could.
#include "executor/calls/dispatcher.h"

#include <mutex>

#include "executor/calls/arguments.h"
#include "executor/frames.h"
#include "tests/executor/fixture.h"

namespace snipgate::executor {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using Fields = std::vector<std::string>;

std::string call_of(const std::string& name, const std::vector<Fields>& arguments = {}) {
  Fields encoded;
  encoded.reserve(arguments.size());
  for (const Fields& argument : arguments) {
    encoded.push_back(encode_fields(argument));
  }
  return encode_fields({name, encode_fields(encoded)});
}

// One column of two rows.
Fields table_argument(const std::string& layout, const std::string& cells = "\1\2") {
  return {"", layout,
          R"({"index": {"range": [0, 2, 1]}, "arrays": [{"kind": "raw", "dtype": "|i1"}]})", "n\0"s,
          cells};
}

class Dispatcher : public testing::Test {
 protected:
  Dispatcher() { job_.functions = functions_; }

  // The reply's fields, or the type of the error that ends the run.
  static Fields answer(CallDispatcher& dispatcher, const std::string& payload) {
    const auto reply = dispatcher.answer(payload);
    if (!reply) {
      return {error_of(reply.error()).type};
    }
    const std::vector<std::string_view> fields = decode_fields(*reply, 3).value();
    return {fields.begin(), fields.end()};
  }
  Fields answer(const std::string& payload) { return answer(dispatcher_, payload); }

  RunResult finish() {
    RunResult result;
    dispatcher_.finish(result);
    return result;
  }

  std::vector<std::vector<HostArgument>> seen_;
  std::function<HostReply(const std::stop_token&)> reply_ = [](const std::stop_token&) {
    return HostReply::json("1");
  };
  std::vector<HostFunction> functions_ = {
      {"f", [this](std::vector<HostArgument> arguments, const std::stop_token& stop) {
         seen_.push_back(std::move(arguments));
         return reply_(stop);
       }}};
  Job job_;
  std::stop_source stop_;
  CallDispatcher dispatcher_{job_, deadline_in(std::chrono::minutes(2)), stop_.get_token()};
};

TEST_F(Dispatcher, AForgedCallReachesNoFunction) {
  const std::string layout = R"({"index": [], "columns": ["n"], "series": true})";
  const std::vector<std::string> forged = {
      "",
      "\xff\xff\xff\xff",
      call_of("g"),
      call_of(std::string(kRequestFunction)),
      call_of("f") + encode_fields({""}),
      encode_fields({"f", "\1"}),
      call_of("f", {{""}}),
      call_of("f", {{"", ""}}),
      call_of("f", {{"", "\x80\x04K\x01."}}),
      call_of("f", {{"", "1\0 2"s}}),
      call_of("f", {{"", "\"\xc3\xa9\""}}),
      call_of("f", {{"", R"("\ud800")"}}),
      call_of("f", {{"", "-NaN"}}),
      call_of("f", {{"", "1e999"}}),
      call_of("f", {{"", std::string(101, '[') + std::string(101, ']')}}),
      call_of("f", {{"a", "1"}, {"a", "2"}}),
      call_of("f", {{"a", "1"}, {"", "2"}}),
      call_of("f", {{"a\0b"s, "1"}}),
      call_of("f", {{"\xff", "1"}}),
      call_of("f", std::vector<Fields>(kMostArguments + 1, {"", "1"})),
      call_of("f", {table_argument(layout, "\1")}),
      call_of("f", {table_argument("{}")}),
      call_of("f", {table_argument(R"({"index": [null], "columns": [], "series": true})")}),
      call_of("f", {table_argument(R"({"index": [1], "columns": [2], "series": false})")}),
      call_of("f", {table_argument(R"({"index": [], "columns": [[]], "series": false})")}),
      call_of("f", {table_argument(R"({"index": [], "columns": ["n"], "other": true})")}),
      call_of("f", {table_argument(R"({"objects": {"1": []}, )" + layout.substr(1))}),
      call_of("f", {table_argument(R"({"objects": {"0": 7}, )" + layout.substr(1))}),
      call_of("f", {table_argument(R"({"objects": [[1, 2]], )" + layout.substr(1))}),
  };
  for (const std::string& payload : forged) {
    EXPECT_THAT(answer(payload), ElementsAre("malformed-output")) << payload;
  }
  EXPECT_TRUE(seen_.empty());

  EXPECT_THAT(answer(call_of("f", {table_argument(layout), {"a", R"([NaN,"\"NaN"])"}})),
              ElementsAre("json", "1"));
  ASSERT_EQ(seen_.size(), 1U);
  EXPECT_EQ(seen_[0].at(0).table.value().csv(), "n\n1\n2\n");
  EXPECT_EQ(seen_[0].at(1).json, R"([NaN,"\"NaN"])");
}

TEST_F(Dispatcher, AppliesTheCapOnSizeItself) {
  job_.limits.calls.bytes = 100;
  const auto text = [](std::size_t size) { return '"' + std::string(size - 2, 'a') + '"'; };
  const std::size_t room = 100 - (3 * kSizeBytes);
  EXPECT_EQ(call_of("f", {{"", text(room)}}).size(), most_call_bytes(job_));
  EXPECT_THAT(answer(call_of("f", {{"", text(room)}})), ElementsAre("json", "1"));
  EXPECT_THAT(answer(call_of("f", {{"", text(room + 1)}})),
              ElementsAre("error", "ValueError", HasSubstr("arguments of `f` are too large")));
  EXPECT_EQ(seen_.size(), 1U);

  reply_ = [&](const std::stop_token&) { return HostReply::json(text(100)); };
  EXPECT_EQ(answer(call_of("f")).front(), "json");
  reply_ = [&](const std::stop_token&) { return HostReply::json(text(101)); };
  EXPECT_THAT(answer(call_of("f")),
              ElementsAre("error", "ValueError", HasSubstr("reply of `f` is too large")));
  EXPECT_EQ(most_call_bytes(Job()), 0U);
}

TEST_F(Dispatcher, RefusedCallsDoNotPileUp) {
  job_.limits.calls.calls = 3;
  job_.network = NetworkRules();
  const std::string request = encode_fields(
      {std::string(kRequestFunction), encode_fields({"GET", "", "", "", "1", "0", "0"})});
  for (int round = 0; round < 500; ++round) {
    EXPECT_EQ(answer(call_of("f")).front(), round < 3 ? "json" : "error");
    EXPECT_EQ(answer(request).front(), "network-domain");
  }
  EXPECT_EQ(seen_.size(), 3U);
  const RunResult result = finish();
  EXPECT_EQ(result.calls.size(), 3U + 1U + 100U);
  EXPECT_THAT(result.notices, ElementsAre(HasSubstr("may be called 3 times")));
}

TEST_F(Dispatcher, AFailureOfTheFunctionIsAnErrorReply) {
  reply_ = [](const std::stop_token&) -> HostReply { throw std::out_of_range("no \x1b[31mrate"); };
  EXPECT_THAT(answer(call_of("f")), ElementsAre("error", "RuntimeError", "no rate"));
  // NOLINTNEXTLINE(bugprone-std-exception-baseclass)
  reply_ = [](const std::stop_token&) -> HostReply { throw 7; };
  EXPECT_THAT(answer(call_of("f")), ElementsAre("error", "RuntimeError", HasSubstr("failed")));
  reply_ = [](const std::stop_token&) { return HostReply::json("{'a': 1}"); };
  EXPECT_THAT(answer(call_of("f")), ElementsAre("error", "RuntimeError", HasSubstr("as JSON")));
  reply_ = [](const std::stop_token&) { return HostReply::error("E", std::string(100'000, 'a')); };
  EXPECT_LT(answer(call_of("f")).back().size(), 1100U);
  for (const HostCall& call : finish().calls) {
    EXPECT_FALSE(call.ok);
  }
}

TEST_F(Dispatcher, ReturnsAtAStopAndFinishesAfterTheFunction) {
  std::mutex held;
  bool was_told = false;
  std::unique_lock hold(held);
  reply_ = [&](const std::stop_token& stop) {
    stop_.request_stop();
    const std::lock_guard wait(held);
    was_told = stop.stop_requested();
    return HostReply();
  };
  EXPECT_EQ(answer(call_of("f")).front(), "error");
  EXPECT_EQ(answer(call_of("f")).front(), "error");
  hold.unlock();
  EXPECT_FALSE(finish().calls.at(0).ok);
  EXPECT_TRUE(was_told);
  EXPECT_EQ(seen_.size(), 1U);
}

}  // namespace
}  // namespace snipgate::executor
