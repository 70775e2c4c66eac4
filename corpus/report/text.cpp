// The report on a terminal.
#include "analyzer/source/text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "base/terminal.h"
#include "corpus/report/figures.h"
#include "corpus/report/policy_items.h"
#include "corpus/report/render.h"
#include "corpus/report/text_matrix.h"
#include "corpus/report/wording.h"

namespace snipgate::corpus {
namespace {

std::string_view ink_for(Impact impact) {
  constexpr std::array kInks = {ink::kGreen, ink::kBlue, ink::kYellow, ink::kRed};
  return kInks.at(static_cast<std::size_t>(impact));
}

// Breaks lines at spaces. The first line starts at the column `indent`, or at `start` if that is
// further right.
std::string wrapped(std::string_view text, std::size_t indent, std::size_t width,
                    std::size_t start = 0) {
  std::string lines;
  std::size_t column = std::max(indent, start);
  for (bool is_first = true; !text.empty(); is_first = false) {
    Glyph word;
    for (const Glyph& glyph : glyphs_of(take_field(text, " "))) {
      word.text += glyph.text;
      word.width += glyph.width;
    }
    if (!is_first) {
      const bool fits = column + 1 + word.width <= width;
      lines += fits ? " " : "\n" + std::string(indent, ' ');
      column = fits ? column + 1 : indent;
    }
    lines += word.text;
    column += word.width;
  }
  return lines + "\n";
}

std::string case_as_text(const CaseResult& result, std::size_t width, const Painter& paint) {
  constexpr std::size_t kMostWords = 400;
  std::string text =
      fmt::format("{}: {}\n  {} {}\n", paint(ink_for(result.impact), word_for(result.verdict)),
                  paint(ink::kBold, printable(result.it.id)), paint(ink::kBlue, "-->"),
                  printable(result.it.path));
  if (!result.reason.empty()) {
    text += "  " + wrapped(fitted(result.reason, kMostWords).text, 2, width);
  }
  std::size_t widest = 0;
  for (const Cell& cell : result.cells) {
    widest = std::max(widest, cell.column.size());
  }
  for (const Cell& cell : result.cells) {
    text += fmt::format("    {:{}}  {}{}\n", cell.column, widest, word_for(cell.effect, result.it),
                        cell.how.empty() ? "" : " (" + fitted(cell.how, kMostWords).text + ")");
  }
  return text + "\n";
}

std::string labelled(std::string_view label, Impact impact, std::string_view text,
                     std::size_t width, const Painter& paint) {
  return paint(ink_for(impact), label) + ": " + wrapped(text, 2, width, label.size() + 2);
}

std::string figures_as_text(const CorpusReport& report, const Painter& paint) {
  std::string text;
  for (const Figure& figure : figures_of(report)) {
    text += fmt::format("Bypasses that {}: {}{}\n", figure.label,
                        paint(figure.cases.empty() ? ink::kBold : ink::kRed, value_of(figure)),
                        total_of(figure));
    for (const std::string& name : names_in(figure, report)) {
      text += "  " + printable(name) + "\n";
    }
  }
  return text + "\n";
}

std::string item_as_text(const PolicyItem& item, std::size_t width, const Painter& paint) {
  std::string text = labelled(item.label, item.impact, item.title, width, paint);
  text += fmt::format("  {} {}\n", paint(ink::kBlue, "-->"), printable(item.place()));
  for (std::string_view rest = item.witness; !rest.empty();) {
    text += paint(ink::kFaint, "    | ") + printable(take_field(rest, "\n")) + "\n";
  }
  for (const std::string& remark : item.remarks) {
    text += "  " + wrapped(remark, 2, width);
  }
  return text + "\n";
}

std::string limits_as_text(const CorpusReport& report, std::size_t width) {
  std::string text = wrapped(limits_caption_of(report), 0, width) + "\n";
  for (const std::vector<std::string>& row : limit_rows(report)) {
    text += fmt::format("{:20}{:>14}\n", row.front(), fmt::join(row.begin() + 1, row.end(), ""));
  }
  return text + (report.limits.empty() ? "" : "\n");
}

// A case that was shown in full is not named again.
std::string concerns_as_text(const CorpusReport& report, std::size_t width, const Painter& paint) {
  std::set<std::string_view> shown;
  for (const CaseResult* result : needing_attention(report)) {
    shown.insert(result->it.id);
  }
  std::string text;
  for (const std::string& caveat : caveats_of(report)) {
    text += labelled("note", Impact::kNote, caveat, width, paint);
  }
  std::vector<Concern> concerns = concerns_of(report);
  // The gravest come last, where a terminal leaves them in view.
  std::ranges::stable_sort(concerns, {}, &Concern::impact);
  for (const Concern& it : concerns) {
    text +=
        labelled(word_for(it.impact), it.impact, it.brief + ". " + it.explanation, width, paint);
    for (const std::string& name : it.names) {
      text += shown.contains(name) ? "" : "    " + printable(name) + "\n";
    }
  }
  return text;
}

}  // namespace

std::string as_text(const CorpusReport& report, const RenderOptions& options) {
  constexpr std::size_t kNameWidth = 13;
  const Painter paint{options.colour};
  const Matrix matrix = matrix_of(report);
  std::string text = figures_as_text(report, paint);
  for (const auto& [name, value] : settings_of(report)) {
    text += paint(ink::kFaint, fmt::format("{:{}}", name, kNameWidth)) +
            wrapped(value, kNameWidth, options.width);
  }
  text += report.review ? "\n" + wrapped(summary_of(*report.review), 0, options.width) : "";
  text += "\n";
  for (const PolicyItem& item : policy_items(report)) {
    text += item_as_text(item, options.width, paint);
  }
  text += fmt::format("{}\n\n{}\n", caption_of(report), matrix_as_text(report, matrix, options));
  text += limits_as_text(report, options.width);
  for (const CaseResult* result : needing_attention(report)) {
    text += case_as_text(*result, options.width, paint);
  }
  const Outcome outcome = outcome_of(report);
  return text + concerns_as_text(report, options.width, paint) +
         fmt::format("{}: {}\n", paint(ink_for(impact_of(outcome)), word_for(outcome)),
                     summary_of(report, matrix));
}

}  // namespace snipgate::corpus
