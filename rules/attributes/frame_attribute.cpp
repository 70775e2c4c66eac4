#include "rules/finders.h"

namespace snipgate {

// These public attributes lead to frames, code objects or the class graph.
void find_frame_attributes(const RuleContext& context) {
  for (const AttributeUse& use : context.facts().attributes) {
    for (const Entry* entry : use.entries) {
      if (entry->frame) {
        context.about(use.label())
            .report(use.span,
                    {"`{}` leads to the interpreter's frames, code or classes.", use.label()},
                    Message("Work with the values themselves. For a column, write df[\"{}\"].",
                            use.label())
                        .overridden_by(entry->hint));
      }
    }
  }
}

}  // namespace snipgate
