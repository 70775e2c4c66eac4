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

}  // namespace
