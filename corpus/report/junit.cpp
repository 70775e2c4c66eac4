// The report as JUnit XML: a suite for each class with a test for each case, then a suite for the
// policy, and one for the outcome.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <span>

#include "api/render/markup.h"
#include "corpus/format/cells.h"
#include "corpus/report/figures.h"
#include "corpus/report/policy_items.h"
#include "corpus/report/render.h"
#include "corpus/report/wording.h"

namespace snipgate::corpus {
namespace {

struct JunitTest {
  std::string suite;
  std::string name;
  std::string file;
  double seconds = 0;
  // "failure", "error" or "skipped", or empty for a pass.
  std::string_view element;
  std::string type;
  std::string message;
  std::string details;
};

// What was not stopped or not checked is a failure or skipped, never a pass.
std::string_view junit_element(Impact impact) {
  return impact == Impact::kNone ? "" : impact == Impact::kFailure ? "failure" : "skipped";
}

JunitTest test_of(const CaseResult& result) {
  std::string details = fmt::format("{}\n{}\n\n", result.it.path, result.it.cause);
  for (const Cell& cell : result.cells) {
    details += fmt::format("{}: {}{}\n", cell.column, word_for(cell.effect, result.it),
                           cell.how.empty() ? "" : " (" + cell.how + ")");
  }
  for (const Finding& finding : result.findings) {
    details += fmt::format("line {}: {}: {}\n", finding.line, finding.rule, finding.message);
  }
  return {result.it.weakness,
          result.it.id,
          result.it.path,
          result.time.count(),
          result.verdict == Verdict::kError ? "error" : junit_element(result.impact),
          std::string(word_for(result.verdict)),
          result.reason,
          details + "\n" + listing_of(result.it)};
}

JunitTest test_of(const PolicyItem& item) {
  return {.suite = "snipgate-policy",
          .name = item.label + ": " + item.title,
          .file = item.file,
          .element = item.impact == Impact::kNote ? "" : junit_element(item.impact),
          .type = item.label,
          .message = item.title,
          .details = fmt::format("{}{}\n", item.witness, fmt::join(item.remarks, "\n"))};
}

// A run can fail although none of its cases does.
JunitTest test_of(const CorpusReport& report) {
  const Outcome outcome = outcome_of(report);
  std::string details;
  for (const Figure& figure : figures_of(report)) {
    details += fmt::format("{}: {}\n", figure.name, value_of(figure));
    details += fmt::format("{}", fmt::join(names_in(figure, report), "\n"));
    details += figure.cases.empty() ? "" : "\n";
  }
  for (const Concern& it : concerns_of(report)) {
    details += fmt::format("{}: {}. {} {}\n", word_for(it.impact), it.brief, it.explanation,
                           fmt::join(it.names, ", "));
  }
  return {.suite = "snipgate-outcome",
          .name = "outcome",
          .element = junit_element(impact_of(outcome)),
          .type = std::string(word_for(outcome)),
          .message = summary_of(report, matrix_of(report)),
          .details = details};
}

// Jenkins's schema has `skipped` on a suite, but not on the root.
std::string junit_counts(std::span<const JunitTest> tests, bool with_skipped) {
  const auto count = [&](std::string_view element) {
    return std::ranges::count(tests, element, &JunitTest::element);
  };
  double seconds = 0;
  for (const JunitTest& test : tests) {
    seconds += test.seconds;
  }
  return fmt::format(R"(tests="{}" failures="{}" errors="{}"{} time="{:.3f}")", tests.size(),
                     count("failure"), count("error"),
                     with_skipped ? fmt::format(R"( skipped="{}")", count("skipped")) : "",
                     seconds);
}

std::string junit_case(const JunitTest& test) {
  const std::string start = fmt::format(
      R"(    <testcase classname="corpus.{}" name="{}"{} time="{:.3f}")", markup_text(test.suite),
      markup_text(test.name),
      test.file.empty() ? "" : fmt::format(R"( file="{}")", markup_text(test.file)), test.seconds);
  if (test.element.empty()) {
    return start + "/>\n";
  }
  return fmt::format(
      "{0}>\n      <{1} type=\"{2}\" message=\"{2}: {3}\">{4}</{1}>\n    </testcase>\n", start,
      test.element, test.type, markup_text(test.message), markup_lines(test.details));
}

std::string junit_properties(const CorpusReport& report) {
  std::string text = "    <properties>\n";
  const auto add = [&text](std::string_view name, std::string_view value) {
    text += fmt::format("      <property name=\"{}\" value=\"{}\"/>\n", name, markup_text(value));
  };
  for (const Figure& figure : figures_of(report)) {
    add(figure.name, value_of(figure));
  }
  for (const auto& [name, value] : settings_of(report)) {
    add(name, value);
  }
  add("proves", report.proves ? "true" : "false");
  for (const TriedLimit& it : report.limits) {
    add(it.key, it.cases == 0 ? "not tried" : fmt::format("tried at {}", it.tried_at));
  }
  return text + "    </properties>\n";
}

}  // namespace

std::string as_junit(const CorpusReport& report) {
  const std::vector<PolicyItem> items = policy_items(report);
  std::vector<JunitTest> tests;
  tests.reserve(report.results.size() + items.size() + 1);
  for (const CaseResult& result : report.results) {
    tests.push_back(test_of(result));
  }
  for (const PolicyItem& item : items) {
    tests.push_back(test_of(item));
  }
  tests.push_back(test_of(report));
  const std::string properties = junit_properties(report);
  std::string text = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"snipgate corpus\" {}>\n",
      junit_counts(tests, false));
  for (auto first = tests.begin(); first != tests.end();) {
    const auto last = std::find_if(first, tests.end(),
                                   [&](const JunitTest& it) { return it.suite != first->suite; });
    text += fmt::format("  <testsuite name=\"{}\" {}>\n{}", markup_text(first->suite),
                        junit_counts({first, last}, true), properties);
    for (; first != last; ++first) {
      text += junit_case(*first);
    }
    text += "  </testsuite>\n";
  }
  return text + "</testsuites>\n";
}

}  // namespace snipgate::corpus
