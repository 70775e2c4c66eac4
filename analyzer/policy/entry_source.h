// Supplies the fields of an entry, from TOML or from the compiled tables.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "analyzer/policy/bytes.h"
#include "analyzer/policy/pattern.h"
#include "analyzer/policy/toml_section.h"

namespace snipgate {

// Has the interface of a TomlSection. Reading TOML, it validates each value and records it; reading
// a record, it returns the same values in the same order. So one function reads an entry both ways,
// and the compiled form needs no list of fields of its own.
class EntrySource {
 public:
  using Options = std::span<const std::string_view>;

  EntrySource(TomlSection& section, ByteWriter& record) : toml_(&section), record_(&record) {}
  explicit EntrySource(ByteReader& replay) : replay_(&replay) {}

  std::optional<bool> flag(std::string_view key) { return ask(&TomlSection::flag, key); }
  std::optional<std::int64_t> integer(std::string_view key, std::int64_t least, std::int64_t most) {
    return ask(&TomlSection::integer, key, least, most);
  }
  std::optional<std::string> text(std::string_view key) { return ask(&TomlSection::text, key); }
  std::optional<std::vector<std::string>> texts(std::string_view key) {
    return ask(&TomlSection::texts, key);
  }
  std::optional<std::size_t> choice(std::string_view key, Options options) {
    return ask(&TomlSection::choice, key, options);
  }
  std::optional<std::vector<std::size_t>> choices(std::string_view key, Options options) {
    return ask(&TomlSection::choices, key, options);
  }
  // A recorded pattern is known to be valid, so it is not compiled before its first use.
  Pattern pattern(std::string_view key) {
    Pattern found(text(key).value_or(""));
    if (toml_ != nullptr && found.error()) {
      fail(key, "must be an RE2 pattern");
    }
    return found;
  }

  // What `read` makes of the table under `key`.
  template <typename T>
  T section(std::string_view key, T (*read)(EntrySource&)) {
    return toml_ == nullptr ? read(*this) : inside(toml_->section(key), read);
  }
  // The same for each of a list of tables.
  template <typename T>
  std::vector<T> sections(std::string_view key, T (*read)(EntrySource&)) {
    std::vector<T> found;
    if (toml_ == nullptr) {
      for (auto left = replay_->take<std::size_t>(); left > 0; --left) {
        found.push_back(read(*this));
      }
      return found;
    }
    std::vector<TomlSection> tables = toml_->sections(key);
    record_->put(tables.size());
    for (TomlSection& table : tables) {
      found.push_back(inside(std::move(table), read));
    }
    return found;
  }

  void fail(std::string_view key, std::string_view message) {
    if (toml_ != nullptr) {
      toml_->fail(key, message);
    }
  }

 private:
  template <typename T, typename... Parameters>
  T ask(T (TomlSection::*question)(Parameters...), Parameters... arguments) {
    if (toml_ == nullptr) {
      return replay_->take<T>();
    }
    T answer = (toml_->*question)(arguments...);
    record_->put(answer);
    return answer;
  }

  template <typename T>
  T inside(TomlSection table, T (*read)(EntrySource&)) {
    EntrySource source(table, *record_);
    T value = read(source);
    table.finish();
    return value;
  }

  TomlSection* toml_ = nullptr;
  ByteWriter* record_ = nullptr;
  ByteReader* replay_ = nullptr;
};

}  // namespace snipgate
