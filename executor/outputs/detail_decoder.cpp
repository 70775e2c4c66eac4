#include "executor/outputs/detail_decoder.h"

#include <algorithm>
#include <span>

#include "executor/frames.h"

namespace snipgate::executor {
namespace {

// None, unless the cell of each passes `test`.
std::vector<std::size_t> rows_in(std::string_view list, const TableColumn& column,
                                 bool (*test)(std::string_view)) {
  std::vector<std::size_t> rows;
  while (!list.empty()) {
    const std::size_t end = std::min(list.find(' '), list.size());
    const std::optional<std::uint64_t> row = decode_number(list.substr(0, end));
    if (column.type != "text" || !row || *row >= column.cells.size() || !test(column.cells[*row]) ||
        (!rows.empty() && *row <= rows.back())) {
      return {};
    }
    rows.push_back(*row);
    list.remove_prefix(std::min(end + 1, list.size()));
  }
  return rows;
}

std::optional<ColumnCategories> categories_in(std::span<const std::string_view> fields,
                                              const TableColumn& column, std::uint64_t most) {
  if (fields.size() < 2 || fields.size() - 2 > most || column.dtype != "category") {
    return std::nullopt;
  }
  const auto values = fields.subspan(2);
  if (!std::ranges::all_of(
          values, [&](std::string_view it) { return fits(*column_type_named(column.type), it); })) {
    return std::nullopt;
  }
  return ColumnCategories{{values.begin(), values.end()},
                          fields[0] == "1",
                          std::string(is_plain_dtype(fields[1]) ? fields[1] : "")};
}

}  // namespace

std::optional<ErrorCode> add_column_details(const std::vector<std::string_view>& payloads,
                                            std::uint64_t csv_bytes, const TableLimits& limits,
                                            ResultTable& table) {
  constexpr std::size_t kOtherFields = 5;
  std::uint64_t bytes = limits.bytes - std::min(csv_bytes, limits.bytes);
  std::uint64_t cells =
      limits.cells - std::min<std::uint64_t>(table.rows * table.columns.size(), limits.cells);
  for (const std::string_view payload : payloads) {
    if (payload.size() > bytes) {
      return ErrorCode::kTableBytes;
    }
    const auto fields = decode_fields(payload, std::min(cells, bytes) + kOtherFields);
    if (!fields) {
      return ErrorCode::kTableCells;
    }
    if (fields->size() < 3) {
      continue;
    }
    const std::optional<std::uint64_t> place = decode_number(fields->front());
    if (!place || *place >= table.columns.size()) {
      continue;
    }
    TableColumn& column = table.columns[*place];
    column.empty_texts =
        rows_in((*fields)[1], column, [](std::string_view it) { return it.empty(); });
    column.negative_numbers = rows_in((*fields)[2], column, is_negative_number);
    column.categories = categories_in(std::span(*fields).subspan(3), column, limits.rows);
    bytes -= payload.size();
    cells -= column.categories ? column.categories->values.size() : 0;
  }
  return std::nullopt;
}

}  // namespace snipgate::executor
