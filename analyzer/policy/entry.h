// What the reviewed tables say about a member or an attribute; see policies/README.md.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "analyzer/policy/capability.h"
#include "analyzer/policy/label.h"
#include "analyzer/policy/pattern.h"

namespace snipgate {

enum class ArgumentKind : std::uint8_t {
  kReadPath,
  kWritePath,
  kAbsent,
  kChoice,
  kWrapped,
  kAttribute,
  kDispatch,
  kFormat,
  kColumnExpression,
  kVariableExpression,
  kFormula,
  kPath,
  kUrl,
  kSettings,
  kSettingsGroup,
  kKeywordNames,
  kContainer,
  kBytes,
  kDiscarded,
  kFieldNames,
};

struct ArgumentRule {
  // The fields of this and of `Entry` are the keys that policies/README.md describes.
  ArgumentKind kind = ArgumentKind::kAbsent;
  std::optional<std::size_t> position;
  std::string name;
  bool rest = false;
  std::size_t step = 1;
  bool keywords = false;
  bool each = false;
  bool single = false;
  std::string fallback;
  std::vector<Capability> needs;
  Pattern pattern;
  Pattern except;
  std::string of;

  bool accepts(std::string_view text) const {
    return pattern.matches(text) && !except.matches(text);
  }
};

enum class Returns : std::uint8_t {
  kUnknown,
  kNumber,
  kCallable,
  kBuffer,
  kObject,
  kGrouped,
  kType,
  kContainer,
  kNumbers,
  kEnumerated,
  kZipped,
  kMapping,
  kAggregation,
  kElement,
  kKeyed,
  kSame,
};

// The place in a class statement that a member is made for. Its `needs` are waived there.
enum class ClassUse : std::uint8_t { kNone, kBase, kDecorator, kField, kMethod };

// What a snippet does with an attribute. kDotted and kInspected are special cases of kRead.
enum class Access : std::uint8_t { kRead, kDotted, kInspected, kSet, kDispatched };

// Which keys of a library's dict of settings may be set.
struct SettingKeys {
  Pattern allow;
  Pattern deny;
  Pattern no_text;
};

struct Entry {
  std::vector<Capability> needs;
  std::vector<std::string> waived_by;
  Label hint;
  std::vector<ArgumentRule> arguments;
  std::vector<std::string> not_on;
  Returns returns = Returns::kUnknown;
  std::string gives;
  SettingKeys settings;
  ClassUse class_use = ClassUse::kNone;
  std::vector<Access> harmless_when;
  bool only_as_keyword = false;
  bool class_method = false;
  bool plain_base = false;
  bool frame = false;
  bool format_receiver = false;
  bool inspects = false;
  bool parses = false;
  bool collects = false;
  bool converts = false;
  bool joins = false;
  bool changes = false;
  bool names_variables = false;
  bool finishes = false;
  bool defers = false;
  // No key: it is from one of snipgate's tables, and not from the user's.
  bool built_in = false;
};

using Entries = std::vector<const Entry*>;

inline bool any_has(const Entries& entries, bool Entry::*flag) {
  return std::ranges::any_of(entries, [flag](const Entry* entry) { return entry->*flag; });
}

inline Returns returns_of(const Entries& entries) {
  for (const Entry* entry : entries) {
    if (entry->returns != Returns::kUnknown) {
      return entry->returns;
    }
  }
  return Returns::kUnknown;
}

inline bool has_class_use(const Entries& entries, ClassUse use) {
  return std::ranges::any_of(entries,
                             [use](const Entry* entry) { return entry->class_use == use; });
}

// The path that a `gives` names, or "".
inline std::string_view assumed_type_of(const Entries& entries) {
  const auto found =
      std::ranges::find_if(entries, [](const Entry* entry) { return !entry->gives.empty(); });
  return found == entries.end() ? std::string_view() : (*found)->gives;
}

// The entry that makes a member a dict of settings, or null.
inline const Entry* settings_entry(const Entries& entries) {
  const auto found = std::ranges::find_if(
      entries, [](const Entry* entry) { return !entry->settings.allow.empty(); });
  return found == entries.end() ? nullptr : *found;
}

// Whether a mention needs the capability, or a path among the arguments does.
inline bool can_need(const Entries& entries, Capability capability) {
  const auto takes_such_path = [capability](const ArgumentRule& rule) {
    return (rule.kind == ArgumentKind::kReadPath && capability == Capability::kReadFile) ||
           (rule.kind == ArgumentKind::kWritePath && capability == Capability::kWriteFile);
  };
  return std::ranges::any_of(entries, [&](const Entry* entry) {
    return std::ranges::find(entry->needs, capability) != entry->needs.end() ||
           std::ranges::any_of(entry->arguments, takes_such_path);
  });
}

// Such a callable is safe only where we see its call.
inline bool must_be_called(const Entries& entries) {
  return std::ranges::any_of(entries, [](const Entry* entry) {
    return !entry->arguments.empty() || entry->returns == Returns::kType;
  });
}

}  // namespace snipgate
