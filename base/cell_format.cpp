// Formats the cells of a column exactly as pandas' `to_csv` does.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <cmath>
#include <iterator>

#include "base/columnar.h"

namespace snipgate {
namespace {

constexpr std::int64_t kSecondsPerDay = 86'400;
constexpr int kWholeDays = -1;

// As numpy: the fewest digits that give the number back, and a point unless there is an exponent.
template <typename Float>
void append_float(std::string& out, Float number, int scientific_from) {
  if (std::isnan(number)) {
    return;
  }
  std::array<char, 32> room{};
  const std::string_view text(room.data(), std::to_chars(room.data(), room.data() + room.size(),
                                                         number, std::chars_format::scientific)
                                               .ptr);
  const double size = std::abs(number);
  if (size != 0 && (size < 1e-4 || size >= (scientific_from == 6 ? 1e6 : 1e16))) {
    out += text;
    return;
  }
  const std::size_t mark = text.find('e');
  // In this range an exponent has two digits.
  const int power = ((text[mark + 2] - '0') * 10) + (text[mark + 3] - '0');
  const std::size_t sign = std::signbit(number) ? 1 : 0;
  const std::string_view rest = text.substr(0, mark).substr(std::min(sign + 2, mark));
  out += text.substr(0, sign);
  if (text[mark + 1] == '-') {
    out.append("0.").append(power - 1, '0').append(1, text[sign]).append(rest);
    return;
  }
  const std::size_t whole = std::min<std::size_t>(power, rest.size());
  out.append(1, text[sign]).append(rest.substr(0, whole)).append(power - whole, '0').append(".");
  out += whole < rest.size() ? rest.substr(whole) : "0";
}

// Only `days` is ever negative.
struct TimeParts {
  TimeParts(std::int64_t ticks, std::int64_t ticks_per_second) {
    const std::int64_t per_day = kSecondsPerDay * ticks_per_second;
    const std::int64_t rest = ((ticks % per_day) + per_day) % per_day;
    days = (ticks - rest) / per_day;
    seconds = rest / ticks_per_second;
    nanoseconds = rest % ticks_per_second * (1'000'000'000 / ticks_per_second);
  }

  // The fewest of 0, 3, 6 and 9 that show the fraction.
  int digits() const {
    return nanoseconds % 1000 != 0        ? 9
           : nanoseconds % 1'000'000 != 0 ? 6
           : nanoseconds != 0             ? 3
                                          : 0;
  }
  // Outside a column of times without a zone, pandas never writes milliseconds alone.
  int own_digits() const { return digits() == 3 ? 6 : digits(); }

  std::int64_t days;
  std::int64_t seconds;
  std::int64_t nanoseconds;
};

void append_clock(std::string& out, const TimeParts& time, int digits) {
  fmt::format_to(std::back_inserter(out), "{:02}:{:02}:{:02}", time.seconds / 3600,
                 time.seconds / 60 % 60, time.seconds % 60);
  if (digits > 0) {
    fmt::format_to(std::back_inserter(out), ".{:09}", time.nanoseconds);
    out.resize(out.size() - 9 + digits);
  }
}

void append_datetime(std::string& out, const TimeParts& time, int digits) {
  const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(time.days))};
  fmt::format_to(std::back_inserter(out), "{}-{:02}-{:02}", static_cast<int>(date.year()),
                 static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()));
  if (digits != kWholeDays) {
    append_clock(out += ' ', time, digits);
  }
}

void append_time(std::string& out, const ColumnBuffers& column, std::size_t row) {
  const std::int64_t ticks = column.integer_at(row);
  const std::int64_t per_second = column.raw->ticks_per_second;
  if (ticks == kNotATime) {
    return;
  }
  if (column.layout == ColumnBuffers::Layout::kZoned) {
    const int minutes = number_at<std::int16_t>(column.offsets, row);
    const TimeParts local(ticks + (per_second * 60 * minutes), per_second);
    append_datetime(out, local, local.own_digits());
    fmt::format_to(std::back_inserter(out), "{}{:02}:{:02}", minutes < 0 ? '-' : '+',
                   std::abs(minutes) / 60, std::abs(minutes) % 60);
    return;
  }
  const TimeParts time(ticks, per_second);
  const int digits = column.chunk_digits[row / column.chunk_rows];
  if (column.raw->kind() == 'M') {
    append_datetime(out, time, digits);
    return;
  }
  fmt::format_to(std::back_inserter(out), "{} days", time.days);
  if (digits != kWholeDays) {
    append_clock(out += time.days < 0 ? " +" : " ", time, time.own_digits());
  }
}

void append_raw(std::string& out, const ColumnBuffers& column, std::size_t row) {
  const std::size_t width = column.raw->width();
  switch (column.raw->kind()) {
    case 'b':
      out += column.values[row] != 0 ? "True" : "False";
      return;
    case 'i':
      out += fmt::format_int(column.integer_at(row)).c_str();
      return;
    case 'u': {
      std::uint64_t number = 0;
      std::memcpy(&number, &column.values[row * width], width);
      out += fmt::format_int(number).c_str();
      return;
    }
    case 'f':
      if (width == sizeof(float)) {
        append_float(out, number_at<float>(column.values, row), column.scientific_from);
      } else {
        append_float(out, number_at<double>(column.values, row), column.scientific_from);
      }
      return;
    default:
      append_time(out, column, row);
  }
}

}  // namespace

std::int64_t ColumnBuffers::integer_at(std::size_t row) const {
  switch (raw->width()) {
    case 1:
      return number_at<std::int8_t>(values, row);
    case 2:
      return number_at<std::int16_t>(values, row);
    case 4:
      return number_at<std::int32_t>(values, row);
    default:
      return number_at<std::int64_t>(values, row);
  }
}

std::string_view ColumnBuffers::cell(std::size_t row, std::string& scratch) const {
  if (layout == Layout::kText) {
    return text[row];
  }
  if (layout == Layout::kCodes) {
    const std::int64_t code = integer_at(row);
    return code < 0 ? "" : categories[static_cast<std::size_t>(code)];
  }
  scratch.clear();
  if (missing.empty() || missing[row] == 0) {
    append_raw(scratch, *this, row);
  }
  return scratch;
}

void ColumnBuffers::choose_time_formats(std::size_t table_columns) {
  constexpr std::size_t kChunkCells = 100'000;
  chunk_rows = std::max<std::size_t>(kChunkCells / table_columns, 1);
  chunk_digits.assign((rows + chunk_rows - 1) / chunk_rows, kWholeDays);
  for (std::size_t row = 0; row < rows; ++row) {
    const auto ticks = number_at<std::int64_t>(values, row);
    if (ticks == kNotATime) {
      continue;
    }
    if (const TimeParts time(ticks, raw->ticks_per_second); time.seconds + time.nanoseconds != 0) {
      int& digits = chunk_digits[row / chunk_rows];
      digits = std::max(digits, time.digits());
    }
  }
}

}  // namespace snipgate
