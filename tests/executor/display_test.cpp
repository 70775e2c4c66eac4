// Displays without the check: forged frames, and the guard while a value is shown.
#include "base/printed_text.h"
#include "executor/outputs/display_decoder.h"
#include "tests/executor/fixture.h"

namespace snipgate::executor {
namespace {

bool take_display(DisplayCollector& collector, const std::vector<std::string>& fields) {
  return collector.consume({FrameKind::kDisplay, encode_fields(fields)});
}

RunResult displays_of(const DisplayCollector& collector) {
  RunResult result;
  collector.add_to(result);
  return result;
}

TEST(ForgedDisplays, NoneIsTakenWhereNoTextMayComeOut) {
  DisplayCollector collector({.text_characters = 0});
  EXPECT_FALSE(take_display(collector, {"value", "0", "0", "secret", ""}));
  EXPECT_FALSE(take_display(collector, {"failed"}));
  EXPECT_THAT(displays_of(collector).displays, testing::IsEmpty());
}

TEST(ForgedDisplays, MalformedOnesAreRefused) {
  DisplayCollector collector({.text_characters = 100});
  for (const std::vector<std::string>& fields :
       std::vector<std::vector<std::string>>{{},
                                             {"obey"},
                                             {"value", "1", "0", "text"},
                                             {"value", "101", "0", "text", ""},
                                             {"value", "-1", "0", "text", ""},
                                             {"value", "1", "0", std::string(1U << 20U, 'x'), ""},
                                             {"returned", "df"}}) {
    EXPECT_FALSE(take_display(collector, fields));
  }
  EXPECT_THAT(displays_of(collector).displays, testing::IsEmpty());
}

TEST(ForgedDisplays, AChartIsPlainJsonOrOnlyItsText) {
  for (const auto& [json, kept] :
       {std::pair{"{}", true}, {"<script>", false}, {"\"\xff\"", false}}) {
    DisplayCollector collector({.text_characters = 100});
    ASSERT_TRUE(take_display(collector, {"chart", "0", "0", "text", json}));
    EXPECT_EQ(displays_of(collector).displays.at(0).content, kept ? json : "");
  }
}

TEST(ForgedDisplays, AFloodStaysWithinTheCap) {
  DisplayCollector collector({.text_characters = 1000});
  for (int at = 0; at < 500; ++at) {
    ASSERT_TRUE(take_display(collector,
                             {"value", std::to_string(at % 101), "0", std::string(2000, 'x'), ""}));
  }
  const RunResult result = displays_of(collector);
  std::uint64_t characters = 0;
  for (const Display& display : result.displays) {
    characters += characters_in(display.text);
    EXPECT_TRUE(display.truncated);
  }
  EXPECT_LE(characters, 2000U);
  EXPECT_GT(result.displays.back().text.size(), 900U);
  EXPECT_THAT(result.notices, testing::ElementsAre(testing::HasSubstr("left out")));
}

TEST(ForgedDisplays, NoMarkupIsTheChilds) {
  DisplayCollector collector({.text_characters = 1000});
  const std::string row = encode_fields({"<img src=\"x\" onerror='y'>\x1b[2J\xff&"});
  ASSERT_TRUE(
      take_display(collector, {"value", "1", "0", "a", encode_fields({"1", "1", "0", "0", row})}));
  ASSERT_TRUE(take_display(collector, {"value", "2", "0", "b", "<script></script>"}));
  ASSERT_TRUE(
      take_display(collector, {"value", "3", "0", "c", encode_fields({"<b>", "1", "0", "0"})}));
  const std::vector<Display> displays = displays_of(collector).displays;
  ASSERT_EQ(displays.size(), 3U);
  EXPECT_THAT(
      displays[0].content,
      testing::HasSubstr("<td>&lt;img src=&quot;x&quot; onerror=&#39;y&#39;&gt;\uFFFD&amp;</td>"));
  EXPECT_EQ(displays[1].content + displays[1].media_type + displays[2].content, "");
}

class GuardedDisplays : public SandboxTest {
 protected:
  RunResult shown(const std::string& source) const {
    Job job = plain_job(source);
    job.limits.output.text_characters = 1000;
    return run_warm(job);
  }
};

TEST_P(GuardedDisplays, TheGuardHoldsWhileAValueIsShown) {
  const std::string with_repr =
      "import functools\nclass A:\n  __repr__ = staticmethod(functools.partial(";
  EXPECT_TRUE(
      ended(shown(with_repr + "eval, '1', {}))\nA()"), RunStatus::kViolation, "guard-exec"));
  EXPECT_TRUE(ended(shown(with_repr + "open, 4, 'w'))\nA()"), RunStatus::kViolation, "guard-open"));
}

TEST_P(GuardedDisplays, TheStandInsLeadNowhere) {
  const RunResult result = shown(
      "import IPython.display, sys\n"
      "public = lambda it: [name for name in dir(it) if name[0] != '_']\n"
      "display(public(IPython), public(IPython.core.display), public(IPython.display.Image()))\n"
      "'IPython' in sys.modules");
  ASSERT_EQ(result.displays.size(), 4U) << error_of(result).message;
  EXPECT_EQ(result.displays[0].text, "['core', 'display']");
  EXPECT_EQ(result.displays[1].text, "['HTML', 'display']");
  EXPECT_EQ(result.displays[2].text, "['data', 'filename', 'url']");
  EXPECT_EQ(result.displays[3].text, "False");
}

ON_EVERY_RUNTIME(GuardedDisplays);

}  // namespace
}  // namespace snipgate::executor
