// A problem whose place is still a byte range.
#pragma once

#include <string>
#include <string_view>

#include "analyzer/source/problem.h"
#include "analyzer/source/source.h"
#include "analyzer/source/span.h"

namespace snipgate {

// Fixed sentences: what is wrong, and what to write instead.
struct Wording {
  std::string_view message;
  std::string_view hint;
};

// Syntax that Python 3.<since> introduced.
struct Feature {
  std::string_view name;
  int since = kNewestPython;
  std::string_view hint;
};

struct Fault {
  ProblemKind kind = ProblemKind::kSyntax;
  Span span;
  std::string message;
  std::string hint;
  std::optional<PassedCap> cap;
};

Fault make_fault(Span span, const Wording& wording, ProblemKind kind = ProblemKind::kSyntax);
Fault newer_syntax(Span span, const Feature& feature, int python);

Problem locate(const Source& source, Fault fault);

}  // namespace snipgate
