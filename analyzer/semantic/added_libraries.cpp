#include "analyzer/semantic/added_libraries.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "analyzer/policy/dotted_path.h"
#include "analyzer/semantic/values.h"
#include "base/contains.h"

namespace snipgate {
namespace {

// Each trial works values out anew.
constexpr std::size_t kMostTrials = 200;
constexpr std::size_t kMostBindingsTried = 16;

}  // namespace

const Entries& entries_on_added(const Catalog& catalog, std::string_view name) {
  return catalog.member_entries(path_to("*", name));
}

bool leads_back(const Catalog& catalog, std::string_view name) {
  return !assumed_type_of(entries_on_added(catalog, name)).empty();
}

bool is_added(const Value& value) {
  return value.kind == ValueKind::kAdded || (value.symbol != nullptr && value.symbol->added);
}

bool Values::comes_from_added(NodeId expression) {
  const auto has_added_bases = [this](const Value& value) {
    if (value.kind != ValueKind::kInstance) {
      return false;
    }
    const std::vector<const Symbol*>& bases = analysis_.families.of(value.node).bases;
    return !bases.empty() && std::ranges::all_of(bases, &Symbol::added);
  };
  return analysis_.symbols.has_added() && std::ranges::all_of(of(expression), [&](const Value& it) {
           return is_added(it) || it.kind == ValueKind::kNone || has_added_bases(it);
         });
}

// The same, and it has such a value.
bool Values::gives_added(NodeId expression) {
  return comes_from_added(expression) && std::ranges::any_of(of(expression), is_added);
}

Value Values::of_added(std::string_view attribute) const {
  return leads_back(*analysis_.policy.catalog, attribute) ? Value()
                                                          : Value{.kind = ValueKind::kAdded};
}

// `x = x.sort()` in a loop is a cycle, and so would be unknown. If each binding gives an added
// library's value on the assumption that all of them do, then by induction they do.
bool Values::stays_added(const Reference& reference) {
  const Scopes& scopes = analysis_.scopes;
  const std::size_t count = scopes.count_bindings(reference);
  if (!analysis_.symbols.has_added() || analysis_.policy.dynamic || count < 2 ||
      count > kMostBindingsTried) {
    return false;
  }
  std::vector<BindingId> bindings;
  scopes.for_each_binding(reference, [&](BindingId id) { bindings.push_back(id); });
  const auto is_assumed = [this](BindingId id) { return contains(assumed_added_, id); };
  const auto gives = [&](BindingId id) {
    const ValueSet values = of_binding(scopes.bindings()[id]);
    return !values.empty() && std::ranges::all_of(values, [](const Value& it) {
      return is_added(it) && it.kind != ValueKind::kLibrary;
    });
  };
  if (std::ranges::all_of(bindings, is_assumed)) {
    return true;
  }
  if (const auto tried = tried_.find(bindings); tried != tried_.end()) {
    return tried->second;
  }
  if (trials_ == kMostTrials || !gives(bindings.front())) {
    return false;
  }
  ++trials_;
  // Nothing that rests on the assumption may outlast the trial.
  decltype(known_) known;
  known.swap(known_);
  const std::size_t outer = assumed_added_.size();
  assumed_added_.insert(assumed_added_.end(), bindings.begin(), bindings.end());
  // Where a table names the class of each, that says more.
  const bool stays =
      std::ranges::all_of(bindings, gives) && std::ranges::any_of(bindings, [&](BindingId id) {
        return may_be(of_binding(scopes.bindings()[id]), ValueKind::kAdded);
      });
  assumed_added_.resize(outer);
  known.swap(known_);
  if (outer == 0) {
    tried_.emplace(std::move(bindings), stays);
  }
  return stays;
}

}  // namespace snipgate
