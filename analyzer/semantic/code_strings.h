// Reads strings that act as code, and records the same facts as for code.
#pragma once

#include <string_view>
#include <unordered_set>

#include "analyzer/semantic/analysis_state.h"
#include "analyzer/semantic/expression_string.h"
#include "analyzer/semantic/facts.h"
#include "analyzer/semantic/value.h"

namespace snipgate {

class CodeStrings {
 public:
  CodeStrings(AnalysisState& analysis, Facts& facts) : analysis_(analysis), facts_(facts) {}

  // Each reads every value that the expression `place` may have. What cannot be read is recorded as
  // `unproven`, which has the span of `place`.
  void read_attribute_name(const ValueSet& values, const ArgumentUse& unproven);
  void read_dispatch(const ValueSet& values, const ArgumentUse& unproven);
  void read_format(const ValueSet& values, const ArgumentUse& unproven);
  void read_expression(const ValueSet& values, const ArgumentUse& unproven, NodeId place);

  // Records an attribute of a receiver that we know nothing about.
  void add_attribute(Span span, std::string_view name, Origin origin);

  // While set, the callee may not be the one that the rule is for. A string is then refused only
  // for what no library's string may name.
  void set_doubtful(bool doubtful) { doubtful_ = doubtful; }

  // The variables that texts may name. It is asked once the whole snippet has been read.
  const std::unordered_set<VariableId>& variables();
  // Whether that found that a text may name any variable.
  bool names_all() const { return names_all_; }

 private:
  bool is_lenient() const { return doubtful_ || analysis_.policy.dynamic; }
  bool may_name_any_variable();
  bool is_formatter(const Value& value, const ArgumentRule* rule) const;
  void read_formula(std::string_view text, const ArgumentUse& unproven, NodeId place);
  void read_path(const ExpressionPath& path, const ArgumentUse& unproven, NodeId place);
  bool may_be_own(const ExpressionPath& function, const ArgumentUse& unproven, NodeId place);
  Meaning read_root(const ExpressionPath& path, const ArgumentUse& unproven, NodeId place);
  void add_unproven(ArgumentUse unproven, bool malformed = false);

  AnalysisState& analysis_;
  Facts& facts_;
  std::unordered_set<VariableId> variables_;
  bool variables_complete_ = false;
  bool names_all_ = false;
  bool doubtful_ = false;
};

}  // namespace snipgate
