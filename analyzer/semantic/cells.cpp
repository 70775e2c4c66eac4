#include "analyzer/semantic/cells.h"

#include <algorithm>

namespace snipgate {

void Lasting::add(const Lasting& more) {
  const auto append = [](auto& into, const auto& from) {
    into.insert(into.end(), from.begin(), from.end());
  };
  append(named_functions, more.named_functions);
  append(deferred, more.deferred);
  append(mentions, more.mentions);
  append(exposed_globals, more.exposed_globals);
  append(exposed_bindings, more.exposed_bindings);
  exposes_all = exposes_all || more.exposes_all;
  class_as_value = class_as_value || more.class_as_value;
  builds_paths = builds_paths || more.builds_paths;
  uses_register = uses_register || more.uses_register;
  binds_any_name = binds_any_name || more.binds_any_name;
  defers_calls = defers_calls || more.defers_calls;
  steps = std::max(steps, more.steps);
}

}  // namespace snipgate
