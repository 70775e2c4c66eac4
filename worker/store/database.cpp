#include "worker/store/database.h"

#include <fcntl.h>
#include <sqlite3.h>

#include <cerrno>

namespace snipgate::worker {
namespace {

void require_ok(int code, sqlite3* connection) {
  if (code != SQLITE_OK) {
    throw StoreError(sqlite3_errmsg(connection));
  }
}

// A null pointer would be bound as NULL.
const char* start_of(std::string_view bytes) { return bytes.empty() ? "" : bytes.data(); }

int bind_value(sqlite3_stmt* statement, int index, const SqlValue& value) {
  if (const auto* number = std::get_if<std::int64_t>(&value)) {
    return sqlite3_bind_int64(statement, index, *number);
  }
  if (const auto* text = std::get_if<std::string_view>(&value)) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): SQLite's own constant.
    return sqlite3_bind_text64(statement, index, start_of(*text), text->size(), SQLITE_TRANSIENT,
                               SQLITE_UTF8);
  }
  if (const auto* blob = std::get_if<Blob>(&value)) {
    return sqlite3_bind_blob64(statement, index, start_of(blob->bytes), blob->bytes.size(),
                               SQLITE_STATIC);
  }
  return sqlite3_bind_null(statement, index);
}

}  // namespace

std::int64_t now_ms() {
  using std::chrono::system_clock;
  return std::chrono::floor<std::chrono::milliseconds>(system_clock::now().time_since_epoch())
      .count();
}

std::chrono::system_clock::time_point time_from_ms(std::int64_t ms) {
  return std::chrono::system_clock::time_point(std::chrono::milliseconds(ms));
}

void Rows::Reset::operator()(sqlite3_stmt* statement) const {
  sqlite3_reset(statement);
  sqlite3_clear_bindings(statement);
}

bool Rows::next() {
  const int code = sqlite3_step(statement_.get());
  if (code != SQLITE_ROW && code != SQLITE_DONE) {
    *failed_ = true;
    require_ok(code, sqlite3_db_handle(statement_.get()));
  }
  return code == SQLITE_ROW;
}

std::int64_t Rows::number(int column) const {
  return sqlite3_column_int64(statement_.get(), column);
}

std::string Rows::text(int column) const {
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement_.get(), column));
  return bytes == nullptr ? "" : std::string(bytes, sqlite3_column_bytes(statement_.get(), column));
}

void Database::Close::operator()(sqlite3* connection) const { sqlite3_close(connection); }
void Database::Close::operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }

Database::Database(const std::string& path, Access access) {
  constexpr int kTimeoutMs = 5000;
  sqlite3* connection = nullptr;
  const int mode = access == Access::kRead ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE;
  const int code = sqlite3_open_v2(path.c_str(), &connection, mode | SQLITE_OPEN_NOMUTEX, nullptr);
  connection_.reset(connection);
  require_ok(code, connection);
  sqlite3_busy_timeout(connection, kTimeoutMs);
}

void Database::script(const char* sql) {
  require_ok(sqlite3_exec(connection_.get(), sql, nullptr, nullptr, nullptr), connection_.get());
}

Rows Database::query(std::string_view sql, std::initializer_list<SqlValue> values) {
  auto& statement = statements_[sql];
  if (!statement) {
    sqlite3_stmt* compiled = nullptr;
    require_ok(sqlite3_prepare_v3(connection_.get(), sql.data(), static_cast<int>(sql.size()),
                                  SQLITE_PREPARE_PERSISTENT, &compiled, nullptr),
               connection_.get());
    statement.reset(compiled);
  }
  Rows rows(statement.get(), failed_);
  int index = 0;
  for (const SqlValue& value : values) {
    require_ok(bind_value(statement.get(), ++index, value), connection_.get());
  }
  return rows;
}

void Database::run(std::string_view sql, std::initializer_list<SqlValue> values) {
  for (Rows rows = query(sql, values); rows.next();) {
  }
  if (sqlite3_get_autocommit(connection_.get()) != 0) {
    committed_changes_ = sqlite3_total_changes(connection_.get());
  }
}

std::int64_t Database::number(std::string_view sql, std::initializer_list<SqlValue> values) {
  Rows rows = query(sql, values);
  return rows.next() ? rows.number(0) : 0;
}

void Database::test_write() {
  script(("PRAGMA user_version = " + std::to_string(number("PRAGMA user_version"))).c_str());
  failed_ = false;
}

// Closing a second descriptor would drop SQLite's locks on a file, but it has none on this one.
Descriptor Database::open_log() const {
  const char* path = sqlite3_filename_wal(sqlite3_db_filename(connection_.get(), "main"));
  Descriptor log(open(path, O_RDONLY | O_CLOEXEC));
  if (!log) {
    throw StoreError("its write-ahead log cannot be opened: " + error_text(errno));
  }
  return log;
}

Transaction::~Transaction() {
  sqlite3* connection = database_.connection_.get();
  if (sqlite3_get_autocommit(connection) == 0) {
    sqlite3_exec(connection, "ROLLBACK", nullptr, nullptr, nullptr);
  }
}

}  // namespace snipgate::worker
