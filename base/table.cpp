// The cells and types of a table's columns.
#include "base/table.h"

#include <re2/re2.h>
#include <utf8proc.h>

#include <array>
#include <stdexcept>

#include "base/columnar.h"
#include "base/re2_text.h"

namespace snipgate {
namespace {

constexpr std::array<std::string_view, 6> kTypeNames = {"integer",  "float",    "boolean",
                                                        "datetime", "duration", "text"};

}  // namespace

ColumnCells::ColumnCells(ColumnBuffers buffers)
    : buffers_(std::make_shared<const ColumnBuffers>(std::move(buffers))) {}

const ColumnBuffers& ColumnCells::buffers() const {
  static const ColumnBuffers kNone;
  return buffers_ ? *buffers_ : kNone;
}

std::size_t ColumnCells::size() const { return buffers().rows; }

std::string_view ColumnCells::view(std::size_t row, std::string& scratch) const {
  return row < size() ? buffers_->cell(row, scratch) : throw std::out_of_range("no such row");
}

std::string ColumnCells::operator[](std::size_t row) const {
  std::string scratch;
  return std::string(view(row, scratch));
}

bool is_utf8(std::string_view text) {
  const auto* at = reinterpret_cast<const utf8proc_uint8_t*>(text.data());
  for (const auto* end = at + text.size(); at != end;) {
    utf8proc_int32_t point = 0;
    const utf8proc_ssize_t size = *at < 0x80 ? 1 : utf8proc_iterate(at, end - at, &point);
    if (size <= 0) {
      return false;
    }
    at += size;
  }
  return true;
}

std::string_view name_of(ColumnType type) { return kTypeNames.at(static_cast<std::size_t>(type)); }

std::optional<ColumnType> column_type_named(std::string_view name) {
  for (std::size_t index = 0; index < kTypeNames.size(); ++index) {
    if (kTypeNames[index] == name) {
      return static_cast<ColumnType>(index);
    }
  }
  return std::nullopt;
}

bool is_plain_dtype(std::string_view name) {
  static const RE2 pattern(
      R"((?:u?int|U?Int|[fF]loat)(?:8|16|32|64)|bool|boolean|str|string|object|category|decimal)"
      R"(|timedelta64\[(?:s|ms|us|ns)\]|period\[[\w-]{1,16}\])"
      R"(|interval\[(?:u?int|float)64, (?:left|right|both|neither)\])"
      R"(|datetime64\[(?:s|ms|us|ns)(?:, [A-Z][\w/+:-]{0,63})?\])");
  return RE2::FullMatch(re2_text(name), pattern);
}

bool is_negative_number(std::string_view cell) {
  static const RE2 pattern(R"(-(?:inf|Infinity|\d+(?:\.\d*)?(?:[eE][+-]?\d+)?)"
                           R"((?:j|/\d+| [a-z]+(?:,? \+?\d+:\d\d:\d\d(?:\.\d+)?)?)?))");
  return RE2::FullMatch(re2_text(cell), pattern);
}

bool fits(ColumnType type, std::string_view cell) {
  if (cell.empty()) {
    return true;
  }
  switch (type) {
    case ColumnType::kInteger: {
      static const RE2 pattern(R"(-?\d+)");
      return RE2::FullMatch(re2_text(cell), pattern);
    }
    case ColumnType::kFloat: {
      static const RE2 pattern(R"(-?(?:\d+(?:\.\d*)?(?:e[+-]?\d+)?|inf)|nan)");
      return RE2::FullMatch(re2_text(cell), pattern);
    }
    case ColumnType::kBoolean:
      return cell == "True" || cell == "False";
    case ColumnType::kDatetime: {
      static const RE2 pattern(
          R"(-?\d+-\d\d-\d\d(?: \d\d:\d\d:\d\d(?:\.\d+)?(?:[+-]\d\d:\d\d(?::\d\d(?:\.\d+)?)?)?)?)");
      return RE2::FullMatch(re2_text(cell), pattern);
    }
    case ColumnType::kDuration: {
      static const RE2 pattern(R"(-?\d+ days(?: \+?\d\d:\d\d:\d\d(?:\.\d+)?)?)");
      return RE2::FullMatch(re2_text(cell), pattern);
    }
    case ColumnType::kText:
      return is_utf8(cell) && cell.find('\0') == std::string_view::npos;
  }
  return false;
}

}  // namespace snipgate
