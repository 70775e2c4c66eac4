// The format `junit`: JUnit XML, with a test for each item, and a last one for the gate itself.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "api/render/formats.h"
#include "api/render/markup.h"

namespace snipgate {
namespace {

// A suite starts with its counts, so its tests are held back. More than this start another.
constexpr std::size_t kLargestSuite = std::size_t{128} << 10U;

class JunitWriter : public GateWriter {
 public:
  JunitWriter(GateHeading title, TextSink sink) : GateWriter(std::move(title), std::move(sink)) {
    put(fmt::format("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"{}\">\n",
                    markup_text(heading().command)));
  }

  void add(const GateItem& item) override {
    const std::vector<Finding> findings = findings_to_show(item);
    std::string details;
    for (const Finding& finding : findings) {
      details += fmt::format(
          "{}{}[{}]: {}\n", finding.line > 0 ? fmt::format("line {}: ", finding.line) : "",
          severity_name(finding.severity), finding.rule, printable(message_and_hint(finding)));
    }
    const bool has_error = !item.error.empty();
    add_test(item.path, item.part.empty() ? item.path : item.part,
             has_error     ? "error"
             : item.passed ? ""
                           : "failure",
             findings.empty() ? "" : (has_error ? findings.back() : findings.front()).message,
             details + item.example);
    if (suite_.tests.size() > kLargestSuite) {
      end_suite();
    }
  }

  void finish(bool passed, const std::vector<std::string>& summary) override {
    add_test("", "gate", passed ? "" : "failure", "The gate has failed.",
             fmt::format("{}", fmt::join(summary, "\n")));
    end_suite();
    put("</testsuites>\n");
  }

 private:
  void put(std::string_view text) const { write(without_log_commands(text, "&#91;", "&#58;")); }

  void add_test(const std::string& path, const std::string& name, std::string_view element,
                const std::string& message, const std::string& details) {
    ++suite_.count;
    suite_.failures += element == "failure" ? 1 : 0;
    suite_.errors += element == "error" ? 1 : 0;
    suite_.tests +=
        fmt::format(R"(    <testcase classname="{}" name="{}">)",
                    markup_text(path.empty() ? heading().command : path), markup_text(name));
    if (!element.empty()) {
      suite_.tests += fmt::format(R"(<{0} message="{1}">{2}</{0}>)", element, markup_text(message),
                                  markup_lines(details));
    } else if (!details.empty()) {
      suite_.tests += "<system-out>" + markup_lines(details) + "</system-out>";
    }
    suite_.tests += "</testcase>\n";
  }

  void end_suite() {
    put(fmt::format(R"(  <testsuite name="{}" tests="{}" failures="{}" errors="{}">)"
                    "\n    <properties><property name=\"policy\" value=\"{}\"/></properties>\n{}  "
                    "</testsuite>\n",
                    markup_text(heading().command), suite_.count, suite_.failures, suite_.errors,
                    markup_text(heading().policy), suite_.tests));
    suite_ = {};
  }

  struct {
    std::string tests;
    std::size_t count = 0;
    std::size_t failures = 0;
    std::size_t errors = 0;
  } suite_;
};

}  // namespace

std::unique_ptr<GateWriter> junit_writer(GateHeading heading, TextSink sink) {
  return std::make_unique<JunitWriter>(std::move(heading), std::move(sink));
}

}  // namespace snipgate
