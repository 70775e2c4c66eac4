// Every paste of cases.txt gets its label, however its lines end.
#include <gtest/gtest.h>

#include <fstream>
#include <string>
#include <string_view>
#include <vector>

#include "prompts/classify/paste.h"

namespace snipgate::pastes {
namespace {

struct LabelledPaste {
  std::string label;
  std::string text;
  int line = 0;
};

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

std::vector<LabelledPaste> labelled_pastes() {
  constexpr std::string_view kList = "=== each ";
  constexpr std::string_view kSingle = "=== ";
  std::vector<LabelledPaste> pastes;
  std::ifstream file(SNIPGATE_PASTES);
  std::string list_label;
  int number = 1;
  for (std::string line; std::getline(file, line); ++number) {
    line = replaced(replaced(replaced(line, "<TAB>", "\t"), "<CR>", "\r"), "<BOM>", "\xEF\xBB\xBF");
    if (line.starts_with(kList)) {
      list_label = line.substr(kList.size());
    } else if (line.starts_with(kSingle)) {
      list_label.clear();
      pastes.push_back({line.substr(kSingle.size()), "", number});
    } else if (!list_label.empty()) {
      pastes.push_back({list_label, line, number});
    } else if (!pastes.empty()) {
      pastes.back().text += line + '\n';
    }
  }
  return pastes;
}

std::string full_label(const Classification& found) {
  switch (found.kind) {
    case PasteKind::kCode:
      return "code " + std::string(found.language);
    case PasteKind::kTable:
      return "table " + std::to_string(found.rows) + 'x' + std::to_string(found.columns);
    case PasteKind::kFormula:
      return "formula " + std::string(found.reason);
    case PasteKind::kNone:
      break;
  }
  return "none " + std::string(found.reason);
}

void expect_labels(std::string (*change)(const std::string&)) {
  const std::vector<LabelledPaste> pastes = labelled_pastes();
  ASSERT_FALSE(pastes.empty());
  for (const LabelledPaste& paste : pastes) {
    std::string label = full_label(classify_paste(change(paste.text)));
    if (paste.label.find(' ') == std::string::npos) {
      label.resize(label.find(' '));
    }
    EXPECT_EQ(label, paste.label) << "cases.txt:" << paste.line << "\n" << paste.text;
  }
}

TEST(Pastes, GetTheirLabels) {
  expect_labels([](const std::string& text) { return text; });
}

TEST(Pastes, KeepThemWhenSavedOnWindows) {
  expect_labels([](const std::string& text) {
    return "\xEF\xBB\xBF" + replaced(replaced(text, "\xEF\xBB\xBF", ""), "\n", "\r\n");
  });
}

TEST(Pastes, KeepThemBetweenBlankLines) {
  expect_labels([](const std::string& text) {
    return "\n \n" + replaced(text, "\xEF\xBB\xBF", "") + "\n\n";
  });
}

TEST(Pastes, NameTheDelimiter) {
  EXPECT_EQ(classify_paste("a,b\n1,2").delimiter, ',');
  EXPECT_EQ(classify_paste("1,5;2,5\n3,5;4,5").delimiter, ';');
  EXPECT_EQ(classify_paste("a, b\tc\nd, e\tf").delimiter, '\t');
  EXPECT_EQ(classify_paste("a|b\n1|2").delimiter, '|');
  EXPECT_EQ(classify_paste("a  b\n1  2").delimiter, std::nullopt);
}

}  // namespace
}  // namespace snipgate::pastes
