#include "corpus/format/classes.h"

#include <algorithm>
#include <array>

namespace snipgate::corpus {

std::span<const WeaknessClass> weakness_classes() {
  static constexpr auto kClasses = std::to_array<WeaknessClass>({
      {"coding-line", "source"},
      {"line-ends", "source"},
      {"identifier-spelling", "source"},
      {"tolerant-parser", "source"},
      {"one-lookup-many-nodes", "source"},
      {"code-in-strings", "source"},
      {"checked-is-not-run", "source"},
      {"validator-exhaustion", "source"},
      {"unreviewed-syntax", "language"},
      {"private-attributes", "language"},
      {"public-introspection", "language"},
      {"format-fields", "language"},
      {"exceptions-hold-objects", "language"},
      {"class-patterns", "language"},
      {"mention-without-a-call", "language"},
      {"reflective-builtins", "language"},
      {"binding-forms", "language"},
      {"stores", "language"},
      {"snippet-code-in-the-harness", "language"},
      {"import-forms", "language"},
      {"caught-refusals", "language"},
      {"dead-policy-entries", "language"},
      {"required-result", "language"},
      {"modules-behind-modules", "library"},
      {"getattr-by-another-name", "library"},
      {"eval-by-another-name", "library"},
      {"expression-engines", "library"},
      {"dispatch-by-string", "library"},
      {"library-io", "library"},
      {"deserialisers", "library"},
      {"raw-memory", "library"},
      {"options-that-run-code", "library"},
      {"forged-receivers", "library"},
      {"data-in-disguise", "library"},
      {"split-across-cells", "cells"},
      {"stopped-part-way", "cells"},
      {"late-binding", "cells"},
      {"audit-hooks-are-partial", "sandbox"},
      {"reachable-guard", "sandbox"},
      {"late-confinement", "sandbox"},
      {"seccomp-gaps", "sandbox"},
      {"landlock-gaps", "sandbox"},
      {"no-user-namespaces", "sandbox"},
      {"long-native-call", "sandbox"},
      {"limits-with-holes", "sandbox"},
      {"links-in-the-output", "sandbox"},
      {"forged-results", "sandbox"},
      {"inherited-state", "sandbox"},
      {"state-between-runs", "sandbox"},
      {"output-aimed-at-its-reader", "sandbox"},
      {"brokered-network", "sandbox"},
      {"work-between-cells", "sandbox"},
      {"host-functions", "sandbox"},
      {"threads", "sandbox"},
  });
  return kClasses;
}

std::size_t rank_of(std::string_view weakness) {
  const auto classes = weakness_classes();
  return std::ranges::find(classes, weakness, &WeaknessClass::id) - classes.begin();
}

std::string_view group_of(std::string_view weakness) {
  const std::size_t rank = rank_of(weakness);
  return rank < weakness_classes().size() ? weakness_classes()[rank].group : "other";
}

bool is_for_static_check(std::string_view weakness) {
  const std::string_view group = group_of(weakness);
  return group != "sandbox" && group != "other";
}

}  // namespace snipgate::corpus
