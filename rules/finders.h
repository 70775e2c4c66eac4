// The function behind each rule that reads facts.
#pragma once

#include "analyzer/engine/rule.h"

namespace snipgate {

void find_analysis_limit(const RuleContext& context);
void find_computed_code_strings(const RuleContext& context);
void find_denied_members(const RuleContext& context);
void find_file_access(const RuleContext& context);
void find_forbidden_capabilities(const RuleContext& context);
void find_forbidden_imports(const RuleContext& context);
void find_forbidden_syntax(const RuleContext& context);
void find_frame_attributes(const RuleContext& context);
void find_ignored_inputs(const RuleContext& context);
void find_kept_types(const RuleContext& context);
void find_library_stores(const RuleContext& context);
void find_literal_data(const RuleContext& context);
void find_missing_df(const RuleContext& context);
void find_modules_as_values(const RuleContext& context);
void find_network_access(const RuleContext& context);
void find_private_attributes(const RuleContext& context);
void find_reserved_names(const RuleContext& context);
void find_star_imports(const RuleContext& context);
void find_text_patterns(const RuleContext& context);
void find_unchecked_calls(const RuleContext& context);
void find_undefined_names(const RuleContext& context);
void find_unlisted_domains(const RuleContext& context);
void find_unlisted_members(const RuleContext& context);
void find_unsafe_arguments(const RuleContext& context);
void find_unsafe_paths(const RuleContext& context);

}  // namespace snipgate
