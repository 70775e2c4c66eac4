// Checks the arguments of a call against the argument rules of its tables.
#pragma once

#include <utility>

#include "analyzer/semantic/code_strings.h"
#include "analyzer/semantic/facts.h"
#include "analyzer/semantic/setting_keys.h"
#include "analyzer/semantic/values.h"

namespace snipgate {

struct Callee {
  const Entries& entries;
  Label label;
  // The policy allows it, whatever it needs.
  bool waived = false;
  // The expression before the dot if the entries are an attribute's.
  NodeId receiver = kNoNode;
};

class ArgumentReader {
 public:
  ArgumentReader(AnalysisState& analysis, Values& values, CodeStrings& strings, Facts& facts)
      : analysis_(analysis),
        tree_(analysis.tree),
        values_(values),
        strings_(strings),
        facts_(facts) {}

  void read_call(NodeId call, const Callee& callee);
  // For a callee that is called with each element of `iterable`, and nothing else.
  void read_mapped(NodeId iterable, const Callee& callee);
  // Whether some call builds a path object, which `/` can then extend.
  bool builds_paths() const { return builds_paths_; }
  // Whether, since this was last asked, later code could overturn what was read: the callee may
  // keep a container or a formula, or has made fields that may pass for methods.
  bool take_lasting() { return std::exchange(lasting_, false); }

 private:
  struct Given {
    NodeId place;
    ValueSet values;
  };

  // Whether a method is called on an object. On a class, it takes its object as the first argument.
  enum class Bound : std::uint8_t { kYes, kNo, kPerhaps };

  bool has_one_operand(NodeId call, const CallSite& site);
  Bound binding_of(const CallSite& site, NodeId receiver);
  void read_unpacked_function(const CallSite& site, const ArgumentUse& unproven);
  std::vector<Given> find(const CallSite& site, const ArgumentRule& rule, NodeId receiver);
  void find_in_mappings(const CallSite& site, std::string_view name, std::vector<Given>& found);
  void read(const Given& given, ArgumentUse unproven);
  bool is_written_in_place(NodeId node);
  bool may_shadow(const ValueSet& names);
  void read_keyword_names(const CallSite& site, ArgumentUse unproven);
  void read_location(const Given& given, const ArgumentUse& unproven);
  void read_named_aggregations(const CallSite& site, NodeId receiver, const ArgumentUse& unproven);

  AnalysisState& analysis_;
  const Tree& tree_;
  Values& values_;
  CodeStrings& strings_;
  Facts& facts_;
  bool builds_paths_ = false;
  bool lasting_ = false;
};

}  // namespace snipgate
