#include "corpus/report/html_cases.h"

#include <fmt/format.h>

#include <array>

#include "api/render/markup.h"
#include "api/render/wording.h"
#include "corpus/format/cells.h"
#include "corpus/report/wording.h"

namespace snipgate::corpus {
namespace {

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
  return details_html(result.impact, word_for(result.verdict), name, body, is_open);
}

}  // namespace

std::string_view css_class_of(Impact impact) {
  constexpr std::array kClasses = {"good", "plain", "doubt", "bad"};
  return kClasses.at(static_cast<std::size_t>(impact));
}

std::string definition_html(std::string_view name, std::string_view markup) {
  return markup.empty() ? "" : fmt::format("<div><dt>{}</dt><dd>{}</dd></div>", name, markup);
}

// A case against the validator's own limits can be far too long to read.
std::string listing_html(std::string_view title, std::string_view code,
                         const std::vector<Finding>& findings) {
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

std::string details_html(Impact impact, std::string_view label, std::string_view title,
                         std::string_view body, bool is_open) {
  return fmt::format(
      "<details class=\"{}\"{}><summary><b>{}</b> <span>{}</span></summary>\n<div>{}</div>"
      "</details>\n",
      css_class_of(impact), is_open ? " open" : "", markup_text(label), markup_text(title), body);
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
    text +=
        fmt::format("<div id=\"case-{}\">{}</div>\n", at,
                    case_html(*first[at], first[at]->it.id, at < kMostOpen && first[at]->fails()));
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
                          css_class_of(result.impact), above - first.begin(),
                          word_for(result.verdict), markup_text(name_in_class(result.it)));
  }
  return text;
}

}  // namespace snipgate::corpus
