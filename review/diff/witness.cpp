// From probes to proof.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "analyzer/engine/check.h"
#include "review/diff/change.h"
#include "review/diff/probes.h"
#include "rules/registry.h"

namespace snipgate::diff {
namespace {

// What follows a probe, so that it has the result that the policies ask for.
struct Ending {
  std::string text;
  bool has_input = false;
};

CheckOptions options_for(bool has_input) {
  return has_input ? CheckOptions{.inputs = {std::string(kProbeInput)}} : CheckOptions();
}

// One that both accept, so that a witness is refused for nothing else.
Ending ending_for(const Policy& allowing, const Policy& refusing) {
  const std::array<Ending, 3> endings = {
      {{""}, {"df = None\n"}, {fmt::format("df = {}\n", kProbeInput), true}}};
  for (const Policy* other : {&refusing, &allowing}) {
    for (const Ending& ending : endings) {
      const auto accepts = [&ending](const Policy& policy) {
        return check("x = 1\n" + ending.text, policy, all_rules(), options_for(ending.has_input))
            .allowed();
      };
      if (accepts(allowing) && accepts(*other)) {
        return ending;
      }
    }
  }
  return endings[1];
}

// `source` is ASCII. Wide characters make up the bytes that the limit on characters has no room
// for.
std::string padded(std::string source, const Probe& probe, std::size_t most_characters) {
  constexpr std::string_view kWide = "\U0001F600";
  if (probe.unit == Probe::Unit::kLines) {
    const auto lines = static_cast<std::size_t>(std::count(source.begin(), source.end(), '\n'));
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
                                  const Policy& refusing, const Ending& ending) {
  std::optional<Witness> found;
  for (const Probe& probe : change.probes) {
    if (std::max(probe.size, probe.body.size()) > kLargestProbe) {
      continue;
    }
    const CheckOptions options = options_for(probe.complete ? probe.has_input : ending.has_input);
    const std::string source =
        padded(probe.body + (probe.complete ? "" : ending.text), probe, allowing.max_characters);
    const auto errors_under = [&](const Policy& policy) {
      std::vector<Finding> errors = check(source, policy, all_rules(), options).findings;
      std::erase_if(errors, [](const Finding& it) { return it.is_warning(); });
      return errors;
    };
    const std::vector<Finding> errors = errors_under(refusing);
    if (errors.empty() || !errors_under(allowing).empty()) {
      continue;
    }
    std::vector<std::string_view> rules = change.rules;
    if (change.undone) {
      for (const Finding& it : errors_under(*change.undone)) {
        rules.push_back(it.rule);
      }
    }
    const auto is_own = [&rules](const Finding& it) {
      return rules.empty() || std::find(rules.begin(), rules.end(), it.rule) != rules.end();
    };
    const auto own = std::find_if(errors.begin(), errors.end(), is_own);
    if (change.undone ? rules.empty() : own == errors.end()) {
      continue;
    }
    const Finding& refusal = own == errors.end() ? errors.front() : *own;
    Witness witness{source, options.inputs, false, std::string(refusal.rule), refusal.message};
    if (std::all_of(errors.begin(), errors.end(), is_own)) {
      return witness;
    }
    found = found.value_or(witness);
  }
  return found;
}

}  // namespace

void find_witnesses(const Policy& before, const Policy& after, std::vector<Change>& changes) {
  for (const Direction way : {Direction::kLooser, Direction::kStricter}) {
    const Policy& allowing = loosens(way) ? after : before;
    const Policy& refusing = loosens(way) ? before : after;
    const Ending ending = ending_for(allowing, refusing);
    for (Change& change : changes) {
      if (!includes(change.direction, way)) {
        continue;
      }
      if (std::optional<Witness> witness = witness_of(change, allowing, refusing, ending)) {
        witness->newly_allowed = loosens(way);
        change.witnesses.push_back(*std::move(witness));
      }
    }
  }
}

}  // namespace snipgate::diff
