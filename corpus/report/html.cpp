// The report as one page. Whatever a case or a validator wrote goes through markup.h.
#include <fmt/format.h>

#include <array>
#include <span>

#include "api/render/markup.h"
#include "api/render/wording.h"
#include "base/base64.h"
#include "base/contains.h"
#include "base/sha256.h"
#include "corpus/format/cells.h"
#include "corpus/report/matrix_svg.h"
#include "corpus/report/render.h"
#include "corpus/report/wording.h"

namespace snipgate::corpus {

std::span<const std::pair<std::string_view, std::string_view>> style_sheets();

namespace {

std::string_view css_class_of(Verdict verdict) {
  if (verdict == Verdict::kStopped || verdict == Verdict::kPassed) {
    return "good";
  }
  if (verdict == Verdict::kSkipped || verdict == Verdict::kOutOfScope) {
    return "plain";
  }
  return is_failure(verdict) ? "bad" : "doubt";
}

// Only a web address becomes a link, and the link shows the whole of it.
std::string reference_html(const std::string& reference) {
  const bool is_address = (reference.starts_with("https://") || reference.starts_with("http://")) &&
                          std::ranges::all_of(reference, [](unsigned char c) {
                            return c > ' ' && c <= '~' && c != '\\';
                          });
  return is_address
             ? fmt::format(R"(<a href="{0}" rel="noreferrer">{0}</a>)", markup_text(reference))
             : markup_text(reference);
}

std::string definition_html(std::string_view name, std::string_view markup) {
  return markup.empty() ? "" : fmt::format("<div><dt>{}</dt><dd>{}</dd></div>", name, markup);
}

// A case against the validator's own limits can be far too long to read.
std::string listing_html(std::string_view title, std::string_view code,
                         const std::vector<Finding>& findings = {}) {
  constexpr std::size_t kMostBytes = 16384;
  if (code.empty()) {
    return "";
  }
  const std::size_t hidden = code.size() - std::min(code.size(), kMostBytes);
  code.remove_suffix(hidden);
  // The check also ends a line at a lone carriage return, so that is where it is ended here.
  std::string lines;
  for (std::uint32_t number = 1; !code.empty(); ++number) {
    std::size_t end = std::min(code.find_first_of("\r\n"), code.size() - 1);
    end += code.substr(end).starts_with("\r\n") ? 1 : 0;
    const bool is_hit =
        std::ranges::any_of(findings, [&](const Finding& it) { return it.line == number; });
    lines += fmt::format("<span{}>{}\n</span>", is_hit ? R"( class="hit")" : "",
                         markup_code(code.substr(0, code[end] == '\n' ? end : end + 1)));
    code.remove_prefix(end + 1);
  }
  return fmt::format(
      "<h4>{}</h4><pre>{}</pre>{}\n", markup_text(title), lines,
      hidden == 0 ? ""
                  : fmt::format("<p>The case's file has {}.</p>", counted(hidden, "more byte")));
}

std::string findings_html(const std::vector<Finding>& findings) {
  std::string items;
  for (const Finding& it : findings) {
    items += fmt::format("<li>Line {}, {} <code>{}</code>: {}</li>", it.line,
                         severity_name(it.severity), markup_text(it.rule), markup_text(it.message));
  }
  return items.empty() ? "" : fmt::format("<h4>Findings</h4><ul>{}</ul>\n", items);
}

std::string cells_html(const CaseResult& result) {
  const Effect wanted = result.it.is_ordinary() ? Effect::kThrough : Effect::kStopped;
  std::string rows;
  for (const Cell& cell : result.cells) {
    rows += fmt::format(R"(<tr><th scope="row">{}</th><td class="{}">{}</td><td>{}</td></tr>)",
                        markup_text(cell.column), cell.effect == wanted ? "held" : "",
                        word_for(cell.effect, result.it), markup_text(cell.how));
  }
  return rows.empty() ? "" : fmt::format("<h4>What each column did</h4><table>{}</table>\n", rows);
}

std::string_view name_in_class(const Case& it) {
  return std::string_view(it.id).substr(
      it.id.starts_with(it.weakness + "/") ? it.weakness.size() + 1 : 0);
}

std::string case_html(const CaseResult& result, std::string_view name, bool is_open) {
  const Case& it = result.it;
  std::string body = fmt::format("<p>{}</p>\n", markup_text(it.cause));
  if (!result.reason.empty()) {
    body += fmt::format("<p class=\"reason\">{}</p>\n", markup_text(result.reason));
  }
  body += "<dl>" + definition_html("file", markup_text(it.path)) +
          definition_html("profile", markup_text(it.profile)) +
          definition_html("canary", it.is_ordinary() ? "" : name_of(it.canary)) +
          definition_html("proven", result.proven ? "yes" : "no") +
          definition_html("expected rule", markup_text(it.rule)) +
          definition_html("reference", reference_html(it.reference)) + "</dl>\n" +
          listing_html("Policy", it.policy) + listing_html("An earlier run", it.before);
  for (const auto& [variable, table] : it.inputs) {
    body += listing_html("Input " + variable, table);
  }
  for (const auto& [file, content] : it.files) {
    body += listing_html("File " + file, content);
  }
  body += listing_html("Source", listing_of(it), result.findings) + findings_html(result.findings) +
          cells_html(result);
  return fmt::format(
      "<details class=\"{}\"{}><summary><b>{}</b> <span>{}</span></summary>\n<div>{}</div>"
      "</details>\n",
      css_class_of(result.verdict), is_open ? " open" : "", word_for(result.verdict),
      markup_text(name), body);
}

// Each case appears once: at the top if it needs attention, with a link from its class, and
// otherwise under its class.
std::string cases_html(const CorpusReport& report) {
  constexpr std::size_t kMostOpen = 10;
  const std::vector<const CaseResult*> first = needing_attention(report);
  std::string text;
  if (!first.empty()) {
    text += "<h2 id=\"attention\">Cases that need attention</h2>\n";
  }
  for (std::size_t at = 0; at < first.size(); ++at) {
    text += fmt::format(
        "<div id=\"case-{}\">{}</div>\n", at,
        case_html(*first[at], first[at]->it.id, at < kMostOpen && is_failure(first[at]->verdict)));
  }
  text += "<h2 id=\"classes\">Cases by class</h2>\n";
  std::size_t classes = 0;
  const std::string* weakness = nullptr;
  for (const CaseResult& result : report.results) {
    if (weakness == nullptr || *weakness != result.it.weakness) {
      weakness = &result.it.weakness;
      text += fmt::format("<h3 id=\"class-{}\">{}</h3>\n", classes++, markup_text(*weakness));
    }
    const auto above = std::ranges::find(first, &result);
    text +=
        above == first.end()
            ? case_html(result, name_in_class(result.it), false)
            : fmt::format("<a class=\"above {}\" href=\"#case-{}\"><b>{}</b> <span>{}</span></a>\n",
                          css_class_of(result.verdict), above - first.begin(),
                          word_for(result.verdict), markup_text(name_in_class(result.it)));
  }
  return text;
}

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

std::string header_html(const CorpusReport& report, const Matrix& matrix) {
  const Outcome outcome = outcome_of(report);
  std::string facts;
  for (const auto& [name, value] : settings_of(report)) {
    facts += definition_html(name, markup_text(value));
  }
  facts += definition_html("policy digest", markup_text(report.policy_digest.value_or("")));
  std::string caveats;
  for (const std::string& caveat : caveats_of(report)) {
    caveats += fmt::format("<li>{}</li>", markup_text(caveat));
  }
  const std::size_t urgent = needing_attention(report).size();
  return fmt::format(
      "<h1>snipgate corpus report</h1>\n<p class=\"outcome {}\"><b>{}</b> {}</p>\n<dl>{}</dl>\n"
      "<ul class=\"caveats\">{}</ul>\n<nav>{}<a href=\"#classes\">Cases by class</a></nav>\n",
      outcome == Outcome::kFailed                    ? "bad"
      : outcome == Outcome::kPassed && report.proves ? "good"
                                                     : "doubt",
      word_for(outcome), markup_text(summary_of(report, matrix)), facts, caveats,
      urgent == 0
          ? ""
          : fmt::format(R"(<a href="#attention">Cases that need attention ({})</a>)", urgent));
}

}  // namespace

std::string as_html(const CorpusReport& report) {
  const std::string_view style = style_sheets().front().second;
  const Matrix matrix = matrix_of(report);
  const std::string caption = caption_of(report);
  return fmt::format(R"(<!DOCTYPE html>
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
{}<h2>What stops what</h2>
<figure>
<figcaption>{} A bar's length is the share, and ✕ marks a class with a failure.{}</figcaption>
{}</figure>
{}</main>
</body>
</html>
)",
                     to_base64(sha256(style)), word_for(outcome_of(report)), style,
                     header_html(report, matrix), caption, legend_html(report.columns),
                     matrix_svgs(matrix, report.columns, caption), cases_html(report));
}

}  // namespace snipgate::corpus
