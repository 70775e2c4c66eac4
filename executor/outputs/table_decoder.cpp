// Validates the columnar table that the child sent.
#include "executor/outputs/table_decoder.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <unordered_set>
#include <utility>

#include "base/columnar.h"
#include "base/csv.h"
#include "base/json_reader.h"

namespace snipgate::executor {
namespace {

// Generous for the part of one array.
constexpr std::uint64_t kHeadBytesPerColumn = 1024;
constexpr std::uint64_t kHeadValuesPerColumn = 64;
// Keeps the arithmetic on a policy's caps from overflowing.
constexpr std::uint64_t kLargestCap = std::uint64_t{1} << 40U;

struct InvalidTable : std::exception {
  explicit InvalidTable(OutputError given) : error(given) {}
  OutputError error;
};

void require_valid(bool holds) {
  if (!holds) {
    throw InvalidTable({ErrorCode::kMalformedOutput});
  }
}

void require_within(ErrorCode cap, double count, std::uint64_t limit) {
  if (count > static_cast<double>(limit)) {
    throw InvalidTable({cap, count});
  }
}

const std::string& string_at(const nlohmann::json& part, const char* key) {
  return part.at(key).get_ref<const std::string&>();
}

std::string plain_dtype_in(const nlohmann::json& part) {
  return is_plain_dtype(string_at(part, "dtype")) ? string_at(part, "dtype") : "";
}

bool are_booleans(const std::string& buffer) {
  return std::ranges::all_of(buffer, [](char byte) { return byte == 0 || byte == 1; });
}

// A NaN has bits to spare that no CSV shows. Gives whether there was one.
template <typename Float>
bool normalise_nans(std::string& buffer) {
  constexpr Float kNan = std::numeric_limits<Float>::quiet_NaN();
  bool found = false;
  for (std::size_t row = 0; row < buffer.size() / sizeof kNan; ++row) {
    if (std::isnan(number_at<Float>(buffer, row))) {
      std::memcpy(&buffer[row * sizeof kNan], &kNan, sizeof kNan);
      found = true;
    }
  }
  return found;
}

ColumnType column_type_of(const RawType& raw) {
  switch (raw.kind()) {
    case 'b':
      return ColumnType::kBoolean;
    case 'f':
      return ColumnType::kFloat;
    case 'M':
      return ColumnType::kDatetime;
    case 'm':
      return ColumnType::kDuration;
    default:
      return ColumnType::kInteger;
  }
}

// What the details add to the size of the CSV, for the cap on bytes.
std::uint64_t detail_bytes(const TableColumn& column) {
  std::uint64_t bytes = 0;
  for (const auto* rows : {&column.empty_texts, &column.negative_numbers}) {
    for (const std::size_t row : *rows) {
      bytes += fmt::format_int(row).size() + 1;
    }
  }
  const TextArray& categories = column.cells.buffers().categories;
  return bytes + categories.bytes.size() + (3 * categories.size());
}

// Throws InvalidTable, or an exception of the JSON library's for a field that is not as specified.
class TableDecoder {
 public:
  TableDecoder(std::vector<std::string> buffers, const TableLimits& limits)
      : buffers_(std::move(buffers)), limits_(limits) {}

  ResultTable decode(const nlohmann::json& head) {
    const nlohmann::json& rows = head.at("index").at("range").at(1);
    const nlohmann::json& arrays = head.at("arrays");
    require_valid(rows.is_number_unsigned() && arrays.is_array());
    require_within(ErrorCode::kTableRows, rows.get<double>(), std::min(limits_.rows, kLargestCap));
    rows_ = rows.get<std::size_t>();
    columns_ = arrays.size();
    require_within(ErrorCode::kTableColumns, static_cast<double>(columns_), limits_.columns);
    count_cells(static_cast<double>(rows_) * static_cast<double>(columns_));

    ResultTable table{.rows = rows_};
    const TextArray names = take_texts(columns_);
    std::uint64_t details = 0;
    for (std::size_t at = 0; at < columns_; ++at) {
      table.columns.push_back(take_column(arrays[at]));
      table.columns.back().name = names[at];
      details += detail_bytes(table.columns.back());
    }
    require_valid(taken_ == buffers_.size());
    if (const auto bytes = csv_bytes_over(table, details, limits_.bytes)) {
      throw InvalidTable({ErrorCode::kTableBytes, static_cast<double>(*bytes)});
    }
    return table;
  }

 private:
  using Layout = ColumnBuffers::Layout;

  void count_cells(double count) {
    require_within(ErrorCode::kTableCells, cells_ += count, limits_.cells);
  }

  std::string& next_buffer() {
    require_valid(taken_ < buffers_.size());
    return buffers_[taken_];
  }

  std::string take_buffer(std::size_t size) {
    require_valid(next_buffer().size() == size);
    return std::move(buffers_[taken_++]);
  }

  std::string take_mask() {
    std::string mask = take_buffer(rows_);
    require_valid(are_booleans(mask));
    return mask;
  }

  TextArray take_texts(std::size_t count) {
    TextArray texts{.bytes = take_buffer(next_buffer().size())};
    const std::string_view bytes = texts.bytes;
    require_valid(count <= bytes.size() && is_utf8(bytes));
    texts.ends.reserve(count);
    std::size_t begin = 0;
    while (texts.size() < count) {
      texts.ends.push_back(bytes.find('\0', begin));
      require_valid(texts.ends.back() != std::string_view::npos);
      begin = texts.ends.back() + 1;
    }
    require_valid(begin == bytes.size());
    return texts;
  }

  ColumnBuffers take_raw(const nlohmann::json& part, Layout layout) {
    ColumnBuffers it{
        .layout = layout, .rows = rows_, .raw = raw_type_named(string_at(part, "dtype"))};
    require_valid(it.raw != nullptr);
    it.values = take_buffer(rows_ * it.raw->width());
    if (it.raw->kind() == 'b') {
      require_valid(are_booleans(it.values));
    } else if (it.raw->code == "<f8") {
      require_valid(!normalise_nans<double>(it.values) || layout != Layout::kMasked);
    } else if (it.raw->code == "<f4") {
      normalise_nans<float>(it.values);
      require_valid(part.at("scientific_from") == 6 || part.at("scientific_from") == 16);
      it.scientific_from = part.at("scientific_from").get<int>();
    } else if (const std::int64_t most = kMostSeconds * it.raw->ticks_per_second; most != 0) {
      for (std::size_t row = 0; row < rows_; ++row) {
        const auto ticks = number_at<std::int64_t>(it.values, row);
        require_valid(ticks == kNotATime || std::abs(ticks) <= most);
      }
      it.choose_time_formats(columns_);
    }
    return it;
  }

  static TableColumn binary_column(ColumnBuffers it, std::string_view dtype) {
    return {.type = std::string(name_of(column_type_of(*it.raw))),
            .cells = ColumnCells(std::move(it)),
            .dtype = std::string(dtype)};
  }

  TableColumn take_masked(const nlohmann::json& part) {
    ColumnBuffers it = take_raw(part.at("values"), Layout::kMasked);
    const std::string_view dtype = it.raw->masked_dtype;
    require_valid(!dtype.empty());
    it.missing = take_mask();
    for (std::size_t row = 0; row < rows_; ++row) {
      require_valid(it.missing[row] == 0 || it.integer_at(row) == 0);
    }
    return binary_column(std::move(it), dtype);
  }

  TableColumn take_zoned(const nlohmann::json& part) {
    constexpr int kMinutesPerDay = 1440;
    ColumnBuffers it = take_raw(part.at("values"), Layout::kZoned);
    it.zone = string_at(part, "zone");
    const std::string dtype =
        fmt::format("{}, {}]", it.raw->dtype.substr(0, it.raw->dtype.size() - 1), it.zone);
    require_valid(it.raw->kind() == 'M' && is_plain_dtype(dtype));
    it.offsets = take_buffer(rows_ * sizeof(std::int16_t));
    for (std::size_t row = 0; row < rows_; ++row) {
      const int minutes = std::abs(number_at<std::int16_t>(it.offsets, row));
      require_valid(minutes < kMinutesPerDay && (minutes == 0 || it.integer_at(row) != kNotATime));
    }
    return binary_column(std::move(it), dtype);
  }

  ColumnBuffers take_cells(const nlohmann::json& part, ColumnType type, TableColumn& column) {
    ColumnBuffers it{.rows = rows_, .text = take_texts(rows_)};
    it.missing = part.at("cells").contains("missing") ? take_mask() : "";
    const std::string negative = part.contains("negative") ? take_mask() : "";
    bool are_numbers = type == ColumnType::kText;
    for (std::size_t row = 0; row < rows_; ++row) {
      const std::string_view cell = it.text[row];
      if (!it.missing.empty() && it.missing[row] != 0) {
        require_valid(cell.empty());
      } else if (type != ColumnType::kText) {
        require_valid(!cell.empty() && fits(type, cell));
      } else if (cell.empty()) {
        column.empty_texts.push_back(row);
      }
      if (!negative.empty() && negative[row] != 0) {
        are_numbers = are_numbers && is_negative_number(cell);
        column.negative_numbers.push_back(row);
      }
    }
    if (!are_numbers) {
      column.negative_numbers.clear();
    }
    return it;
  }

  void take_categories(const nlohmann::json& part, ColumnType type, ColumnBuffers& it,
                       TableColumn& column) {
    const std::size_t count = std::ranges::count(next_buffer(), '\0');
    count_cells(static_cast<double>(count));
    // Before each of them takes a string.
    require_within(ErrorCode::kTableBytes, category_bytes_ += 4 * static_cast<double>(count),
                   limits_.bytes);
    TextArray texts = take_texts(count);
    if (column.dtype != "category" || count > limits_.rows) {
      return;
    }
    ColumnCategories categories{{}, part.at("ordered").get<bool>(), plain_dtype_in(part)};
    for (std::size_t at = 0; at < count; ++at) {
      if (!fits(type, texts[at])) {
        return;
      }
      categories.values.emplace_back(texts[at]);
    }
    column.categories = std::move(categories);
    it.categories = std::move(texts);
  }

  // Two codes with the same text, or an empty number, would say more than the cells show.
  void check_codes(const ColumnBuffers& it, ColumnType type, TableColumn& column) const {
    require_valid(column.categories && it.raw->kind() == 'i');
    const std::vector<std::string>& values = column.categories->values;
    const std::unordered_set<std::string_view> distinct(values.begin(), values.end());
    require_valid(distinct.size() == values.size() &&
                  (type == ColumnType::kText || !distinct.contains("")));
    for (std::size_t row = 0; row < rows_; ++row) {
      const std::int64_t code = it.integer_at(row);
      require_valid(code >= -1 && std::cmp_less(code, values.size()));
      if (code >= 0 && values[code].empty()) {
        column.empty_texts.push_back(row);
      }
    }
  }

  TableColumn take_formatted(const nlohmann::json& part) {
    const std::optional<ColumnType> type = column_type_named(string_at(part, "type"));
    require_valid(type.has_value());
    TableColumn column{.type = std::string(name_of(*type)), .dtype = plain_dtype_in(part)};
    ColumnBuffers it = part.contains("codes") ? take_raw(part.at("codes"), Layout::kCodes)
                                              : take_cells(part, *type, column);
    if (part.contains("categories")) {
      take_categories(part.at("categories"), *type, it, column);
    }
    if (it.layout == Layout::kCodes) {
      check_codes(it, *type, column);
    }
    column.cells = ColumnCells(std::move(it));
    return column;
  }

  TableColumn take_column(const nlohmann::json& part) {
    const std::string& kind = string_at(part, "kind");
    if (kind == "raw") {
      ColumnBuffers it = take_raw(part, Layout::kRaw);
      const std::string_view dtype = it.raw->dtype;
      return binary_column(std::move(it), dtype);
    }
    if (kind == "masked") {
      return take_masked(part);
    }
    if (kind == "zoned") {
      return take_zoned(part);
    }
    require_valid(kind == "formatted");
    return take_formatted(part);
  }

  std::vector<std::string> buffers_;
  std::size_t taken_ = 0;
  const TableLimits& limits_;
  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  double cells_ = 0;
  double category_bytes_ = 0;
};

}  // namespace

std::uint64_t most_table_bytes(const TableLimits& limits) {
  // A cell takes at least a byte of CSV, and at most this many more in buffers: a time and its
  // zone.
  constexpr std::uint64_t kBytesPerCell = 10;
  const std::uint64_t bytes = std::min(limits.bytes, kLargestCap);
  // Twice, for the frames of the column's buffers.
  return bytes + (kBytesPerCell * std::min(limits.cells, bytes)) +
         (2 * kHeadBytesPerColumn * (std::min(limits.columns, kLargestCap) + 1));
}

tl::expected<ResultTable, OutputError> decode_table(std::string_view head,
                                                    std::vector<std::string> buffers,
                                                    const TableLimits& limits) {
  // With room for more columns than the cap, so that the error can name that cap.
  const std::uint64_t columns = std::min(limits.columns, kLargestCap) + 16;
  if (head.size() <= kHeadBytesPerColumn * columns) {
    try {
      if (const auto parsed = read_json(head, {.most_values = kHeadValuesPerColumn * columns})) {
        return TableDecoder(std::move(buffers), limits).decode(*parsed);
      }
    } catch (const InvalidTable& invalid) {
      return tl::unexpected(invalid.error);
    } catch (const nlohmann::json::exception&) {
      return tl::unexpected(OutputError{ErrorCode::kMalformedOutput});
    }
  }
  return tl::unexpected(OutputError{ErrorCode::kMalformedOutput});
}

}  // namespace snipgate::executor
