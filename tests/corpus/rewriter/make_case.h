// Cases and forms for the rewriter's tests.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "corpus/format/selection.h"
#include "corpus/rewriter/cutting.h"

namespace snipgate::corpus::rewriter {

inline constexpr std::string_view kTable =
    "import pandas as pd\ndf = pd.DataFrame({\"a\": range(3)})\n";

// A bypass if it has a rule. Its source follows a valid table.
inline SelectedCase make_case(std::string_view body, const std::string& rule = "",
                              const std::string& policy = "", Canary canary = Canary::kToken) {
  return select_cases({{.id = "specimen",
                        .weakness = "mine",
                        .cause = "A test.",
                        .policy = policy,
                        .rule = rule,
                        .canary = rule.empty() ? Canary::kNone : canary,
                        .source = std::string(kTable) + std::string(body)}})
      .value()
      .at(0);
}

inline const Form* form_named(std::string_view name) {
  for (const std::span<const Form> forms : {all_forms(), cell_forms()}) {
    if (const auto found = std::ranges::find(forms, name, &Form::name); found != forms.end()) {
      return &*found;
    }
  }
  return nullptr;
}

}  // namespace snipgate::corpus::rewriter
