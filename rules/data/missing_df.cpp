#include "rules/finders.h"

namespace snipgate {

// The global `df` is what a run returns.
void find_missing_df(const RuleContext& context) {
  if (context.policy().df != ResultUse::kRequired) {
    return;
  }
  const ResultBinding& df = context.facts().df;
  const RuleContext about_df = context.about(Label("df"));
  switch (df.state) {
    case ResultState::kAssigned:
      return;
    case ResultState::kAbsent:
      return about_df.report(df.span, "The snippet never assigns `df`.",
                             "Assign the table at the top level: `df = pd.DataFrame(...)`.");
    case ResultState::kOnlyLocal:
      return about_df.report(
          df.span, "`df` is not assigned at the top level.",
          "Return the table, and assign it outside the function: `df = build()`.");
    case ResultState::kOnlyAnnotated:
      return about_df.report(df.span, "`df` is annotated, but never given a value.",
                             "Assign the table: `df = pd.DataFrame(...)`.");
    case ResultState::kDeleted:
      return about_df.report(df.span, "`df` is deleted before the snippet ends.",
                             "Leave the table in `df`; it is returned for you.");
  }
}

}  // namespace snipgate
