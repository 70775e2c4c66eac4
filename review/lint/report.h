// The output of `policy lint` and `policy show`. See docs/reference/policy-tools.md#lint.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "review/lint/lint.h"
#include "snipgate/render.h"

namespace snipgate {

// `format` is "text", "json" or one of `gate_formats`.
std::string render_lint(const std::vector<lint::LintReport>& policies, std::string_view format,
                        bool colour);

// The text format is a policy file with the same digest. The policy must be one that loads.
std::string render_policy(const PolicyTrace& trace, const std::string& description, Format format);

}  // namespace snipgate
