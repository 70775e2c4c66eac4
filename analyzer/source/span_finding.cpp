#include "analyzer/source/span_finding.h"

#include <fmt/format.h>

#include <utility>
#include "analyzer/source/lines.h"

namespace snipgate {

SpanFinding make_finding(Span span, const Wording& wording, std::string_view rule) {
  return {rule, span, std::string(wording.message), std::string(wording.hint)};
}

SpanFinding newer_syntax(Span span, const Feature& feature, int python) {
  return {rule_id::kNewerSyntax,
          span,
          fmt::format("{} needs Python 3.{}, and this code must run on Python 3.{}.", feature.name,
                      feature.since, python),
          std::string(feature.hint),
          std::nullopt,
          Severity::kError,
          std::string(feature.name)};
}

Finding with_position(SpanFinding finding, const Lines& lines) {
  const Position begin = lines.position(finding.span.begin);
  const Position end = lines.position(finding.span.end);
  return {std::string(finding.rule),
          finding.severity,
          begin.line,
          begin.column,
          end.line,
          end.column,
          std::move(finding.message),
          std::move(finding.hint),
          finding.cap,
          std::move(finding.name)};
}

}  // namespace snipgate
