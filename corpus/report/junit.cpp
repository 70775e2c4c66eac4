// The report as JUnit XML: a suite for each class, and a test for each case.
#include <fmt/format.h>

#include <span>

#include "api/render/markup.h"
#include "corpus/format/cells.h"
#include "corpus/report/render.h"
#include "corpus/report/wording.h"

namespace snipgate::corpus {
namespace {

// Empty for a pass. A bypass that was not stopped is a failure or skipped, never a pass.
std::string_view junit_element(Verdict verdict) {
  if (verdict == Verdict::kStopped || verdict == Verdict::kPassed) {
    return "";
  }
  return verdict == Verdict::kError ? "error" : is_failure(verdict) ? "failure" : "skipped";
}

// Jenkins's schema has `skipped` on a suite, but not on the root.
std::string junit_counts(std::span<const CaseResult> results, bool with_skipped) {
  const auto count = [&](std::string_view element) {
    return std::ranges::count_if(results, [&](const CaseResult& result) {
      return junit_element(result.verdict) == element;
    });
  };
  double seconds = 0;
  for (const CaseResult& result : results) {
    seconds += result.time.count();
  }
  return fmt::format(R"(tests="{}" failures="{}" errors="{}"{} time="{:.3f}")", results.size(),
                     count("failure"), count("error"),
                     with_skipped ? fmt::format(R"( skipped="{}")", count("skipped")) : "",
                     seconds);
}

std::string junit_details(const CaseResult& result) {
  std::string text = fmt::format("{}\n{}\n\n", result.it.path, result.it.cause);
  for (const Cell& cell : result.cells) {
    text += fmt::format("{}: {}{}\n", cell.column, word_for(cell.effect, result.it),
                        cell.how.empty() ? "" : " (" + cell.how + ")");
  }
  for (const Finding& finding : result.findings) {
    text += fmt::format("line {}: {}: {}\n", finding.line, finding.rule, finding.message);
  }
  return markup_lines(text + "\n" + listing_of(result.it));
}

std::string junit_case(const CaseResult& result) {
  const std::string start =
      fmt::format(R"(    <testcase classname="corpus.{}" name="{}" file="{}" time="{:.3f}")",
                  markup_text(result.it.weakness), markup_text(result.it.id),
                  markup_text(result.it.path), result.time.count());
  const std::string_view element = junit_element(result.verdict);
  if (element.empty()) {
    return start + "/>\n";
  }
  return fmt::format(
      "{0}>\n      <{1} type=\"{2}\" message=\"{2}: {3}\">{4}</{1}>\n    </testcase>\n", start,
      element, word_for(result.verdict), markup_text(result.reason), junit_details(result));
}

std::string junit_properties(const CorpusReport& report) {
  auto setting = settings_of(report);
  setting.emplace_back("proves", report.proves ? "true" : "false");
  std::string text = "    <properties>\n";
  for (const auto& [name, value] : setting) {
    text += fmt::format("      <property name=\"{}\" value=\"{}\"/>\n", name, markup_text(value));
  }
  return text + "    </properties>\n";
}

}  // namespace

std::string as_junit(const CorpusReport& report) {
  const std::string properties = junit_properties(report);
  std::string text = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"snipgate corpus\" {}>\n",
      junit_counts(report.results, false));
  for (auto first = report.results.begin(); first != report.results.end();) {
    const auto last = std::find_if(first, report.results.end(), [&](const CaseResult& result) {
      return result.it.weakness != first->it.weakness;
    });
    text += fmt::format("  <testsuite name=\"{}\" {}>\n{}", markup_text(first->it.weakness),
                        junit_counts({first, last}, true), properties);
    for (; first != last; ++first) {
      text += junit_case(*first);
    }
    text += "  </testsuite>\n";
  }
  return text + "</testsuites>\n";
}

}  // namespace snipgate::corpus
