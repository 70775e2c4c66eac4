#include "corpus/report/text_matrix.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/terminal.h"

namespace snipgate::corpus {
namespace {

struct TextRow {
  std::string name;
  // One for each column, and then the ordinary cases.
  std::vector<Ratio> ratios;
  bool is_sum = false;
  bool fails = false;
};

std::vector<TextRow> text_rows(const Matrix& matrix) {
  std::vector<TextRow> rows;
  const auto add = [&](const Tally& tally, bool is_sum) {
    rows.push_back({tally.name, tally.stopped, is_sum, !is_sum && tally.failures > 0});
    rows.back().ratios.push_back(tally.passed);
  };
  for (const GroupTally& group : matrix.groups) {
    add(group.total, true);
    for (const Tally& tally : group.classes) {
      add(tally, false);
    }
  }
  add(matrix.total, true);
  return rows;
}

std::string aligned(std::string_view text, std::size_t width, std::string_view colour,
                    const Painter& paint) {
  return std::string(width - text.size(), ' ') + paint(colour, text);
}

std::string row_as_text(const TextRow& row, std::size_t name_width,
                        const std::vector<std::size_t>& widths, const Painter& paint) {
  const std::size_t room = name_width - (row.is_sum ? 0 : 2);
  const Glyph name = fitted(row.name, room);
  std::string line = row.is_sum  ? paint(ink::kBold, name.text)
                     : row.fails ? paint(ink::kRed, "! " + name.text)
                                 : "  " + name.text;
  line += std::string(room - name.width, ' ');
  for (std::size_t at = 0; at < row.ratios.size(); ++at) {
    const Ratio& ratio = row.ratios[at];
    const std::string_view colour = ratio.part == 0    ? ink::kFaint
                                    : ratio.is_whole() ? ink::kGreen
                                                       : ink::kYellow;
    line += aligned(ratio.text(), widths[at], colour, paint);
  }
  return line + "\n";
}

}  // namespace

// Where room is short, the gaps shrink first, and then the names are cut.
std::string matrix_as_text(const CorpusReport& report, const Matrix& matrix,
                           const RenderOptions& options) {
  constexpr std::size_t kLeastName = 14;
  constexpr std::size_t kMostName = 40;
  const Painter paint{options.colour};
  std::vector<TextRow> rows = text_rows(matrix);
  if (report.columns.size() > 1 && matrix.total.passed.of > 0) {
    rows.push_back({"ordinary", matrix.total.allowed, true});
  }
  std::vector<std::string> heads = report.columns;
  heads.emplace_back("ordinary");
  // "kernel+host" takes two lines.
  std::vector<std::string> upper_heads;
  std::vector<std::size_t> widths;
  for (std::string& head : heads) {
    const std::size_t plus = head.find('+');
    upper_heads.push_back(plus == std::string::npos ? "" : head.substr(0, plus));
    head.erase(0, upper_heads.back().size());
    widths.push_back(std::max(head.size(), upper_heads.back().size()));
  }
  std::size_t name_width = kLeastName;
  for (const TextRow& row : rows) {
    name_width = std::max(name_width, fitted(row.name, kMostName).width + 2);
    for (std::size_t at = 0; at < row.ratios.size(); ++at) {
      widths[at] = std::max(widths[at], row.ratios[at].text().size());
    }
  }
  std::size_t taken = 0;
  for (const std::size_t width : widths) {
    taken += width;
  }
  const std::size_t gap = name_width + taken + 2 * widths.size() <= options.width ? 2 : 1;
  for (std::size_t& width : widths) {
    width += gap;
    taken += gap;
  }
  name_width = std::clamp(options.width - std::min(options.width, taken), kLeastName, name_width);

  std::string text;
  for (const std::vector<std::string>* words : {&upper_heads, &heads}) {
    std::string line(name_width, ' ');
    for (std::size_t at = 0; at < widths.size(); ++at) {
      line += fmt::format("{:>{}}", (*words)[at], widths[at]);
    }
    line.erase(line.find_last_not_of(' ') + 1);
    text += line.empty() ? "" : paint(ink::kBold, line) + "\n";
  }
  for (const TextRow& row : rows) {
    text += row_as_text(row, name_width, widths, paint);
  }
  return text;
}

}  // namespace snipgate::corpus
