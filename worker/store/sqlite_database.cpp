#include "worker/store/sqlite_database.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sqlite3.h>

#include <cerrno>

#include "worker/store/schema.h"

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

void give_time(sqlite3_context* call, int /*count*/, sqlite3_value** /*arguments*/) {
  sqlite3_result_int64(call, now_ms());
}

}  // namespace

class SqliteDatabase::Statement : public Cursor {
 public:
  Statement(SqliteDatabase& database, sqlite3_stmt* statement)
      : database_(database), statement_(statement) {}
  Statement(const Statement&) = delete;
  Statement& operator=(const Statement&) = delete;
  ~Statement() override {
    sqlite3_reset(statement_);
    sqlite3_clear_bindings(statement_);
  }

  bool next() override {
    sqlite3* connection = database_.connection_.get();
    const int code = sqlite3_step(statement_);
    if (code != SQLITE_ROW && code != SQLITE_DONE) {
      database_.failed_ = true;
      require_ok(code, connection);
    }
    if (code == SQLITE_DONE && sqlite3_get_autocommit(connection) != 0) {
      database_.committed_changes_ = sqlite3_total_changes(connection);
    }
    return code == SQLITE_ROW;
  }

  int columns() const override { return sqlite3_column_count(statement_); }

  SqlValue value(int column) const override {
    const int type = sqlite3_column_type(statement_, column);
    if (type == SQLITE_NULL) {
      return nullptr;
    }
    if (type == SQLITE_INTEGER || type == SQLITE_FLOAT) {
      return std::int64_t{sqlite3_column_int64(statement_, column)};
    }
    const auto* start = static_cast<const char*>(sqlite3_column_blob(statement_, column));
    const std::string_view bytes(start, sqlite3_column_bytes(statement_, column));
    return type == SQLITE_BLOB ? SqlValue(Blob{bytes}) : SqlValue(bytes);
  }

 private:
  SqliteDatabase& database_;
  sqlite3_stmt* statement_;
};

void SqliteDatabase::Close::operator()(sqlite3* connection) const { sqlite3_close(connection); }
void SqliteDatabase::Close::operator()(sqlite3_stmt* statement) const {
  sqlite3_finalize(statement);
}

SqliteDatabase::SqliteDatabase(const std::string& path, Access access) {
  constexpr int kTimeoutMs = 5000;
  sqlite3* connection = nullptr;
  const int mode = access == Access::kRead ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE;
  const int code = sqlite3_open_v2(path.c_str(), &connection, mode | SQLITE_OPEN_NOMUTEX, nullptr);
  connection_.reset(connection);
  require_ok(code, connection);
  sqlite3_busy_timeout(connection, kTimeoutMs);
  require_ok(sqlite3_create_function(connection, "now_ms", 0, SQLITE_UTF8, nullptr, &give_time,
                                     nullptr, nullptr),
             connection);
}

void SqliteDatabase::script(const std::string& sql) {
  require_ok(sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr),
             connection_.get());
}

Rows SqliteDatabase::execute(std::string_view sql, std::span<const SqlValue> values) {
  auto found = statements_.find(sql);
  if (found == statements_.end()) {
    sqlite3_stmt* compiled = nullptr;
    require_ok(sqlite3_prepare_v3(connection_.get(), sql.data(), static_cast<int>(sql.size()),
                                  SQLITE_PREPARE_PERSISTENT, &compiled, nullptr),
               connection_.get());
    found = statements_.emplace(sql, compiled).first;
  }
  Rows rows(std::make_unique<Statement>(*this, found->second.get()));
  int index = 0;
  for (const SqlValue& value : values) {
    require_ok(bind_value(found->second.get(), ++index, value), connection_.get());
  }
  return rows;
}

std::int64_t SqliteDatabase::schema_version() {
  if (number("SELECT count(*) FROM sqlite_master") == 0) {
    return 0;
  }
  if (number("PRAGMA application_id") != kApplicationId) {
    throw StoreError("it is another program's database");
  }
  return number("PRAGMA user_version");
}

void SqliteDatabase::migrate_from(std::int64_t version) {
  for (const SchemaStep& step : sqlite_schema()) {
    if (step.version > version) {
      script(step.sql);
      script(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}", kApplicationId,
                         step.version));
    }
  }
}

void SqliteDatabase::test_write() {
  script(fmt::format("PRAGMA user_version = {}", number("PRAGMA user_version")));
  failed_ = false;
}

// Closing a second descriptor would drop SQLite's locks on a file, but it has none on this one.
Descriptor SqliteDatabase::open_log() const {
  const char* path = sqlite3_filename_wal(sqlite3_db_filename(connection_.get(), "main"));
  Descriptor log(open(path, O_RDONLY | O_CLOEXEC));
  if (!log) {
    throw StoreError("its write-ahead log cannot be opened: " + error_text(errno));
  }
  return log;
}

void SqliteDatabase::begin(const LockScope& /*scope*/) { run("BEGIN IMMEDIATE"); }

void SqliteDatabase::roll_back() noexcept {
  if (sqlite3_get_autocommit(connection_.get()) == 0) {
    sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
  }
}

}  // namespace snipgate::worker
