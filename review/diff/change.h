// What differs between two policies. See docs/reference/policy-tools.md#diff.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tl/expected.hpp>
#include <vector>

#include "analyzer/engine/check.h"
#include "analyzer/policy/policy.h"
#include "review/diff/table_facts.h"

namespace snipgate::diff {

// How the new policy compares with the old one. One bit says that it allows less somewhere, and the
// other that it allows more somewhere.
enum class Direction : std::uint8_t { kEqual, kStricter, kLooser, kMixed };

inline Direction operator|(Direction left, Direction right) {
  return static_cast<Direction>(static_cast<unsigned>(left) | static_cast<unsigned>(right));
}
inline bool includes(Direction whole, Direction part) { return (whole | part) == whole; }
inline bool loosens(Direction direction) { return includes(direction, Direction::kLooser); }

inline std::string_view name_of(Direction direction) {
  constexpr std::array<std::string_view, 4> kNames = {"equal", "stricter", "looser", "mixed"};
  return kNames.at(static_cast<std::size_t>(direction));
}

enum class Affects : std::uint8_t { kNothing, kRun, kCheck };

// One of the two policies.
struct Side {
  std::shared_ptr<const Policy> policy;
  // Where it came from, as the user would name it.
  std::string label;
  // What its own tables say.
  TableFacts tables;
  // Its file in the work tree, if it has one.
  std::string file;
};

// Validates the policy's `[rules]`, and reads its own tables.
tl::expected<Side, std::string> side_of(tl::expected<Policy, std::string> loaded,
                                        std::string label);
tl::expected<Side, std::string> side_in_file(const std::string& path);

// A snippet that may tell the two sides apart.
struct Probe {
  enum class Unit : std::uint8_t { kNone, kBytes, kCharacters, kLines };

  std::string body;
  // If set, no assignment to `df` is appended.
  bool complete = false;
  bool has_input = false;
  // The snippet is padded to `size` of these units.
  Unit unit = Unit::kNone;
  std::size_t size = 0;
};
using Probes = std::vector<Probe>;

// The one variable that a probe may have the host predefine.
inline constexpr std::string_view kProbeInput = "supplied";

// A snippet that was checked under both policies, and that only one of them allows.
struct Witness {
  std::string source;
  std::vector<std::string> inputs;
  bool newly_allowed = false;
  // The finding of the policy that refuses it.
  std::string rule;
  std::string message;
};

struct Change {
  std::string id() const { return key + ": " + message; }

  std::string key;
  // The entry of a list that it is about, if any.
  std::string subject;
  std::string message;
  Direction direction = Direction::kEqual;
  Affects affects = Affects::kNothing;
  // The rules that a witness has to be refused by; empty for any.
  std::vector<std::string_view> rules;
  Probes probes;
  // The looser policy without this one change. If it is set, it replaces `rules`: it must refuse
  // the witness too, so that the witness shows this change and no other.
  std::shared_ptr<const Policy> undone;
  // At most one for each direction.
  std::vector<Witness> witnesses;
  // The reason from the file of accepted changes.
  std::optional<std::string> accepted;
  // Where the new policy has it. The line is 0 if none of its files names the key.
  std::string file;
  std::uint32_t line = 0;
};

// Compares settings and tables only; no snippet is checked. Changes that loosen come first.
std::vector<Change> compare(const Side& before, const Side& after);
Direction verdict_of(const std::vector<Change>& changes);

// Sets the file and the line of each change.
void find_origins(const Side& after, std::vector<Change>& changes);

// The findings that refuse a snippet.
std::vector<Finding> errors_in(Checked checked);

// Checks each change's probes under both policies, and keeps the first that shows the change.
void find_witnesses(const Policy& before, const Policy& after, std::vector<Change>& changes);

}  // namespace snipgate::diff
