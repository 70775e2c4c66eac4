// The columnar format, and a column as the host holds it. executor/harness/columnar.py is the
// codec.
//
// A value is a signature line, a head (one line of JSON) and its buffers, back to back. The child
// sends the head and each buffer as frames of their own. Numbers are little-endian.
//
//   head    {"index": INDEX, "columns": INDEX, "arrays": [ARRAY]}       a DataFrame
//           {"index": INDEX, "name": SCALAR, "arrays": [ARRAY]}         a Series
//           {"shape": [N], "values": ARRAY}    {"value": SCALAR}        an ndarray; anything else
//   INDEX   {"names": [SCALAR], "range": [START, STOP, STEP]}, or with "levels": [ARRAY]
//   SCALAR  a plain JSON value, or [TAG, VALUE], such as ["Decimal", "1.10"]
//   ARRAY   {"kind": KIND, ...}; "begin" and "end" give a buffer's place behind the head
//
//   raw        dtype (numpy's, as "<i8"), begin, end. NaN and NaT are the missing values.
//   masked     dtype (pandas', as "Int64"), values: raw, missing: raw booleans
//   zoned      values: raw times in UTC, zone
//   text       dtype, begin, end: UTF-8 with a NUL after each cell; [missing: raw booleans, null]
//   category   codes: raw, with -1 for missing; categories: INDEX; ordered
//   period     dtype, ordinals: raw
//   interval   left: ARRAY, right: ARRAY, closed
//   listed     dtype, values: [SCALAR]
//   formatted  type (a ColumnType), dtype, and either cells: text, as pandas writes them to CSV,
//              [negative: raw booleans, for numbers among texts]; or codes: raw, as in `category`;
//              [categories: {values: text, ordered, dtype}]
//
// An input may use all but `formatted`. A result is a DataFrame with a range from 0 as its index,
// one level of text as its labels, and only these arrays:
//
//   raw        booleans, integers, float32 with "scientific_from" (the power of ten from which its
//              numpy writes an exponent), float64, and times and durations up to kMostSeconds
//   masked     booleans, integers and float64 without NaN; zero under the mask
//   zoned      with "offsets": raw int16, the minutes ahead of UTC; zero for NaT
//   formatted  everything else; a missing cell is empty
//
// The host takes a result's buffers in order, without reading "begin" and "end": the labels, then
// each array's as listed above. It passes on only those that it has validated, under its own head.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "snipgate/table.h"

namespace snipgate {

static_assert(std::endian::native == std::endian::little);

// From 1970, either way. Every pandas can hold such a time, and its year has four digits.
inline constexpr std::int64_t kMostSeconds = 9'200'000'000;
inline constexpr std::int64_t kNotATime = INT64_MIN;

struct RawType {
  // What numpy calls it in a head, and what pandas calls a column without and with a mask.
  std::string_view code;
  std::string_view dtype;
  std::string_view masked_dtype;
  std::int64_t ticks_per_second = 0;

  // numpy's letter: b, i, u, f, M for times or m for durations.
  char kind() const { return code[1]; }
  std::size_t width() const { return code[2] - '0'; }
};

// Null unless a result may use it.
const RawType* raw_type_named(std::string_view code);

template <typename Number>
Number number_at(const std::string& buffer, std::size_t row) {
  Number number;
  std::memcpy(&number, buffer.data() + (row * sizeof number), sizeof number);
  return number;
}

struct TextArray {
  // A NUL follows each text.
  std::string bytes;
  // The offset of each NUL.
  std::vector<std::size_t> ends;

  std::size_t size() const { return ends.size(); }
  std::string_view operator[](std::size_t at) const {
    const std::size_t begin = at == 0 ? 0 : ends[at - 1] + 1;
    return {bytes.data() + begin, ends[at] - begin};
  }
  void push_back(std::string_view text) {
    ends.push_back(bytes.append(text).size());
    bytes += '\0';
  }
};

struct ColumnBuffers {
  // The last two are `formatted`.
  enum class Layout : std::uint8_t { kRaw, kMasked, kZoned, kCodes, kText };

  Layout layout = Layout::kText;
  std::size_t rows = 0;
  // Of `values`, which all but kText have.
  const RawType* raw = nullptr;
  std::string values;
  // A byte for each row, or empty.
  std::string missing;
  TextArray text;
  TextArray categories;
  std::string zone;
  std::string offsets;
  int scientific_from = 16;
  // pandas writes CSV in chunks of rows, and chooses the format of times for each. These are the
  // digits after the second, or -1 for whole days.
  std::size_t chunk_rows = 1;
  std::vector<int> chunk_digits;

  // Of signed integers, codes or ticks.
  std::int64_t integer_at(std::size_t row) const;
  // As pandas writes it to CSV. The view may point into `scratch`.
  std::string_view cell(std::size_t row, std::string& scratch) const;
  // Sets the chunks of a column of times or durations.
  void choose_time_formats(std::size_t table_columns);
};

// Leaves of a categorical only what its cells show.
void drop_categories(TableColumn& column);

// A table in the format is its head, with the signature, followed by its buffers from 0 up to the
// first null. Some are empty.
std::string columnar_head(const ResultTable& table);
const std::string* columnar_buffer(const ResultTable& table, std::size_t index);

}  // namespace snipgate
