#include <gmock/gmock.h>

#include <string>
#include <string_view>

#include "analyzer/source/identifier.h"
#include "analyzer/source/lines.h"
#include "tests/analyzer/syntax/read.h"

namespace snipgate {
namespace {

using ::testing::HasSubstr;
using namespace std::string_view_literals;

std::string widen(std::string_view ascii, std::size_t width, bool big_endian) {
  std::string bytes(ascii.size() * width, '\0');
  for (std::size_t i = 0; i < ascii.size(); ++i) {
    bytes[i * width + (big_endian ? width - 1 : 0)] = ascii[i];
  }
  return bytes;
}

TEST(Source, DropsTheBomAndUnifiesLineEnds) {
  const auto source = Source::read("\ufeffa\r\nb\rc\r\r\nd\n\r", {});
  ASSERT_TRUE(source);
  EXPECT_EQ(source->text(), "a\nb\nc\n\nd\n\n");
  EXPECT_EQ(refusing_rule("\ufeff\ufeffa"), rule_id::kSyntax);
}

TEST(Source, ACarriageReturnEndsAComment) {
  EXPECT_EQ(outcome("# note\rimport os"), "Body:Import(Item:Alias'os')");
}

TEST(Source, MeasuresTheTextAfterThat) {
  EXPECT_FALSE(refusing_rule("\ufeff\r\n\r\n\r\n\r\n", {.max_bytes = 4}));
  EXPECT_EQ(refusing_rule("\n\n\n\n\n", {.max_bytes = 4}), rule_id::kSize);
  EXPECT_FALSE(refusing_rule("σσσ", {.max_characters = 3}));
  EXPECT_THAT(outcome("σσσσ", {.max_characters = 3}), HasSubstr("3 characters"));
  EXPECT_FALSE(refusing_rule("a\nb\n", {.max_lines = 2}));
  EXPECT_THAT(outcome("a\nb\nc", {.max_lines = 2}), HasSubstr("2 lines"));
  EXPECT_THAT(outcome(std::string(1 << 22, '\xff')), HasSubstr("16384 bytes"));
}

TEST(Source, RefusesUtf16AndUtf32AndSaysWhatToDo) {
  // Long enough to pass the limit on characters, were the bytes counted as such.
  const std::string program = repeat("x = 1\n", 600);
  for (const std::size_t width : {2, 4}) {
    for (const std::string& bytes : {widen(program, width, false), widen(program, width, true),
                                     "\xFF\xFE" + widen(program, width, false)}) {
      const Finding finding = read_program(bytes).error();
      EXPECT_EQ(finding.rule, rule_id::kEncoding);
      EXPECT_THAT(finding.hint, HasSubstr("Save the file as UTF-8"));
    }
  }
}

TEST(Source, RefusesWhatIsNotUtf8) {
  const Finding latin = read_program("\nx = 'caf\xE9'").error();
  EXPECT_EQ((Position{latin.line, latin.column}), (Position{2, 9}));
  EXPECT_EQ(latin.hint, "Save the file as UTF-8.");
  // Overlong, a surrogate, past U+10FFFF, and cut short.
  for (const std::string bad : {"\xC0\xAF", "\xED\xA0\x80", "\xF4\x90\x80\x80", "\xE2\x82"}) {
    EXPECT_EQ(outcome("# σ " + bad), "This byte is not valid UTF-8.");
  }
}

TEST(Source, RefusesNulAndBidirectionalControlsEverywhere) {
  EXPECT_THAT(outcome("x = 1  # \0\n"sv), HasSubstr("NUL"));
  for (const char last : {'\x8E', '\xAA', '\xAE'}) {
    const std::string control = std::string("\xE2\x80") + last;
    EXPECT_THAT(outcome("x = '" + control + "'"), HasSubstr("bidirectional"));
    EXPECT_THAT(outcome("# " + control), HasSubstr("bidirectional"));
  }
}

TEST(Source, FindsCodingLinesAsCPythonDoes) {
  for (const char* text : {"# coding: utf-7", "#!/bin/python\n# vim: fileencoding=latin-1",
                           "\n \f# coding:\tunicode_escape", "# coding: ? coding=utf-16",
                           "#\r# coding: ascii", "\ufeff# decoding: utf-80"}) {
    EXPECT_THAT(outcome(text), HasSubstr("coding line")) << text;
  }
  for (const char* text :
       {"# -*- coding: UTF_8 -*-", "# coding=utf8", "# coding: utf-8-unix",
        "x = 1  # coding: utf-7", "x = 1\n# coding: utf-7", "\n\n# coding: utf-7",
        "# coding: utf-8\n# coding: utf-7", "# coding : utf-7"}) {
    EXPECT_FALSE(refusing_rule(text)) << text;
  }
}

TEST(Source, NamesMarkdownFences) {
  for (const char* text :
       {"```python\nx = 1\n```", "~~~python\nx = 1\n~~~\n", "x = 1\n  ```\n",
        "Here's the code:\n\n```py\nx = 1\n```", "Sure (as asked:\n~~~\nx\n~~~"}) {
    EXPECT_EQ(refusing_rule(text), rule_id::kFence) << text;
  }
  EXPECT_EQ(read_program("It's this:\n```\nx\n```").error().line, 2U);
  for (const char* text : {"'''\n```python\n```\n'''", "f'''{'''\n~~~\n'''}\n```'''", "# ```",
                           "x = 'a\\\n```'", "x = 1\n~~~x"}) {
    EXPECT_FALSE(refusing_rule(text)) << text;
  }
  EXPECT_EQ(refusing_rule("x = 012\n'''\n```\n'''"), rule_id::kSyntax);
}

TEST(Positions, CountCodePointsOnLongLines) {
  const auto source = Source::read("é\n" + repeat("aσ€😀", 100), {});
  ASSERT_TRUE(source);
  for (std::uint32_t i = 0; i <= 100; ++i) {
    EXPECT_EQ(source->lines().position(3 + 10 * i), (Position{2, 1 + 4 * i}));
  }
  EXPECT_EQ(source->lines().position(2), (Position{1, 2}));
  EXPECT_EQ(source->lines().position(UINT32_MAX), (Position{2, 401}));
}

TEST(Identifiers, AreNormalised) {
  EXPECT_EQ(normalise_identifier("ｅｖａｌ"), "eval");
  EXPECT_EQ(normalise_identifier("_＿class_＿"), "__class__");
  EXPECT_EQ(normalise_identifier("ﬁ\u00b5"), "fi\u03bc");
  EXPECT_EQ(normalise_identifier("s\u0307\u0323"), "\u1e69");
  EXPECT_EQ(normalise_identifier("\u1100\u1161\u11a8"), "\uac01");
  EXPECT_EQ(normalise_identifier("\uac00\u11a7"), "\uac00\u11a7");
}

TEST(Identifiers, FollowXid) {
  for (const char* name : {"σ", "x\u00b7", "\u2118", "x\u0e33", "名前"}) {
    EXPECT_FALSE(refusing_rule(name)) << name;
  }
  // The last is unassigned.
  for (const char* name : {"x²", "\u0e33", "x\u037a", "＿x", "x\u200b", "x€", "x\U000e0fff"}) {
    EXPECT_EQ(refusing_rule(name), rule_id::kSyntax) << name;
  }
}

}  // namespace
}  // namespace snipgate
