// The entries of a TOML file and the errors in it, each with its place.
#pragma once

#include <cstdint>
#include <string>

namespace snipgate {

// Lines and columns start at 1, columns count code points, and the end is exclusive.
struct TomlPlace {
  std::uint32_t line = 1;
  std::uint32_t column = 1;
  std::uint32_t end_line = 1;
  std::uint32_t end_column = 1;

  bool operator==(const TomlPlace&) const = default;
};

// A key with its value, or one text in its list.
struct TomlEntry {
  // Dotted, as in "imports.allow".
  std::string key;
  // Empty unless it is a text.
  std::string text;
  TomlPlace place;
  bool is_element = false;
};

enum class TomlErrorKind : std::uint8_t {
  kSyntax,
  kUnknownKey,
  kWrongType,
  kOutOfRange,
  kBadValue,
  kBadPattern,
  kCycle,
  kNoParent,
  kBadTables,
  kUnknownModule,
  kUnknownMember,
  // The file that this one extends has an error of its own.
  kInParent,
};

struct TomlError {
  TomlErrorKind kind = TomlErrorKind::kBadValue;
  std::string message;
  // What was probably meant, if anything is close.
  std::string nearest;
  // The dotted key, and the wrong text under it, where they are known.
  std::string key;
  std::string text;
  TomlPlace place;

  std::string full_message() const {
    return nearest.empty() ? message : message + "; did you mean `" + nearest + "`?";
  }
};

}  // namespace snipgate
