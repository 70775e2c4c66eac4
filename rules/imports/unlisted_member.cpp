#include <vector>
#include "analyzer/policy/spelling.h"
#include "rules/finders.h"
#include "rules/names.h"

namespace snipgate {

namespace {

// Each takes a search through a whole module.
constexpr std::size_t kMostSuggestions = 20;

Label nearest_member(const Symbol& symbol) {
  std::vector<std::string_view> names;
  if (symbol.parent->module != nullptr) {
    for (const auto& [name, member] : symbol.parent->module->members) {
      names.push_back(name);
    }
  }
  const std::string_view wanted = std::string_view(symbol.path).substr(symbol.path.rfind('.') + 1);
  const std::string_view nearest = nearest_spelling(wanted, names);
  return nearest == wanted ? Label() : Label(nearest);
}

}  // namespace

// Libraries hold the modules that they import, so only what a table lists can be used.
void find_unlisted_members(const RuleContext& context) {
  std::size_t found = 0;
  for (const SymbolUse& use : context.facts().symbols) {
    const Symbol& symbol = *use.symbol;
    if (!use.named || symbol.kind != SymbolKind::kUnlisted || symbol.parent == nullptr ||
        !context.policy().permits(symbol.path)) {
      continue;
    }
    const Label nearest = ++found <= kMostSuggestions ? nearest_member(symbol) : Label();
    const Message hint = !nearest.empty() && !context.policy().catalog->is_omitted(symbol.path)
                             ? Message("Did you mean `{}`?", nearest)
                         : symbol.parent->added && symbol.parent->module == nullptr
                             ? Message(
                                   "This is the name of a system module. If it is the "
                                   "library's own, write `import library.name as name`.")
                             : Message("Use the module's documented functions for computing.");
    context.about(name_of(symbol, context.policy()))
        .report(use.span,
                {"This is not one of the members of `{}` that can be used.", symbol.parent->label},
                hint.overridden_by(context.policy().instead_of(symbol.path)));
  }
}

}  // namespace snipgate
