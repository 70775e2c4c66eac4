#include "rules/finders.h"

namespace snipgate {

// Classes let a snippet's code run inside libraries, and coroutines have nothing to wait for.
void find_forbidden_syntax(const RuleContext& context) {
  for (const Construct& construct : context.facts().constructs) {
    const auto report = [&](std::string_view keyword, const Message& message, const Message& hint) {
      context.about(Label(keyword)).report(construct.span, message, hint);
    };
    if (construct.kind == ConstructKind::kClass && !context.policy().classes) {
      report("class", "This policy does not allow classes.",
             "Use functions, and keep state in a dict or a named tuple.");
    } else if (construct.kind == ConstructKind::kMetaclass && context.policy().classes &&
               !context.policy().grants(Capability::kReflect)) {
      report("metaclass", "This policy does not allow metaclasses.",
             "Leave `metaclass` out. For an abstract class, inherit from `abc.ABC`.");
    } else if (construct.kind == ConstructKind::kOpenPattern && context.policy().classes &&
               !context.policy().grants(Capability::kReflect)) {
      report("case", "With `register`, a positional pattern can read any object's attributes.",
             "Name the fields, as in `case Point(x=x, y=y)`.");
    } else if (construct.kind == ConstructKind::kAsync && !context.policy().async) {
      report("async", "This policy does not allow `async` or `await`.",
             "Use plain functions and loops.");
    }
  }
}

}  // namespace snipgate
