// The checking half of the shared library, which is all that a build without the executor has.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string_view>

#include "snipgate/render.h"
#include "snipgate/snipgate.h"
#include "snipgate/tool.h"

namespace snipgate {
namespace {

using testing::HasSubstr;

constexpr std::string_view kRefused = "import os\ndf = 1\n";

TEST(Checker, ValidatesAndRenders) {
  const auto validator = std::get<Validator>(Validator::from_profile("data"));
  EXPECT_TRUE(validator.check("import pandas as pd\ndf = pd.DataFrame()\n").allowed());
  const CheckedFile file{"a.py", validator.check(kRefused)};
  for (const Format format : {Format::kText, Format::kJson, Format::kAgent}) {
    EXPECT_THAT(render_check(validator, {file}, {}, {format}), HasSubstr("forbidden-import"));
  }
  EXPECT_THAT(tool_description(validator), HasSubstr("pandas"));
}

TEST(Checker, HasTheCheckingHalfOfTheCApi) {
  snipgate_validator* validator = snipgate_validator_from_profile("data", nullptr);
  snipgate_result* result =
      snipgate_check(validator, kRefused.data(), kRefused.size(), nullptr, 0, nullptr);
  EXPECT_STREQ(snipgate_result_get(result, SNIPGATE_STATUS, 0, nullptr), "deny");
  EXPECT_THAT(snipgate_result_get(result, SNIPGATE_JSON, 0, nullptr),
              HasSubstr("forbidden-import"));
  snipgate_result_free(result);
  snipgate_validator_free(validator);
}

}  // namespace
}  // namespace snipgate
