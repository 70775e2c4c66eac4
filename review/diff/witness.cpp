// Finds a witness for each change: a probe that only one of the two policies allows.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "analyzer/engine/check.h"
#include "base/contains.h"
#include "review/diff/change.h"
#include "review/diff/probes.h"
#include "rules/registry.h"

namespace snipgate::diff {
namespace {

// What follows a probe, so that it has the result that the policies ask for.
struct Suffix {
  std::string text;
  bool has_input = false;
};

CheckOptions options_for(bool has_input) {
  return has_input ? CheckOptions{.inputs = {std::string(kProbeInput)}} : CheckOptions();
}

// A suffix that both policies accept, so that a witness is refused for nothing else.
Suffix suffix_for(const Policy& allowing, const Policy& refusing) {
  const std::array<Suffix, 3> suffixes = {
      {{""}, {"df = None\n"}, {fmt::format("df = {}\n", kProbeInput), true}}};
  for (const Policy* other : {&refusing, &allowing}) {
    for (const Suffix& suffix : suffixes) {
      const auto accepts = [&suffix](const Policy& policy) {
        return check("x = 1\n" + suffix.text, policy, all_rules(), options_for(suffix.has_input))
            .allowed();
      };
      if (accepts(allowing) && accepts(*other)) {
        return suffix;
      }
    }
  }
  return suffixes[1];
}

// `source` is ASCII. Wide characters make up the bytes that the limit on characters has no room
// for.
std::string padded(std::string source, const Probe& probe, std::size_t most_characters) {
  constexpr std::string_view kWide = "\U0001F600";
  if (probe.unit == Probe::Unit::kLines) {
    const auto lines = static_cast<std::size_t>(std::ranges::count(source, '\n'));
    return source.append(probe.size - std::min(lines, probe.size), '\n');
  }
  if (probe.unit == Probe::Unit::kNone || source.size() >= probe.size) {
    return source;
  }
  source += '#';
  std::size_t characters = probe.size;
  while (probe.unit == Probe::Unit::kBytes && characters > most_characters &&
         source.size() + kWide.size() <= probe.size) {
    source += kWide;
    characters -= kWide.size() - 1;
  }
  return source.append(probe.size - source.size(), '-');
}

// The first probe that is refused by the change's own rules alone, or else by others too.
std::optional<Witness> witness_of(const Change& change, const Policy& allowing,
                                  const Policy& refusing, const Suffix& suffix) {
  std::optional<Witness> found;
  for (const Probe& probe : change.probes) {
    if (std::max(probe.size, probe.body.size()) > kLargestProbe) {
      continue;
    }
    const CheckOptions options = options_for(probe.complete ? probe.has_input : suffix.has_input);
    const std::string source =
        padded(probe.body + (probe.complete ? "" : suffix.text), probe, allowing.max_characters);
    const auto errors_under = [&](const Policy& policy) {
      return errors_in(check(source, policy, all_rules(), options));
    };
    const std::vector<Finding> errors = errors_under(refusing);
    if (errors.empty() || !errors_under(allowing).empty()) {
      continue;
    }
    std::vector<std::string> rules(change.rules.begin(), change.rules.end());
    if (change.undone) {
      for (const Finding& it : errors_under(*change.undone)) {
        rules.push_back(it.rule);
      }
    }
    const auto is_own = [&rules](const Finding& it) {
      return rules.empty() || contains(rules, it.rule);
    };
    const auto own = std::ranges::find_if(errors, is_own);
    if (change.undone ? rules.empty() : own == errors.end()) {
      continue;
    }
    const Finding& finding = own == errors.end() ? errors.front() : *own;
    Witness witness{source, options.inputs, false, finding.rule, finding.message};
    if (std::ranges::all_of(errors, is_own)) {
      return witness;
    }
    found = found.value_or(witness);
  }
  return found;
}

}  // namespace

std::vector<Finding> errors_in(Checked checked) {
  std::erase_if(checked.findings, [](const Finding& it) { return it.is_warning(); });
  return std::move(checked.findings);
}

void find_witnesses(const Policy& before, const Policy& after, std::vector<Change>& changes) {
  for (const Direction way : {Direction::kLooser, Direction::kStricter}) {
    const Policy& allowing = loosens(way) ? after : before;
    const Policy& refusing = loosens(way) ? before : after;
    const Suffix suffix = suffix_for(allowing, refusing);
    for (Change& change : changes) {
      if (!includes(change.direction, way)) {
        continue;
      }
      if (std::optional<Witness> witness = witness_of(change, allowing, refusing, suffix)) {
        witness->newly_allowed = loosens(way);
        change.witnesses.push_back(*std::move(witness));
      }
    }
  }
}

}  // namespace snipgate::diff
