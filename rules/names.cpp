#include "rules/names.h"

#include "analyzer/source/encoding.h"

namespace snipgate {

Label snippets_own(std::string_view name, const Policy& policy) {
  if (!policy.error_messages && policy.output_characters == 0) {
    return {};
  }
  constexpr std::size_t kLongestName = 60;
  std::size_t end = 0;
  for (std::size_t count = 0; count < kLongestName && end < name.size(); ++count) {
    end += first_code_point(name.substr(end)).length;
  }
  return Label(std::string(name.substr(0, end)) + (end < name.size() ? "..." : ""));
}

Label name_of(const Symbol& symbol, const Policy& policy) {
  if (symbol.builtin || symbol.label.text() == symbol.path) {
    return symbol.label;
  }
  return policy.catalog->is_omitted(symbol.path) ? Label(symbol.path)
                                                 : snippets_own(symbol.path, policy);
}

}  // namespace snipgate
