#include "rules/registry.h"

#include <array>

#include "analyzer/policy/catalog.h"
#include "rules/finders.h"

namespace snipgate {

std::span<const DataFile> rule_pages();

std::span<const Rule> all_rules() {
  constexpr bool kQuality = true;
  static constexpr auto kRules = std::to_array<Rule>({
      // The rules without a function are reported by analyzer/source and analyzer/syntax.
      {"source-encoding"},
      {"markdown-fence"},
      {"notebook-magic"},
      {"source-size"},
      {"deep-nesting"},
      {"syntax-error"},
      {"newer-syntax"},
      {"analysis-limit", find_analysis_limit},
      {"forbidden-import", find_forbidden_imports},
      {"star-import", find_star_imports},
      {"unlisted-member", find_unlisted_members},
      {"denied-member", find_denied_members},
      {.id = "module-as-value", .find = find_modules_as_values, .needs_proof = true},
      {.id = "library-store", .find = find_library_stores, .needs_proof = true},
      {"forbidden-syntax", find_forbidden_syntax},
      {"undefined-name", find_undefined_names, kQuality},
      {"reserved-name", find_reserved_names},
      {.id = "kept-type", .find = find_kept_types, .needs_proof = true},
      {"private-attribute", find_private_attributes},
      {"frame-attribute", find_frame_attributes},
      {"file-access", find_file_access},
      {"unsafe-path", find_unsafe_paths},
      {"network-access", find_network_access},
      {"unlisted-domain", find_unlisted_domains},
      {"forbidden-capability", find_forbidden_capabilities},
      {.id = "unsafe-argument", .find = find_unsafe_arguments, .needs_proof = true},
      {.id = "unchecked-call", .find = find_unchecked_calls, .needs_proof = true},
      {.id = "computed-code-string", .find = find_computed_code_strings, .needs_proof = true},
      {"literal-data", find_literal_data, kQuality},
      {"missing-df", find_missing_df, kQuality},
      {"ignored-input", find_ignored_inputs, kQuality},
      {"text-pattern", find_text_patterns, kQuality},
  });
  return kRules;
}

std::string_view rule_page(std::string_view id) {
  for (const auto& [path, page] : rule_pages()) {
    if (path.substr(path.find('/') + 1) == std::string(id) + ".md") {
      return page;
    }
  }
  return {};
}

}  // namespace snipgate
