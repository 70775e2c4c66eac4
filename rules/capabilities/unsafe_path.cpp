#include "rules/finders.h"

namespace snipgate {

// A policy that grants files grants those of the workspace.
void find_unsafe_paths(const RuleContext& context) {
  for (const EscapingPath& path : context.facts().escaping_paths) {
    context.report(path.span,
                   path.escape == PathEscape::kUrl ? Message("This is a URL, not a file's name.")
                   : path.escape == PathEscape::kParent
                       ? Message("With `..`, this path leaves the workspace.")
                       : Message("This path is absolute, and so lies outside the workspace."),
                   "Use a plain relative name, such as \"out.csv\": the working folder holds the "
                   "supplied files, and what you write there is returned.");
  }
}

}  // namespace snipgate
