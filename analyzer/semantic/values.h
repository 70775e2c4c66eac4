// Works out, on demand, which values an expression may have.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string_view>
#include <unordered_map>

#include "analyzer/semantic/analysis_state.h"
#include "analyzer/semantic/call_site.h"
#include "analyzer/semantic/flow.h"
#include "analyzer/semantic/value.h"
#include "analyzer/semantic/value_store.h"

namespace snipgate {

// The answer covers every run: what cannot be shown, a cycle included, is ValueKind::kUnknown.
class Values {
 public:
  explicit Values(AnalysisState& analysis);
  Values(const Values&) = delete;
  Values& operator=(const Values&) = delete;

  const ValueSet& of(NodeId expression);
  // What the name holds before an augmented assignment to it.
  ValueSet before(NodeId target) { return of_name(target); }
  // What a name holds if the cell that bound it last did not fail first. Unlike the other answers,
  // it does not cover every run, so it may only be a reason to refuse. Empty in a snippet.
  ValueSet if_completed(NodeId name);
  ValueStore& store() { return store_; }
  // Whether each value that it may have is taken for an added library's.
  bool comes_from_added(NodeId expression);

 private:
  // values.cpp: names, bindings and operators.
  ValueSet compute(NodeId id);
  ValueSet of_name(NodeId id);
  ValueSet of_reference(const Reference& reference, const Meaning& meant);
  ValueSet of_many_bindings(const Reference& reference);
  bool is_plain_function(NodeId node) const;
  ValueSet of_binding(const Binding& binding);
  ValueSet of_target(NodeId target);
  ValueSet of_parameter(NodeId parameter);
  bool repeats_a_text(const ValueSet& values, NodeId expression) const;
  ValueSet of_definition(NodeId definition);
  ValueSet of_operation(NodeId id, Op op, const ValueSet& left, NodeId right);
  Value operate(Op op, const Value& left, const Value& right);

  // added_libraries.cpp
  bool gives_added(NodeId expression);
  Value of_added(std::string_view attribute) const;
  bool stays_added(const Reference& reference);

  // values_of_attributes.cpp
  ValueSet of_attribute(NodeId id);
  ValueSet of_field(std::string_view name);
  Value assumed(std::string_view path);

  // values_of_calls.cpp
  ValueSet of_call(NodeId call);
  ValueSet of_library_call(NodeId call, const CallSite& site, const Symbol& symbol);
  ValueSet of_method_call(NodeId call, const CallSite& site, const Value& receiver);
  ValueSet of_pairs(const CallSite& site, Returns returns);
  ValueSet of_choice(const CallSite& site);
  ValueSet of_aggregation(const CallSite& site, const Symbol& symbol);
  ValueSet returned_by(NodeId function);

  // values_of_containers.cpp
  ValueSet of_display(NodeId id);
  ValueSet of_subscript(NodeId id);
  ValueSet of_container_method(NodeId call, const CallSite& site, const Contents& contents);
  ValueSet look_up(const Contents& contents, const ValueSet& index);
  // What `dict(...)`, `update(...)` or `extend(...)` takes from its arguments.
  Contents contents_of_arguments(const CallSite& site, bool mapping);
  void add_element(Contents& contents, NodeId element);
  // What an operator makes of two containers.
  Value joined(NodeId operation, const Value& left, const Value& right);
  // A container that `origin` makes, with whatever may be put into it later.
  Value made(NodeId origin, Contents contents);
  const ValueSet& roughly(NodeId expression);

  // values_of_texts.cpp
  ValueSet of_joined_string(NodeId id);
  ValueSet of_text_method(const CallSite& site, std::string_view text);
  ValueSet of_format_call(const CallSite& site, std::string_view text);
  ValueSet of_percent_format(std::string_view text, NodeId right);
  ValueSet formatted(const ValueSet& values, std::string_view conversion, std::string_view spec);

  AnalysisState& analysis_;
  const Tree& tree_;
  ValueStore store_;
  // An entry without a value is being worked out.
  std::unordered_map<NodeId, std::optional<ValueSet>> known_;
  std::unordered_map<NodeId, Flow> function_flows_;
  std::unordered_map<NodeId, std::vector<NodeId>> returns_;
  // The kAttribute targets of each name.
  std::unordered_map<std::string_view, std::vector<NodeId>> stores_;
  // Following a value may ask what an expression is while that very expression is being worked
  // out. The answer comes from a second analysis, which asks nothing and so gives up sooner.
  std::unique_ptr<Values> rough_;
  bool is_rough_ = false;
  ValuesOf roughly_ = [this](NodeId id) -> const ValueSet& { return roughly(id); };
  std::size_t depth_ = 0;
  // For stays_added: the bindings on trial, and the outcome for each set that has been tried.
  std::vector<BindingId> assumed_added_;
  std::map<std::vector<BindingId>, bool> tried_;
  std::size_t trials_ = 0;
};

}  // namespace snipgate
