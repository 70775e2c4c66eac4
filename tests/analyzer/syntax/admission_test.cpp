#include <gmock/gmock.h>

#include <string>
#include <string_view>

#include "analyzer/source/identifier.h"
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

TEST(Admission, DropsTheBomAndUnifiesLineEnds) {
  const auto source = Source::admit("\ufeffa\r\nb\rc\r\r\nd\n\r", {});
  ASSERT_TRUE(source);
  EXPECT_EQ(source->text(), "a\nb\nc\n\nd\n\n");
  EXPECT_EQ(refusal("\ufeff\ufeffa"), ProblemKind::kSyntax);
}

TEST(Admission, ACarriageReturnEndsAComment) {
  EXPECT_EQ(outcome("# note\rimport os"), "Body:Import(Item:Alias'os')");
}

TEST(Admission, MeasuresTheAdmittedText) {
  EXPECT_FALSE(refusal("\ufeff\r\n\r\n\r\n\r\n", {.max_bytes = 4}));
  EXPECT_EQ(refusal("\n\n\n\n\n", {.max_bytes = 4}), ProblemKind::kSize);
  EXPECT_FALSE(refusal("σσσ", {.max_characters = 3}));
  EXPECT_THAT(outcome("σσσσ", {.max_characters = 3}), HasSubstr("3 characters"));
  EXPECT_FALSE(refusal("a\nb\n", {.max_lines = 2}));
  EXPECT_THAT(outcome("a\nb\nc", {.max_lines = 2}), HasSubstr("2 lines"));
  EXPECT_THAT(outcome(std::string(1 << 22, '\xff')), HasSubstr("16384 bytes"));
}

TEST(Admission, NamesWideEncodings) {
  for (const bool big_endian : {false, true}) {
    const std::string bom = big_endian ? "\xFE\xFF" : "\xFF\xFE";
    const std::string wide_bom =
        big_endian ? std::string(2, '\0') + bom : bom + std::string(2, '\0');
    EXPECT_THAT(outcome(widen("x = 1\n", 2, big_endian)), HasSubstr("UTF-16"));
    EXPECT_THAT(outcome(bom + widen("x", 2, big_endian)), HasSubstr("UTF-16"));
    EXPECT_THAT(outcome(widen("x = 1\n", 4, big_endian)), HasSubstr("UTF-32"));
    EXPECT_THAT(outcome(wide_bom + widen("x", 4, big_endian)), HasSubstr("UTF-32"));
  }
}

TEST(Admission, RefusesWhatIsNotUtf8) {
  EXPECT_THAT(outcome("x = 'caf\xE9'"), HasSubstr("Latin-1"));
  EXPECT_THAT(outcome("# \x93quoted\x94"), HasSubstr("Windows-1252"));
  // Overlong, a surrogate, past U+10FFFF, and cut short.
  for (const std::string bad : {"\xC0\xAF", "\xED\xA0\x80", "\xF4\x90\x80\x80", "\xE2\x82"}) {
    EXPECT_EQ(outcome("# σ " + bad), "This byte is not valid UTF-8.");
  }
}

TEST(Admission, RefusesNulAndBidirectionalControlsEverywhere) {
  EXPECT_THAT(outcome("x = 1  # \0\n"sv), HasSubstr("NUL"));
  for (const char last : {'\x8E', '\xAA', '\xAE'}) {
    const std::string control = std::string("\xE2\x80") + last;
    EXPECT_THAT(outcome("x = '" + control + "'"), HasSubstr("bidirectional"));
    EXPECT_THAT(outcome("# " + control), HasSubstr("bidirectional"));
  }
}

TEST(Admission, FindsCodingLinesAsCPythonDoes) {
  for (const char* text : {"# coding: utf-7", "#!/bin/python\n# vim: fileencoding=latin-1",
                           "\n \f# coding:\tunicode_escape", "# coding: ? coding=utf-16",
                           "#\r# coding: ascii", "\ufeff# decoding: utf-80"}) {
    EXPECT_THAT(outcome(text), HasSubstr("coding line")) << text;
  }
  for (const char* text :
       {"# -*- coding: UTF_8 -*-", "# coding=utf8", "# coding: utf-8-unix",
        "x = 1  # coding: utf-7", "x = 1\n# coding: utf-7", "\n\n# coding: utf-7",
        "# coding: utf-8\n# coding: utf-7", "# coding : utf-7"}) {
    EXPECT_FALSE(refusal(text)) << text;
  }
}

TEST(Admission, NamesMarkdownFences) {
  for (const char* text :
       {"```python\nx = 1\n```", "~~~python\nx = 1\n~~~\n", "x = 1\n  ```\n",
        "Here's the code:\n\n```py\nx = 1\n```", "Sure (as asked:\n~~~\nx\n~~~"}) {
    EXPECT_EQ(refusal(text), ProblemKind::kFence) << text;
  }
  EXPECT_EQ(read_program("It's this:\n```\nx\n```").error().begin, (Position{2, 1}));
  for (const char* text : {"'''\n```python\n```\n'''", "f'''{'''\n~~~\n'''}\n```'''", "# ```",
                           "x = 'a\\\n```'", "x = 1\n~~~x"}) {
    EXPECT_FALSE(refusal(text)) << text;
  }
  EXPECT_EQ(refusal("x = 012\n'''\n```\n'''"), ProblemKind::kSyntax);
}

TEST(Positions, CountCodePointsOnLongLines) {
  const auto source = Source::admit("é\n" + repeat("aσ€😀", 100), {});
  ASSERT_TRUE(source);
  for (std::uint32_t i = 0; i <= 100; ++i) {
    EXPECT_EQ(source->position(3 + 10 * i), (Position{2, 1 + 4 * i}));
  }
  EXPECT_EQ(source->position(2), (Position{1, 2}));
  EXPECT_EQ(source->position(UINT32_MAX), (Position{2, 401}));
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
    EXPECT_FALSE(refusal(name)) << name;
  }
  // The last is unassigned.
  for (const char* name : {"x²", "\u0e33", "x\u037a", "＿x", "x\u200b", "x€", "x\U000e0fff"}) {
    EXPECT_EQ(refusal(name), ProblemKind::kSyntax) << name;
  }
}

}  // namespace
}  // namespace snipgate
