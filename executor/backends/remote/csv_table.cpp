// Reads the table in a worker's response.
#include "executor/backends/remote/csv_table.h"

#include "executor/outputs/table_decoder.h"

namespace snipgate::executor {
namespace {

struct CsvColumn {
  // A NUL follows each.
  std::string cells;
  std::string missing;
};

bool take_byte(std::string_view& csv, char byte) {
  if (!csv.starts_with(byte)) {
    return false;
  }
  csv.remove_prefix(1);
  return true;
}

bool take_cell(std::string_view& csv, std::string& out) {
  if (!take_byte(csv, '"')) {
    const std::string_view cell = csv.substr(0, csv.find_first_of(",\n\""));
    out += cell;
    csv.remove_prefix(cell.size());
    return true;
  }
  for (std::size_t quote = csv.find('"'); quote != std::string_view::npos; quote = csv.find('"')) {
    out += csv.substr(0, quote);
    csv.remove_prefix(quote + 1);
    if (!take_byte(csv, '"')) {
      return true;
    }
    out += '"';
  }
  return false;
}

// A cell with a NUL makes one text too many, which the decoder refuses.
bool split_csv(std::string_view csv, std::size_t rows, std::string& names,
               std::vector<CsvColumn>& columns) {
  for (std::size_t line = 0; line <= rows; ++line) {
    for (CsvColumn& column : columns) {
      std::string& out = line == 0 ? names : column.cells;
      const std::size_t before = out.size();
      if ((&column != &columns.front() && !take_byte(csv, ',')) || !take_cell(csv, out)) {
        return false;
      }
      if (line > 0) {
        column.missing += static_cast<char>(out.size() == before);
      }
      out += '\0';
    }
    if (!take_byte(csv, '\n')) {
      return false;
    }
  }
  return csv.empty();
}

void set_rows(std::string& mask, const nlohmann::json& rows, bool value) {
  for (const nlohmann::json& row : rows) {
    if (row.is_number_unsigned() && row.get<std::size_t>() < mask.size()) {
      mask[row.get<std::size_t>()] = static_cast<char>(value);
    }
  }
}

void add_column(CsvColumn column, const nlohmann::json& detail, nlohmann::json& part,
                std::vector<std::string>& buffers) {
  const std::size_t rows = column.missing.size();
  if (!detail.is_null()) {
    set_rows(column.missing, detail.at("empty_texts"), false);
  }
  part["cells"]["missing"] = true;
  buffers.push_back(std::move(column.cells));
  buffers.push_back(std::move(column.missing));
  if (detail.is_null()) {
    return;
  }
  part["negative"] = true;
  set_rows(buffers.emplace_back(rows, '\0'), detail.at("negative_numbers"), true);
  if (const nlohmann::json& categories = detail.at("categories"); !categories.is_null()) {
    part["categories"] = {{"ordered", categories.at("ordered").get<bool>()},
                          {"dtype", categories.at("dtype").get<std::string>()}};
    std::string& texts = buffers.emplace_back();
    for (const nlohmann::json& value : categories.at("values")) {
      texts.append(value.get_ref<const std::string&>()).push_back('\0');
    }
  }
}

}  // namespace

std::optional<ResultTable> read_csv_table(const nlohmann::json& table, const TableLimits& limits) {
  const nlohmann::json& rows = table.at("rows");
  if (!rows.is_number_unsigned() || table.at("columns").size() > limits.columns) {
    return std::nullopt;
  }
  std::vector<CsvColumn> columns(table.at("columns").size());
  // The first holds the names.
  std::vector<std::string> buffers(1);
  const auto& csv = table.at("csv").get_ref<const std::string&>();
  if (csv.size() > limits.bytes || !split_csv(csv, rows.get<std::size_t>(), buffers[0], columns)) {
    return std::nullopt;
  }
  const nlohmann::json no_detail;
  nlohmann::json arrays = nlohmann::json::array();
  for (std::size_t at = 0; at < columns.size(); ++at) {
    arrays.push_back({{"kind", "formatted"},
                      {"type", table.at("columns").at(at).at("type").get<std::string>()},
                      {"dtype", table.at("dtypes").at(at).get<std::string>()}});
    add_column(std::move(columns[at]),
               table.contains("details") ? table.at("details").at(at) : no_detail, arrays.back(),
               buffers);
  }
  const nlohmann::json head = {{"index", {{"range", {0, rows, 1}}}}, {"arrays", std::move(arrays)}};
  auto decoded = decode_table(head.dump(), std::move(buffers), limits);
  return decoded ? std::optional(*std::move(decoded)) : std::nullopt;
}

}  // namespace snipgate::executor
