// The C API, through the shared library.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "snipgate/snipgate.h"

namespace {

using testing::HasSubstr;

constexpr std::string_view kTable = "import pandas as pd\ndf = pd.DataFrame({'n': [n]})";

template <typename Object>
auto owning(Object* object, void (*release)(Object*)) {
  return std::unique_ptr<Object, void (*)(Object*)>(object, release);
}

std::string part(const snipgate_result* result, int which, std::size_t index = 0) {
  std::size_t size = 1;
  const char* text = snipgate_result_get(result, which, index, &size);
  return text != nullptr ? std::string(text, size) : "none, " + std::to_string(size);
}

class CApi : public testing::Test {
 protected:
  ~CApi() override { snipgate_validator_free(validator_); }

  std::string taken_error() {
    const auto message = owning(std::exchange(error_, nullptr), snipgate_free);
    return message ? message.get() : "no error";
  }

  auto check(std::string_view source) {
    const std::array<const char*, 1> inputs = {"n"};
    return owning(
        snipgate_check(validator_, source.data(), source.size(), inputs.data(), 1, nullptr),
        snipgate_result_free);
  }

  char* error_ = nullptr;
  snipgate_validator* validator_ = snipgate_validator_from_profile("data", nullptr);
};

TEST_F(CApi, GivesAVerdictInEachForm) {
  EXPECT_TRUE(snipgate_result_ok(check(kTable).get()));
  const auto refused = check("import os");
  EXPECT_FALSE(snipgate_result_ok(refused.get()));
  EXPECT_EQ(part(refused.get(), SNIPGATE_STATUS), "deny");
  for (const int form : {SNIPGATE_JSON, SNIPGATE_FEEDBACK, SNIPGATE_ANSWER, SNIPGATE_TEXT}) {
    EXPECT_THAT(part(refused.get(), form), HasSubstr("forbidden-import"));
  }
  for (const int absent : {0, int{SNIPGATE_CSV}, int{SNIPGATE_DTYPE}, int{SNIPGATE_ARTIFACT},
                           int{SNIPGATE_DETAILS}, 99}) {
    EXPECT_EQ(part(refused.get(), absent), "none, 0");
  }
}

TEST_F(CApi, NamesEachMistakeAndPrintsNothing) {
  testing::internal::CaptureStdout();
  testing::internal::CaptureStderr();
  const auto request = owning(snipgate_request_new(nullptr), snipgate_request_free);
  const std::array<const char*, 1> no_name = {nullptr};
  std::size_t size = 0;
  const auto fails = [this](bool succeeded) { return succeeded ? "it succeeded" : taken_error(); };
  const std::vector<std::pair<std::string, std::string>> messages = {
      {fails(snipgate_validator_from_profile("dta", &error_)), "no profile"},
      {fails(snipgate_validator_from_profile(nullptr, &error_)), "name is NULL"},
      {fails(snipgate_validator_from_file("/absent.toml", &error_)), "/absent.toml"},
      {fails(snipgate_check(nullptr, "", 0, nullptr, 0, &error_)), "validator is NULL"},
      {fails(snipgate_check(validator_, nullptr, 1, nullptr, 0, &error_)), "source is NULL"},
      {fails(snipgate_check(validator_, "", 0, no_name.data(), 1, &error_)), "input is NULL"},
      {fails(snipgate_check(validator_, "", 0, no_name.data(), SIZE_MAX, &error_)), "vector"},
      {fails(snipgate_run(nullptr, validator_, "", 0, nullptr, &error_)), "runner is NULL"},
      {fails(snipgate_request_add(request.get(), 0, "a", "", 0, &error_)), "no such kind"},
      {fails(snipgate_request_add_table(request.get(), "a", nullptr, "", 0, R"({"tab": 1})",
                                        &error_)),
       "`tab` is no read option"},
      {fails(snipgate_request_add_table(request.get(), "a", nullptr, "", 0, "{", &error_)),
       "a JSON object"},
      {fails(snipgate_request_fits(nullptr, validator_, UINT64_MAX, 0, &error_)), "too large"},
      {fails(snipgate_request_set(request.get(), 0, 1, &error_)), "no such setting"},
      {fails(snipgate_request_set(request.get(), SNIPGATE_SEED, UINT64_MAX, &error_)), "seed"},
      {fails(
           snipgate_check_cell(validator_, "", 0, nullptr, 0, nullptr, &size, nullptr, 1, &error_)),
       "cells is NULL"},
      {fails(snipgate_session_new(nullptr, validator_, nullptr, &error_)), "runner is NULL"},
      {fails(snipgate_session_run(nullptr, "", 0, nullptr, &error_)), "session is NULL"},
      {fails(snipgate_request_on_output(request.get(), nullptr, nullptr, &error_)), "listener"},
      {fails(snipgate_request_add_function(request.get(), "f", nullptr, nullptr, &error_)),
       "function is NULL"},
      {fails(snipgate_call_raise(nullptr, "KeyError", "", &error_)), "call is NULL"},
      {fails(snipgate_extract("Sorry.", 6, &size, &error_)), "no Python"},
  };
  EXPECT_EQ(testing::internal::GetCapturedStdout() + testing::internal::GetCapturedStderr(), "");
  for (const auto& [message, words] : messages) {
    EXPECT_THAT(message, HasSubstr(words));
  }
  EXPECT_EQ(snipgate_validator_from_profile("dta", nullptr), nullptr);
  EXPECT_FALSE(snipgate_result_ok(nullptr));
  EXPECT_EQ(part(nullptr, SNIPGATE_JSON), "none, 0");
}

TEST_F(CApi, ChecksACellAgainstEarlierOnes) {
  const auto verdict = [this](std::string_view earlier, std::string_view source) {
    const char* cell = earlier.data();
    const std::size_t size = earlier.size();
    const char* input = "n";
    const auto result = owning(snipgate_check_cell(validator_, source.data(), source.size(), &input,
                                                   1, &cell, &size, nullptr, 1, nullptr),
                               snipgate_result_free);
    return part(result.get(), SNIPGATE_STATUS);
  };
  EXPECT_EQ(verdict("import pandas as frames", "frames.Series([n])"), "allow");
  EXPECT_EQ(verdict("import pandas as frames", "frames.compat.os"), "deny");
  EXPECT_EQ(verdict("", "frames.Series([n])"), "deny");
}

TEST_F(CApi, DescribesFunctionsAndASession) {
  const auto describe = [this](const char* json) {
    return std::string(
        owning(snipgate_tool_description_for(validator_, json, nullptr), snipgate_free).get());
  };
  EXPECT_THAT(describe(R"json({"functions": [{"name": "rate", "signature": "(code: str)"}]})json"),
              HasSubstr("rate(code: str)"));
  EXPECT_NE(describe(R"({"session": true})"), describe("{}"));
}

TEST_F(CApi, SharesAValidatorAndAResultBetweenThreads) {
  const auto shared = check("import os");
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (std::size_t blank = 0; blank < 4; ++blank) {
    threads.emplace_back([&, blank] {
      for (int round = 0; round < 20; ++round) {
        EXPECT_THAT(part(check(std::string(blank, '\n') + "import os").get(), SNIPGATE_FEEDBACK),
                    HasSubstr("import, line " + std::to_string(blank + 1)));
        EXPECT_THAT(part(shared.get(), SNIPGATE_JSON + round % 4), HasSubstr("forbidden-import"));
      }
    });
  }
}

TEST_F(CApi, ChecksBeforeItRunsAndCanBeCancelled) {
  const auto runner =
      owning(snipgate_runner_new("/usr/bin/python3", nullptr, 1, nullptr), snipgate_runner_free);
  ASSERT_TRUE(snipgate_runner_warm_up(runner.get(), validator_, 1, nullptr, &error_))
      << taken_error();
  const auto request = owning(snipgate_request_new(nullptr), snipgate_request_free);
  ASSERT_TRUE(snipgate_request_add(request.get(), SNIPGATE_VALUE, "n", "7", 1, nullptr));
  ASSERT_TRUE(snipgate_request_set(request.get(), SNIPGATE_WALL_MILLISECONDS, UINT64_MAX, nullptr));
  const auto run = [&](std::string_view source) {
    return owning(snipgate_run(runner.get(), validator_, source.data(), source.size(),
                               request.get(), nullptr),
                  snipgate_result_free);
  };
  const auto ran = run(kTable);
  EXPECT_TRUE(snipgate_result_ok(ran.get()));
  EXPECT_EQ(part(ran.get(), SNIPGATE_CSV), "n\n7\n");
  EXPECT_EQ(part(ran.get(), SNIPGATE_DTYPE, 0), "int64");
  EXPECT_EQ(part(ran.get(), SNIPGATE_DTYPE, 1), "none, 0");
  EXPECT_EQ(part(run("import os").get(), SNIPGATE_STATUS), "denied");
  EXPECT_FALSE(snipgate_result_ok(run("df = 1 / 0").get()));

  const std::jthread canceller([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
    snipgate_request_cancel(request.get());
  });
  EXPECT_EQ(part(run("df = 1\nwhile True: pass").get(), SNIPGATE_STATUS), "cancelled");
}

// Gives its first argument back, and notes the keywords and layouts in `context`.
void echo(void* context, snipgate_call* call) {
  std::string& notes = *static_cast<std::string*>(context);
  const std::size_t count = snipgate_call_argument_count(call);
  EXPECT_EQ(snipgate_call_keyword(call, count), nullptr);
  EXPECT_FALSE(snipgate_call_stopped(call));
  if (count == 0) {
    snipgate_call_raise(call, "LookupError", "nothing to echo", nullptr);
    return;
  }
  notes += snipgate_call_keyword(call, 0);
  if (const auto table = owning(snipgate_call_table(call, 0), snipgate_result_free)) {
    notes += snipgate_call_layout(call, 0);
    EXPECT_TRUE(snipgate_result_ok(table.get()));
    EXPECT_THAT(part(table.get(), SNIPGATE_SUMMARY), HasSubstr("integer"));
    const std::string csv = part(table.get(), SNIPGATE_CSV);
    snipgate_call_reply(call, SNIPGATE_TABLE, csv.data(), csv.size(), nullptr);
  } else {
    const std::string_view json = snipgate_call_json(call, 0);
    snipgate_call_reply(call, json == "0" ? SNIPGATE_FILE : SNIPGATE_VALUE, json.data(),
                        json.size(), nullptr);
  }
}

TEST_F(CApi, RunsCellsThatPrintShowAndCall) {
  std::string notes;
  std::string printed;
  const auto request = owning(snipgate_request_new(nullptr), snipgate_request_free);
  snipgate_request_add_function(request.get(), "echo", echo, &notes, nullptr);
  snipgate_request_on_output(
      request.get(),
      [](void* context, int stream, const char* text, std::size_t size) {
        static_cast<std::string*>(context)->append(text, stream == 1 ? size : 0);
      },
      &printed, nullptr);
  auto runner =
      owning(snipgate_runner_new("/usr/bin/python3", nullptr, 1, nullptr), snipgate_runner_free);
  auto validator =
      owning(snipgate_validator_from_profile("analysis", nullptr), snipgate_validator_free);
  const auto session =
      owning(snipgate_session_new(runner.get(), validator.get(), request.get(), nullptr),
             snipgate_session_free);
  runner.reset();
  validator.reset();
  ASSERT_TRUE(snipgate_session_warm_up(session.get(), nullptr, &error_)) << taken_error();
  const auto run = [&](std::string_view source) {
    return owning(
        snipgate_session_run(session.get(), source.data(), source.size(), nullptr, nullptr),
        snipgate_result_free);
  };
  const auto verdict = [&](std::string_view source) {
    const auto result = owning(
        snipgate_session_check(session.get(), source.data(), source.size(), nullptr, 0, nullptr),
        snipgate_result_free);
    return part(result.get(), SNIPGATE_STATUS);
  };

  EXPECT_EQ(part(run("a = echo(value=[1, 2])\nprint(a)").get(), SNIPGATE_STATUS), "ok");
  EXPECT_EQ(printed, "[1, 2]\n");
  EXPECT_EQ(verdict("a"), "allow");
  const auto shown = run("import pandas as pd\ndisplay(1)\necho(pd.Series(a, name='n'))");
  EXPECT_EQ(part(shown.get(), SNIPGATE_DISPLAY, 0), "none, 0");
  EXPECT_THAT(part(shown.get(), SNIPGATE_DISPLAY, 1), HasSubstr("<table"));
  EXPECT_EQ(notes, R"(value{"columns":["n"],"index":[],"series":true})");
  EXPECT_THAT(part(run("echo()").get(), SNIPGATE_FEEDBACK), HasSubstr("nothing to echo"));
  // A reply that failed is no None.
  EXPECT_THAT(part(run("echo(0)").get(), SNIPGATE_FEEDBACK), HasSubstr("RuntimeError"));

  EXPECT_TRUE(snipgate_session_reset(session.get(), nullptr));
  EXPECT_EQ(verdict("a"), "deny");
  EXPECT_EQ(part(run("echo(1)").get(), SNIPGATE_STATUS), "ok");
  EXPECT_TRUE(snipgate_session_close(session.get(), nullptr));
  EXPECT_FALSE(snipgate_result_ok(run("1").get()));
}

TEST_F(CApi, RefusesAFunctionThatNoSnippetCouldName) {
  const auto runner =
      owning(snipgate_runner_new("/usr/bin/python3", nullptr, 0, nullptr), snipgate_runner_free);
  const std::vector<std::pair<const char*, const char*>> names = {
      {"", "is no name"},       {"a b", "is no name"},   {"network.request", "is no name"},
      {"1a", "is no name"},     {"\xff", "is no name"},  {"\uFB01t", "is no name"},
      {"lambda", "is no name"}, {"__name__", "defines"}, {"n", "an input and a function"},
      {"échos", "given twice"}};
  for (const auto& [name, words] : names) {
    const auto request = owning(snipgate_request_new(nullptr), snipgate_request_free);
    snipgate_request_add(request.get(), SNIPGATE_VALUE, "n", "7", 1, nullptr);
    snipgate_request_add_function(request.get(), "échos", echo, nullptr, nullptr);
    snipgate_request_add_function(request.get(), name, echo, nullptr, nullptr);
    const auto result = owning(snipgate_run(runner.get(), validator_, kTable.data(), kTable.size(),
                                            request.get(), nullptr),
                               snipgate_result_free);
    EXPECT_THAT(part(result.get(), SNIPGATE_JSON),
                testing::AllOf(HasSubstr("bad-input"), HasSubstr(words)));
  }
}

}  // namespace
