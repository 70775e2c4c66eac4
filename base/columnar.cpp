// Writes a validated table in the columnar format.
#include "base/columnar.h"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

namespace snipgate {
namespace {

constexpr auto kRawTypes = std::to_array<RawType>({
    {"|b1", "bool", "boolean"},
    {"|i1", "int8", "Int8"},
    {"<i2", "int16", "Int16"},
    {"<i4", "int32", "Int32"},
    {"<i8", "int64", "Int64"},
    {"|u1", "uint8", "UInt8"},
    {"<u2", "uint16", "UInt16"},
    {"<u4", "uint32", "UInt32"},
    {"<u8", "uint64", "UInt64"},
    {"<f4", "float32", ""},
    {"<f8", "float64", "Float64"},
    {"<M8[s]", "datetime64[s]", "", 1},
    {"<M8[ms]", "datetime64[ms]", "", 1000},
    {"<M8[us]", "datetime64[us]", "", 1'000'000},
    {"<M8[ns]", "datetime64[ns]", "", 1'000'000'000},
    {"<m8[s]", "timedelta64[s]", "", 1},
    {"<m8[ms]", "timedelta64[ms]", "", 1000},
    {"<m8[us]", "timedelta64[us]", "", 1'000'000},
    {"<m8[ns]", "timedelta64[ns]", "", 1'000'000'000},
});

constexpr std::size_t kBuffersPerColumn = 4;

std::array<const std::string*, kBuffersPerColumn> buffers_of(const TableColumn& column) {
  const ColumnBuffers& it = column.cells.buffers();
  return {&it.values, &it.missing, &it.text.bytes, &it.categories.bytes};
}

// `position` is that of the column's first buffer, and is moved past its last.
nlohmann::json array_part(const TableColumn& column, std::size_t& position) {
  const ColumnBuffers& it = column.cells.buffers();
  const auto buffer_part = [&position](const char* kind, std::string_view dtype, std::size_t size) {
    position += size;
    return nlohmann::json{
        {"kind", kind}, {"dtype", dtype}, {"begin", position - size}, {"end", position}};
  };
  // In the order of buffers_of.
  auto values = buffer_part("raw", it.raw != nullptr ? it.raw->code : "", it.values.size());
  const auto missing = buffer_part("raw", "|b1", it.missing.size());
  const auto text = buffer_part("text", "object", it.text.bytes.size());
  const auto categories = buffer_part("text", "object", it.categories.bytes.size());

  nlohmann::json part = {{"kind", "formatted"}, {"type", column.type}, {"dtype", column.dtype}};
  switch (it.layout) {
    case ColumnBuffers::Layout::kRaw:
      return values;
    case ColumnBuffers::Layout::kMasked:
      return {
          {"kind", "masked"}, {"dtype", column.dtype}, {"values", values}, {"missing", missing}};
    case ColumnBuffers::Layout::kZoned:
      return {{"kind", "zoned"}, {"values", values}, {"zone", it.zone}};
    case ColumnBuffers::Layout::kCodes:
      part["codes"] = values;
      break;
    case ColumnBuffers::Layout::kText:
      part["cells"] = text;
      if (!it.missing.empty()) {
        part["cells"]["missing"] = missing;
      }
  }
  if (column.categories) {
    part["categories"] = {{"values", categories},
                          {"ordered", column.categories->ordered},
                          {"dtype", column.categories->dtype}};
  }
  return part;
}

}  // namespace

const RawType* raw_type_named(std::string_view code) {
  const auto found = std::ranges::find(kRawTypes, code, &RawType::code);
  return found == kRawTypes.end() ? nullptr : &*found;
}

void drop_categories(TableColumn& column) {
  if (!column.categories) {
    return;
  }
  const ColumnBuffers& before = column.cells.buffers();
  ColumnBuffers after{.rows = before.rows};
  std::string scratch;
  for (std::size_t row = 0; row < before.rows; ++row) {
    const std::string_view cell = before.cell(row, scratch);
    after.text.push_back(cell);
    after.missing +=
        static_cast<char>(cell.empty() && !std::ranges::binary_search(column.empty_texts, row));
  }
  column.cells = ColumnCells(std::move(after));
  column.categories.reset();
}

std::string columnar_head(const ResultTable& table) {
  using nlohmann::json;
  json names = json::array();
  json arrays = json::array();
  std::size_t position = 0;
  for (const TableColumn& column : table.columns) {
    names.push_back(column.name);
    arrays.push_back(array_part(column, position));
  }
  const json unnamed = json::array({nullptr});
  const json labels = {{"kind", "listed"}, {"dtype", "object"}, {"values", std::move(names)}};
  const json head = {{"index", {{"names", unnamed}, {"range", {0, table.rows, 1}}}},
                     {"columns", {{"names", unnamed}, {"levels", json::array({labels})}}},
                     {"arrays", std::move(arrays)}};
  return "\x89snipgate-packed 1\n" + head.dump() + "\n";
}

const std::string* columnar_buffer(const ResultTable& table, std::size_t index) {
  const std::size_t column = index / kBuffersPerColumn;
  return column < table.columns.size()
             ? buffers_of(table.columns[column]).at(index % kBuffersPerColumn)
             : nullptr;
}

}  // namespace snipgate
