// Pastes that are long, deep or no text at all.
#include <gtest/gtest.h>

#include <cstddef>
#include <random>
#include <string>
#include <string_view>

#include "prompts/classify/paste.h"

namespace snipgate::pastes {
namespace {

std::string repeated(std::string_view part, std::size_t times) {
  std::string text;
  for (std::size_t done = 0; done < times; ++done) {
    text += part;
  }
  return text;
}

TEST(LongPastes, HaveAllTheirRowsCounted) {
  const std::string row = "1,\"two\nlines " + std::string(200, 'x') + "\"\n";
  const Classification found = classify_paste("n,note\n" + repeated(row, 2000));
  EXPECT_EQ(found.kind, PasteKind::kTable);
  EXPECT_EQ(found.rows, 2001U);
  EXPECT_EQ(found.columns, 2U);
}

TEST(LongPastes, StayCodeWhenTheWindowEndsInTheirData) {
  const std::string rows = repeated(std::string(200, 'x') + ",1\n", 2000);
  EXPECT_EQ(classify_paste("text = '''name,n\n" + rows + "'''\n").language, "python");
  EXPECT_EQ(classify_paste("const text = `name,n\n" + rows + "`;\n").language, "javascript");
}

TEST(DeepPastes, NeedNoStack) {
  const Classification found = classify_paste(repeated("[", 200'000) + repeated("]", 200'000));
  EXPECT_EQ(found.reason, "json-records");
  EXPECT_EQ(classify_paste("f" + repeated("(", 30'000) + repeated(")", 30'000)).kind,
            PasteKind::kCode);
}

TEST(Bytes, ThatAreNoTextAreBinary) {
  EXPECT_EQ(classify_paste(std::string_view("a,b\n1,\0", 7)).reason, "binary");
  EXPECT_EQ(classify_paste("\x01\x02\x03,a\n\x04,b").reason, "binary");
}

TEST(Bytes, OfLatin1MakeATable) {
  EXPECT_EQ(classify_paste("St\xE4"
                           "dte;Gr\xF6\xDF"
                           "e\nK\xF6ln;405,2\n")
                .kind,
            PasteKind::kTable);
}

TEST(Bytes, InAnyOrderGetACoherentClassification) {
  constexpr std::string_view kAlphabet = "xy1 \t\n\r,;|\"'`\\/*#=~^$%<>-+.:()[]{}\xCF\x80\xFF";
  std::mt19937 random(1);
  for (int round = 0; round < 3000; ++round) {
    std::string text(random() % 24, ' ');
    for (char& c : text) {
      c = kAlphabet[random() % kAlphabet.size()];
    }
    const Classification found = classify_paste(text);
    EXPECT_FALSE(found.reason.empty()) << text;
    EXPECT_EQ(found.kind == PasteKind::kCode, !found.language.empty()) << text;
    EXPECT_EQ(found.kind == PasteKind::kTable, found.rows > 0 && found.columns > 0) << text;
  }
}

}  // namespace
}  // namespace snipgate::pastes
