// The report as one page. Whatever a case or a validator wrote goes through markup.h.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <span>

#include "api/render/markup.h"
#include "base/base64.h"
#include "base/contains.h"
#include "base/sha256.h"
#include "corpus/report/figures.h"
#include "corpus/report/html_cases.h"
#include "corpus/report/matrix_svg.h"
#include "corpus/report/policy_items.h"
#include "corpus/report/render.h"
#include "corpus/report/wording.h"

namespace snipgate::corpus {

std::span<const std::pair<std::string_view, std::string_view>> style_sheets();

namespace {

// Explains the columns, for a reader who does not know the manual.
std::string legend_html(const std::vector<std::string>& columns) {
  static constexpr auto kMeanings = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"check", "the static check alone"},
      {"guard", "the hooks inside the interpreter alone"},
      {"kernel", "the sandbox and its limits alone"},
      {"host", "the deadline, the handling of output and the broker alone"},
      {"kernel+host", "the security boundary"},
      {"together", "all the chosen layers"},
      {"against", "the other validator"},
  });
  std::string facts;
  for (const auto& [column, meaning] : kMeanings) {
    if (contains(columns, column)) {
      facts += definition_html(column, meaning);
    }
  }
  return "<dl>" + facts + "</dl>";
}

std::string list_html(const std::vector<std::string>& texts) {
  std::string items;
  for (const std::string& text : texts) {
    items += fmt::format("<li>{}</li>", markup_text(text));
  }
  return items.empty() ? "" : "<ul>" + items + "</ul>";
}

std::string figures_html(const CorpusReport& report) {
  std::string tiles;
  for (const Figure& figure : figures_of(report)) {
    tiles += fmt::format(R"(<div class="{}"><span><strong>{}</strong>{}</span> {}{}</div>)",
                         !figure.was_measured   ? "plain"
                         : figure.cases.empty() ? "good"
                                                : "bad",
                         value_of(figure), total_of(figure), figure.label,
                         list_html(names_in(figure, report)));
  }
  return "<div class=\"figures\">" + tiles + "</div>\n";
}

std::string banner_html(const CorpusReport& report, const Matrix& matrix) {
  constexpr std::size_t kMostOpenNames = 10;
  const Outcome outcome = outcome_of(report);
  std::string text =
      fmt::format("<p class=\"outcome {}\"><b>{}</b> {}</p>\n{}", css_class_of(impact_of(outcome)),
                  word_for(outcome), markup_text(summary_of(report, matrix)), figures_html(report));
  for (const Concern& it : concerns_of(report)) {
    text += details_html(it.impact, word_for(it.impact), it.brief,
                         "<p>" + markup_text(it.explanation) + "</p>" + list_html(it.names),
                         it.impact == Impact::kFailure && it.names.size() <= kMostOpenNames);
  }
  return text;
}

std::string setup_html(const CorpusReport& report) {
  std::string facts;
  for (const auto& [name, value] : settings_of(report)) {
    facts += definition_html(name, markup_text(value));
  }
  const std::size_t urgent = needing_attention(report).size();
  return fmt::format(
      "<dl>{}</dl>\n<div class=\"caveats\">{}</div>\n"
      "<nav>{}<a href=\"#classes\">Cases by class</a></nav>\n",
      facts, list_html(caveats_of(report)),
      urgent == 0
          ? ""
          : fmt::format(R"(<a href="#attention">Cases that need attention ({})</a>)", urgent));
}

std::string policy_html(const CorpusReport& report) {
  if (!report.review) {
    return "";
  }
  std::string text =
      fmt::format("<h2>The policy</h2>\n<p>{}</p>\n", markup_text(summary_of(*report.review)));
  for (const PolicyItem& item : policy_items(report)) {
    std::string body = "<dl>" + definition_html("file", markup_text(item.place())) + "</dl>" +
                       listing_html("A snippet that shows it", item.witness);
    for (const std::string& remark : item.remarks) {
      body += "<p>" + markup_text(remark) + "</p>";
    }
    text +=
        details_html(item.impact, item.label, item.title, body, item.impact == Impact::kFailure);
  }
  return text;
}

std::string limits_html(const CorpusReport& report) {
  std::string rows;
  for (const std::vector<std::string>& row : limit_rows(report)) {
    rows += rows.empty() ? fmt::format("<tr><th>{}</th></tr>", fmt::join(row, "</th><th>"))
                         : fmt::format("<tr><td>{}</td></tr>", fmt::join(row, "</td><td>"));
  }
  return fmt::format("<h2>Limits</h2>\n<p class=\"caveats\">{}</p>\n{}", limits_caption_of(report),
                     rows.empty() ? "" : "<table class=\"limits\">" + rows + "</table>\n");
}

}  // namespace

std::string as_html(const CorpusReport& report) {
  const std::string_view style = style_sheets().front().second;
  const Matrix matrix = matrix_of(report);
  const std::string caption = caption_of(report);
  return fmt::format(
      R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'sha256-{}'; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>snipgate corpus report: {}</title>
<style>{}</style>
</head>
<body>
<main>
<h1>snipgate corpus report</h1>
{}<h2>What stops what</h2>
<figure>
<figcaption>{} A bar's length is the share, and ✕ marks a class with a failure.{}</figcaption>
{}</figure>
{}</main>
</body>
</html>
)",
      to_base64(sha256(style)), word_for(outcome_of(report)), style,
      banner_html(report, matrix) + setup_html(report) + policy_html(report) + limits_html(report),
      caption, legend_html(report.columns), matrix_svgs(matrix, report.columns, caption),
      cases_html(report));
}

}  // namespace snipgate::corpus
