#include "analyzer/semantic/analyse.h"

#include <optional>
#include <unordered_set>
#include <utility>

#include "analyzer/semantic/analysis_state.h"
#include "analyzer/semantic/collect_facts.h"
#include "analyzer/semantic/provenance.h"
#include "analyzer/semantic/shadowed_names.h"
#include "base/contains.h"

namespace snipgate {
namespace {

constexpr std::size_t kBaseSteps = 200'000;
constexpr std::size_t kStepsPerByte = 20;

// Each target of an assignment and each parameter is found by a walk over its siblings.
std::size_t cost_of_wide_statements(const Tree& tree) {
  constexpr std::size_t kSiblingsPerStep = 16;
  std::vector<std::uint32_t> width(tree.size());
  std::size_t walked = 0;
  for (NodeId id = 0; id < tree.size(); ++id) {
    if (tree[id].role == Role::kTarget || tree[id].role == Role::kParameter) {
      walked += ++width[tree[id].parent];
    }
  }
  return walked / kSiblingsPerStep;
}

// Where two share a name, the later one wins.
std::vector<Predefined> predefined_by(const Policy& policy, const std::vector<std::string>& inputs,
                                      const std::vector<std::string>& functions) {
  std::vector<Predefined> names;
  names.reserve(policy.predefined_names.size());
  for (const std::string& name : policy.predefined_names) {
    names.push_back({name, BindingKind::kProvided});
  }
  for (const std::string& name : inputs) {
    names.push_back(
        {name, contains(functions, name) ? BindingKind::kFunction : BindingKind::kInput});
  }
  for (const auto& [name, module] : policy.predefined_modules) {
    names.push_back({name, BindingKind::kModule});
  }
  return names;
}

std::size_t steps_for(const Tree& tree) {
  return kBaseSteps + kStepsPerByte * tree[tree.root()].span.end;
}

// Runs the analyses over `scopes` until `collect` gives their facts.
template <typename Collect>
Facts facts_of(const Tree& tree, const Policy& policy, const Scopes& scopes, Budget& budget,
               std::unordered_set<VariableId> exposed, const Collect& collect) {
  Symbols symbols(tree, scopes, policy, budget);
  AnalysisState analysis{tree,
                         policy,
                         scopes,
                         symbols,
                         budget,
                         shadowed_names(tree, scopes, *policy.catalog),
                         std::move(exposed)};
  std::optional<Facts> facts;
  while (!facts) {
    analysis.families = find_families(analysis);
    facts = collect(analysis);
  }
  facts->exhausted = budget.exhausted();
  facts->symbol_storage = std::move(symbols).release();
  return *std::move(facts);
}

std::unordered_set<VariableId> exposed_by(const Lasting& earlier, const Scopes& scopes) {
  std::unordered_set<VariableId> exposed{kNoVariable};
  for (const std::string& name : earlier.exposed_globals) {
    exposed.insert(scopes.lookup_global(name).variable);
  }
  for (const NodeId target : earlier.exposed_bindings) {
    exposed.insert(scopes.bound_by(target));
  }
  for (VariableId id = 0; earlier.exposes_all && id < scopes.count_variables(); ++id) {
    exposed.insert(id);
  }
  return exposed;
}

// The ids of variables differ from one check to the next.
void note_exposed(const Variable& variable, const Scopes& scopes, Lasting& lasting) {
  if (variable.scope == kModuleScope) {
    lasting.exposed_globals.emplace_back(variable.name);
  } else if (const auto& made = variable.ordered.empty() ? variable.anytime : variable.ordered;
             !made.empty()) {
    lasting.exposed_bindings.push_back(scopes.bindings()[made.front()].node);
  }
}

}  // namespace

Facts analyse(const Tree& tree, const Policy& policy, const std::vector<std::string>& inputs,
              const std::vector<std::string>& functions) {
  Budget budget(steps_for(tree));
  if (!budget.spend(cost_of_wide_statements(tree))) {
    return {.df = {ResultState::kAssigned}, .exhausted = true};
  }
  const Scopes scopes(tree, predefined_by(policy, inputs, functions), {});
  return facts_of(tree, policy, scopes, budget, {kNoVariable}, [&](AnalysisState& analysis) {
    std::optional<Facts> facts = collect_facts(analysis);
    if (facts && policy.input_required &&
        (!inputs.empty() || policy.grants(Capability::kReadFile))) {
      facts->results_without_input = find_results_without_input(analysis);
    }
    return facts;
  });
}

Facts analyse_cell(const Tree& tree, const Policy& policy, const Cells& cells, Lasting& lasting) {
  // Each cell has a budget of its own, on top of what the earlier ones have needed.
  const std::size_t steps = steps_for(tree) + cells.earlier.steps;
  Budget budget(steps);
  if (!budget.spend(cost_of_wide_statements(tree))) {
    return {.df = {ResultState::kAssigned}, .exhausted = true};
  }
  const Scopes scopes(tree, predefined_by(policy, {}, {}), cells.all);
  const std::unordered_set<VariableId> exposed = exposed_by(cells.earlier, scopes);
  Facts found = facts_of(tree, policy, scopes, budget, exposed, [&](AnalysisState& analysis) {
    if (cells.earlier.class_as_value) {
      analysis.class_as_value = true;
    }
    std::optional<Facts> facts = collect_facts(analysis, cells, lasting);
    for (const VariableId id : analysis.exposed) {
      if (!exposed.contains(id)) {
        note_exposed(scopes.variable(id), scopes, lasting);
      }
    }
    return facts;
  });
  lasting.steps = steps - budget.left();
  // No cell has to leave a result.
  found.df = {ResultState::kAssigned};
  return found;
}

}  // namespace snipgate
