// The output of `policy lint` and `policy show`. See docs/lint.md.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "review/lint/lint.h"
#include "snipgate/render.h"

namespace snipgate {

struct LintedPolicy {
  // As it was named or found. Empty for a profile.
  std::string path;
  // The policy in words.
  std::string description;
  lint::LintReport report;
  // Why it could not be read. There is then no report.
  std::string error;

  bool passed() const { return error.empty() && report.count_errors() == 0; }
};

// `format` is "text", "json" or one of `gate_formats`.
std::string render_lint(const std::vector<LintedPolicy>& policies, std::string_view format,
                        bool colour);

// The text is a policy with the same digest. `trace` must be of one that loads.
std::string render_policy(const PolicyTrace& trace, const std::string& description, Format format);

}  // namespace snipgate
