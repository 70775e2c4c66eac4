// Finds limits that are zero, that another limit makes unreachable, or that are switched off.
#include <fmt/format.h>

#include "review/lint/context.h"

namespace snipgate::lint {
namespace {

struct Limit {
  std::string_view key;
  std::size_t value = 0;
};

// Lowering only the outer limit is fine: the inherited inner limit then has no effect.
void check_within(LintContext& context, const Limit& inner, const Limit& outer) {
  const std::optional<Item> item = context.last(inner.key);
  const std::optional<Item> bound = context.last(outer.key);
  if (item && inner.value > outer.value && (!bound || bound->layer <= item->layer)) {
    context.error(*item, kConflictingLimits,
                  fmt::format("`{}` is {}, which cannot be reached while `{}` is {} ({}).",
                              inner.key, inner.value, outer.key, outer.value, context.where(bound)),
                  fmt::format("Lower it, or raise `{}`.", outer.key));
  }
}

void check_not_zero(LintContext& context, const Limit& limit, std::string_view effect,
                    std::string hint) {
  if (const std::optional<Item> item = context.last(limit.key); item && limit.value == 0) {
    context.error(*item, kZeroLimit,
                  fmt::format("`{}` is 0, which is not \"no limit\": {}.", limit.key, effect),
                  std::move(hint));
  }
}

void check_literals(LintContext& context) {
  const Policy& policy = context.policy();
  const Limit container{"literals.per_container", policy.literals_per_container};
  const Limit file{"literals.per_file", policy.literals_per_file};
  if (policy.literal_caps) {
    for (const Limit& limit : {container, file}) {
      check_not_zero(context, limit, "it refuses every list that holds a constant",
                     "To lift the caps, set `literals.enabled` to false.");
    }
    if (file.value > 0) {
      check_within(context, container, file);
    }
    return;
  }
  const std::optional<Item> off = context.last("literals.enabled");
  const Policy defaults;
  for (const auto& [limit, usual] : {std::pair(container, defaults.literals_per_container),
                                     std::pair(file, defaults.literals_per_file)}) {
    const std::optional<Item> item = context.last(limit.key);
    // A file that spells out every setting has the default there, and means nothing by it.
    if (item && off &&
        (off->layer < item->layer || (off->layer == item->layer && limit.value != usual))) {
      context.error(*item, kDeadEntry,
                    fmt::format("`{}` has no effect: `literals.enabled` is false ({}).", limit.key,
                                context.where(off)),
                    "Set `literals.enabled` to true.");
    }
  }
}

}  // namespace

void find_bad_limits(LintContext& context) {
  const Policy& policy = context.policy();
  const Limit characters{"source.max_characters", policy.max_characters};
  const Limit wall{"limits.wall_seconds", policy.wall_seconds};
  check_literals(context);
  check_within(context, characters, {"source.max_bytes", policy.max_bytes});
  check_within(context, {"source.max_lines", policy.max_lines}, characters);
  // Threads add up their time.
  if (policy.cpu_seconds > policy.wall_seconds * policy.cores) {
    check_within(context, {"limits.cpu_seconds", policy.cpu_seconds}, wall);
  }
  check_within(context, {"functions.max_mib", policy.function_mib},
               {"limits.memory_mib", policy.memory_mib});
  if (policy.may_use(Capability::kNetwork)) {
    check_within(context, {"network.connect_seconds", policy.connect_seconds}, wall);
    check_within(context, {"network.read_seconds", policy.read_seconds}, wall);
  }
  if (policy.may_use(Capability::kWriteFile) || policy.grants(Capability::kPlot)) {
    check_not_zero(context, {"artifacts.max_count", policy.artifacts},
                   "no file or figure can come back", "Set it to 1 or more.");
    check_within(context, {"artifacts.max_mib", policy.artifact_mib},
                 {"artifacts.max_total_mib", policy.all_artifacts_mib});
  }
}

}  // namespace snipgate::lint
