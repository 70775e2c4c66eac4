// A finding whose place is still a byte range, and how it gets its line and column.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "analyzer/source/source_options.h"
#include "analyzer/source/span.h"
#include "snipgate/finding.h"

namespace snipgate {

// The rules that are applied while a text is read and parsed.
namespace rule_id {
inline constexpr std::string_view kEncoding = "source-encoding";
inline constexpr std::string_view kFence = "markdown-fence";
inline constexpr std::string_view kMagic = "notebook-magic";
inline constexpr std::string_view kSize = "source-size";
inline constexpr std::string_view kNesting = "deep-nesting";
inline constexpr std::string_view kSyntax = "syntax-error";
inline constexpr std::string_view kNewerSyntax = "newer-syntax";
}  // namespace rule_id

struct SpanFinding {
  std::string_view rule;
  Span span;
  std::string message;
  std::string hint;
  std::optional<PassedCap> cap;
  Severity severity = Severity::kError;
  std::string name;
};

// A fixed message and hint. They go to a model, so they never quote the snippet.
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

SpanFinding make_finding(Span span, const Wording& wording,
                         std::string_view rule = rule_id::kSyntax);
SpanFinding newer_syntax(Span span, const Feature& feature, int python);

// Counting may have stopped early, so the true figure can be higher than `measured`.
inline PassedCap passed_cap(std::size_t measured, std::size_t limit) {
  return {static_cast<double>(measured), static_cast<double>(limit)};
}

class Lines;

// `lines` is the index of the text that the span points into.
Finding with_position(SpanFinding finding, const Lines& lines);

}  // namespace snipgate
