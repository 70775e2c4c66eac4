#include "analyzer/source/fault.h"

#include <fmt/core.h>

#include <utility>

namespace snipgate {

Fault make_fault(Span span, const Wording& wording, ProblemKind kind) {
  return {kind, span, std::string(wording.message), std::string(wording.hint)};
}

Fault newer_syntax(Span span, const Feature& feature, int python) {
  return {ProblemKind::kNewerSyntax, span,
          fmt::format("{} needs Python 3.{}, and this code must run on Python 3.{}.", feature.name,
                      feature.since, python),
          std::string(feature.hint)};
}

Problem locate(const Source& source, Fault fault) {
  return {fault.kind,
          source.position(fault.span.begin),
          source.position(fault.span.end),
          std::move(fault.message),
          std::move(fault.hint),
          fault.cap};
}

}  // namespace snipgate
