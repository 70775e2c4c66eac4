// Lists the settings of a policy as plain values, for `policy show`, lint and diff.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "analyzer/policy/setting_list.h"

namespace snipgate {

struct Setting {
  enum class Type : std::uint8_t { kUnset, kFlag, kNumber, kText, kList };

  std::string full_key() const { return section.empty() ? key : section + "." + key; }
  bool operator==(const Setting&) const = default;

  // Empty at the top of the file.
  std::string section;
  // It may have a dot, as in "modules.pd".
  std::string key;
  Type type = Type::kUnset;
  // A number, a flag, a minor version of Python, or the index of a choice.
  std::size_t number = 0;
  // The value as text, unless it is a list.
  std::string text;
  std::vector<std::string> entries;
  // Whether the list replaces the parent policy's, and does not add to it.
  bool replaces = false;
};

// A visitor for `visit_settings`. A subclass adds `modules` and `rules`, whose keys vary.
class SettingLister {
 public:
  using Texts = std::vector<std::string>;
  using Options = std::span<const std::string_view>;
  using enum Setting::Type;

  virtual ~SettingLister() = default;

  void enter(std::string_view name) { section_ = name; }
  void python(const std::optional<int>& value) {
    add("python", value ? kText : kUnset, value.value_or(kNewestPython),
        value ? kPythonNames.at(*value - kOldestPython) : "unset");
  }
  void use(std::string_view key, ResultUse value) {
    const auto index = static_cast<std::size_t>(value);
    add(key, kText, index, kResultUseNames.at(index));
  }
  void flag(std::string_view key, bool value) {
    add(key, kFlag, value ? 1 : 0, value ? "true" : "false");
  }
  void number(std::string_view key, std::size_t value, std::int64_t /*least*/,
              std::int64_t /*most*/) {
    add(key, kNumber, value, std::to_string(value));
  }
  void paths(std::string_view key, const Texts& values) { add_list(key) = values; }
  virtual void addresses(std::string_view key, const Texts& values) { paths(key, values); }
  void names(std::string_view key, const Texts& values) { paths(key, values); }
  void domains(std::string_view key, const Texts& values) { paths(key, values); }
  virtual void folders(std::string_view key, const Texts& values) { paths(key, values); }
  void choices(std::string_view key, const Texts& values, Options /*all*/) { paths(key, values); }
  void selection(std::string_view key, const Texts& values, Options /*all*/) {
    paths(key, values);
    settings.back().replaces = true;
  }
  void patterns(std::string_view key, const std::vector<Pattern>& values) {
    Texts& entries = add_list(key);
    for (const Pattern& pattern : values) {
      entries.push_back(pattern.text());
    }
  }

  std::vector<Setting> settings;

 protected:
  Setting& add(std::string_view key, Setting::Type type, std::size_t value, std::string_view text) {
    return settings.emplace_back(
        Setting{section_, std::string(key), type, value, std::string(text)});
  }
  Texts& add_list(std::string_view key) { return add(key, kList, 0, "").entries; }

 private:
  std::string section_;
};

template <typename Lister>
std::vector<Setting> list_settings(const Policy& policy) {
  Lister lister;
  visit_settings(policy, lister);
  return std::move(lister.settings);
}

}  // namespace snipgate
