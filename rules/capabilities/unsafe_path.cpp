#include "rules/capabilities/needs.h"
#include "rules/finders.h"

namespace snipgate {
namespace {

Message for_a_url(const Policy& policy) {
  return policy.grants(Capability::kNetwork) && !policy.domains.empty()
             ? Message("Send a request for it, and read the text of the response.")
             : Message("Nothing can be downloaded. {}", instead_of_reading(policy));
}

Message for_a_path(const Policy& policy) {
  if (!policy.may_use(Capability::kWriteFile)) {
    return "Use a plain relative name, such as \"in.csv\": the working folder holds the supplied "
           "files.";
  }
  return {"Use a plain relative name, such as \"out.csv\": {} is returned.",
          policy.may_use(Capability::kReadFile)
              ? Message("the working folder holds the supplied files, and what you write there")
              : Message("what you write in the working folder")};
}

}  // namespace

// A policy that grants files grants those of the workspace.
void find_unsafe_paths(const RuleContext& context) {
  for (const EscapingPath& path : context.facts().escaping_paths) {
    context.report(path.span,
                   path.escape == PathEscape::kUrl ? Message("This is a URL, not a file's name.")
                   : path.escape == PathEscape::kParent
                       ? Message("With `..`, this path leaves the workspace.")
                       : Message("This path is absolute, and so lies outside the workspace."),
                   path.escape == PathEscape::kUrl ? for_a_url(context.policy())
                                                   : for_a_path(context.policy()));
  }
}

}  // namespace snipgate
