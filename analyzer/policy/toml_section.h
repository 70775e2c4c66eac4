// Strict reading of TOML: a wrong type or an unknown key is an error with a file and a line.
#pragma once

#include <toml++/toml.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "analyzer/policy/toml_error.h"

namespace snipgate {

// One TOML file, and the errors found in it.
class TomlFile {
 public:
  TomlFile(std::string_view path, std::string_view text);

  const toml::table& root() const { return root_; }
  // The first error, with its file and line.
  const std::optional<std::string>& error() const { return error_; }
  const std::vector<TomlError>& errors() const { return errors_; }
  // Whether further errors are dropped.
  bool is_full() const;
  std::string place(const toml::source_region& where) const;
  void fail(const toml::source_region& where, std::string_view message);
  void fail(const toml::source_region& where, TomlError error);

 private:
  std::string path_;
  toml::table root_;
  std::optional<std::string> error_;
  std::vector<TomlError> errors_;
};

// One table of a file. A key that is absent or wrong reads as nothing.
class TomlSection {
 public:
  explicit TomlSection(TomlFile& file) : TomlSection(file, file.root(), "") {}

  std::optional<bool> flag(std::string_view key);
  std::optional<std::int64_t> integer(std::string_view key, std::int64_t least, std::int64_t most);
  std::optional<std::string> text(std::string_view key);
  std::optional<std::vector<std::string>> texts(std::string_view key);
  // The index in `options` of the key's text, or of each of its texts.
  std::optional<std::size_t> choice(std::string_view key,
                                    std::span<const std::string_view> options);
  std::optional<std::vector<std::size_t>> choices(std::string_view key,
                                                  std::span<const std::string_view> options);
  // An absent table reads as an empty one.
  TomlSection section(std::string_view key);
  std::vector<TomlSection> sections(std::string_view key);
  std::vector<std::string_view> keys() const;
  // Every key of this table and of the tables in it, named from here, in the order of the file.
  std::vector<TomlEntry> written() const;
  TomlPlace place() const;

  // "file:line" of a key that is there.
  std::string place(std::string_view key) const { return file_->place(table_->get(key)->source()); }
  void ignore(std::string_view key) { find(key); }
  void fail(std::string_view key, std::string_view message);
  // The message is put after the key's name. If the key has a list, the error is placed at the
  // element that equals its `text`.
  void fail(std::string_view key, TomlError error);
  // Fails on a key that nothing has asked for.
  void finish();

 private:
  TomlSection(TomlFile& file, const toml::table& table, std::string prefix)
      : file_(&file), table_(&table), prefix_(std::move(prefix)) {}

  const toml::node* find(std::string_view key);
  void fail_at(const toml::source_region& where, std::string_view key, TomlError error);
  std::optional<std::size_t> index_in(std::string_view key, std::string_view value,
                                      std::span<const std::string_view> options);

  TomlFile* file_;
  const toml::table* table_;
  std::string prefix_;
  std::vector<std::string_view> asked_;
};

}  // namespace snipgate
