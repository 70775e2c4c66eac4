#include "executor/outputs/table_decoder.h"

#include <algorithm>

#include "executor/frames.h"

namespace snipgate::executor {
namespace {

bool take_byte(std::string_view& csv, char byte) {
  if (!csv.starts_with(byte)) {
    return false;
  }
  csv.remove_prefix(1);
  return true;
}

// A carriage return is an ordinary character: older Pythons do not quote it.
std::optional<std::string> take_cell(std::string_view& csv) {
  if (!take_byte(csv, '"')) {
    std::string cell(csv.substr(0, csv.find_first_of(",\n\"")));
    csv.remove_prefix(cell.size());
    return cell;
  }
  std::string cell;
  while (true) {
    const std::size_t quote = csv.find('"');
    if (quote == std::string_view::npos) {
      return std::nullopt;
    }
    cell += csv.substr(0, quote);
    csv.remove_prefix(quote + 1);
    if (!take_byte(csv, '"')) {
      return cell;
    }
    cell += '"';
  }
}

bool take_line(std::string_view& csv, std::vector<TableColumn>& columns, bool is_header) {
  for (TableColumn& column : columns) {
    if (&column != &columns.front() && !take_byte(csv, ',')) {
      return false;
    }
    std::optional<std::string> cell = take_cell(csv);
    if (!cell || !fits(is_header ? ColumnType::kText : *column_type_named(column.type), *cell)) {
      return false;
    }
    if (is_header) {
      column.name = std::move(*cell);
    } else {
      column.cells.push_back(std::move(*cell));
    }
  }
  return take_byte(csv, '\n');
}

tl::expected<ResultTable, ErrorCode> decode_shape(std::string_view shape,
                                                  const TableLimits& limits) {
  const auto fields = decode_fields(shape, shape.size());
  const auto rows = fields && !fields->empty() ? decode_number(fields->front()) : std::nullopt;
  if (!rows) {
    return tl::unexpected(ErrorCode::kMalformedOutput);
  }
  const std::size_t columns = fields->size() - 1;
  if (*rows > limits.rows) {
    return tl::unexpected(ErrorCode::kTableRows);
  }
  if (columns > limits.columns) {
    return tl::unexpected(ErrorCode::kTableColumns);
  }
  if (columns > 0 && *rows > limits.cells / columns) {
    return tl::unexpected(ErrorCode::kTableCells);
  }
  ResultTable table{.rows = *rows};
  for (std::size_t index = 1; index <= columns; ++index) {
    const std::string_view field = (*fields)[index];
    const std::size_t space = std::min(field.find(' '), field.size());
    const auto type = column_type_named(field.substr(0, space));
    const std::string_view dtype = field.substr(std::min(space + 1, field.size()));
    if (!type) {
      return tl::unexpected(ErrorCode::kMalformedOutput);
    }
    table.columns.push_back({.type = std::string(name_of(*type)),
                             .dtype = std::string(is_plain_dtype(dtype) ? dtype : "")});
  }
  return table;
}

}  // namespace

tl::expected<ResultTable, ErrorCode> decode_table(std::string_view shape, std::string_view csv,
                                                  const TableLimits& limits) {
  auto table = decode_shape(shape, limits);
  if (!table) {
    return table;
  }
  if (csv.size() > limits.bytes) {
    return tl::unexpected(ErrorCode::kTableBytes);
  }
  // Every cell takes at least a byte, so a claimed size is not believed beyond that.
  if (table->rows * table->columns.size() > csv.size()) {
    return tl::unexpected(ErrorCode::kMalformedOutput);
  }
  for (TableColumn& column : table->columns) {
    column.cells.reserve(table->rows);
  }
  for (std::size_t line = 0; line <= table->rows; ++line) {
    if (!take_line(csv, table->columns, line == 0)) {
      return tl::unexpected(ErrorCode::kMalformedOutput);
    }
  }
  if (!csv.empty()) {
    return tl::unexpected(ErrorCode::kMalformedOutput);
  }
  return table;
}

std::optional<double> measure_of(ErrorCode cause, std::string_view shape, std::string_view csv) {
  const auto fields = decode_fields(shape, shape.size());
  if (!fields || fields->empty()) {
    return std::nullopt;
  }
  const auto rows = static_cast<double>(decode_number(fields->front()).value_or(0));
  const auto columns = static_cast<double>(fields->size() - 1);
  switch (cause) {
    case ErrorCode::kTableRows:
      return rows;
    case ErrorCode::kTableColumns:
      return columns;
    case ErrorCode::kTableCells:
      return rows * columns;
    case ErrorCode::kTableBytes:
      return static_cast<double>(csv.size());
    default:
      return std::nullopt;
  }
}

}  // namespace snipgate::executor
