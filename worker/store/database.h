// One connection to the store, for one thread at a time. SQLite and PostgreSQL take the same
// statements: `?` or `?N` stands for a value, and `now_ms()` is the database's clock, which all
// workers share.
#pragma once

#include <chrono>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace snipgate::worker {

// Every part of the store throws this, so that unwinding rolls the transaction back.
struct StoreError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Trying again may help. If a commit throws this, it may have taken effect.
struct StoreUnreachable : StoreError {
  using StoreError::StoreError;
};

// An import or an upgrade has locked the whole store, for as long as it takes.
struct StoreLocked : StoreUnreachable {
  StoreLocked() : StoreUnreachable("an import or an upgrade has locked the store") {}
};

// The job is no longer this worker's to record.
struct LeaseLost : StoreError {
  LeaseLost() : StoreError("the worker has lost its lease") {}
};

// The store's times are milliseconds since 1970, in UTC.
std::int64_t now_ms();
std::chrono::system_clock::time_point time_from_ms(std::int64_t ms);

// The bytes are not copied, so they must outlive the statement's rows.
struct Blob {
  std::string_view bytes;
};
using SqlValue = std::variant<std::nullptr_t, std::int64_t, std::string_view, Blob>;

// Neither database takes a larger value.
inline constexpr std::size_t kMaxValueBytes = 999'000'000;

class Cursor {
 public:
  virtual ~Cursor() = default;

  virtual bool next() = 0;
  virtual int columns() const = 0;
  // Its bytes last until the next row.
  virtual SqlValue value(int column) const = 0;
};

class Rows {
 public:
  explicit Rows(std::unique_ptr<Cursor> cursor) : cursor_(std::move(cursor)) {}

  bool next() { return cursor_->next(); }
  int columns() const { return cursor_->columns(); }
  SqlValue value(int column) const { return cursor_->value(column); }
  // Null reads as zero, or as empty.
  std::int64_t number(int column) const;
  std::string text(int column) const;

 private:
  std::unique_ptr<Cursor> cursor_;
};

// What a transaction keeps other workers from changing. SQLite always locks everything.
struct RowsOnly {};
struct WholeStore {};
// A string is a caller's name, and covers its jobs, budgets, workspaces and sessions.
using LockScope = std::variant<RowsOnly, std::string_view, WholeStore>;

class Database {
 public:
  virtual ~Database() = default;

  virtual void script(const std::string& sql) = 0;
  // The statement is prepared once, and kept under its text.
  virtual Rows execute(std::string_view sql, std::span<const SqlValue> values) = 0;

  Rows query(std::string_view sql, std::initializer_list<SqlValue> values = {}) {
    return execute(sql, values);
  }
  void run(std::string_view sql, std::initializer_list<SqlValue> values = {});
  // The first column of the first row; zero without one.
  std::int64_t number(std::string_view sql, std::initializer_list<SqlValue> values = {});
  // The first column of every row.
  std::vector<std::string> texts(std::string_view sql, std::initializer_list<SqlValue> values = {});

  // Zero if the database is empty. Throws if another program wrote it.
  virtual std::int64_t schema_version() = 0;
  // Brings the tables from that version to this release's. Call it inside a transaction.
  virtual void migrate_from(std::int64_t version) = 0;
  // False once the server has closed the connection, or has left it waiting for too long.
  virtual bool is_usable() = 0;

 private:
  friend class Transaction;
  virtual void begin(const LockScope& scope) = 0;
  virtual void roll_back() noexcept = 0;
};

class Transaction {
 public:
  Transaction(Database& database, const LockScope& scope) : database_(database) {
    database.begin(scope);
  }
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction() { database_.roll_back(); }

  void commit() { database_.run("COMMIT"); }

 private:
  Database& database_;
};

}  // namespace snipgate::worker
