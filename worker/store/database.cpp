#include "worker/store/database.h"

namespace snipgate::worker {

std::int64_t now_ms() {
  using std::chrono::system_clock;
  return std::chrono::floor<std::chrono::milliseconds>(system_clock::now().time_since_epoch())
      .count();
}

std::chrono::system_clock::time_point time_from_ms(std::int64_t ms) {
  return std::chrono::system_clock::time_point(std::chrono::milliseconds(ms));
}

std::int64_t Rows::number(int column) const {
  const SqlValue it = value(column);
  return std::holds_alternative<std::int64_t>(it) ? std::get<std::int64_t>(it) : 0;
}

std::string Rows::text(int column) const {
  const SqlValue it = value(column);
  if (const auto* blob = std::get_if<Blob>(&it)) {
    return std::string(blob->bytes);
  }
  const auto* text = std::get_if<std::string_view>(&it);
  return text != nullptr ? std::string(*text) : "";
}

void Database::run(std::string_view sql, std::initializer_list<SqlValue> values) {
  for (Rows rows = query(sql, values); rows.next();) {
  }
}

std::int64_t Database::number(std::string_view sql, std::initializer_list<SqlValue> values) {
  Rows rows = query(sql, values);
  return rows.next() ? rows.number(0) : 0;
}

std::vector<std::string> Database::texts(std::string_view sql,
                                         std::initializer_list<SqlValue> values) {
  std::vector<std::string> all;
  for (Rows rows = query(sql, values); rows.next();) {
    all.push_back(rows.text(0));
  }
  return all;
}

}  // namespace snipgate::worker
