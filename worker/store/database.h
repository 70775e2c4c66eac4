// A thin wrapper around one SQLite connection, for one thread at a time.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>

#include "base/descriptor.h"

struct sqlite3;
struct sqlite3_stmt;

namespace snipgate::worker {

// Every part of the store throws this, so that unwinding rolls the transaction back.
struct StoreError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The store's times are milliseconds since 1970, in UTC.
std::int64_t now_ms();
std::chrono::system_clock::time_point time_from_ms(std::int64_t ms);

// The bytes are not copied, so they must outlive the statement's rows.
struct Blob {
  std::string_view bytes;
};
using SqlValue = std::variant<std::nullptr_t, std::int64_t, std::string_view, Blob>;

class Rows {
 public:
  Rows(sqlite3_stmt* statement, std::atomic<bool>& failed)
      : statement_(statement), failed_(&failed) {}

  bool next();
  // Null reads as zero, or as empty.
  std::int64_t number(int column) const;
  std::string text(int column) const;

 private:
  struct Reset {
    void operator()(sqlite3_stmt* statement) const;
  };
  std::unique_ptr<sqlite3_stmt, Reset> statement_;
  std::atomic<bool>* failed_;
};

class Database {
 public:
  enum class Access : std::uint8_t { kRead, kWrite };

  // The file must exist; it may be empty.
  Database(const std::string& path, Access access);

  void script(const char* sql);
  // `sql` must be a string literal: it is the key of the cached statement.
  Rows query(std::string_view sql, std::initializer_list<SqlValue> values = {});
  void run(std::string_view sql, std::initializer_list<SqlValue> values = {});
  // The first column of the first row; zero without one.
  std::int64_t number(std::string_view sql, std::initializer_list<SqlValue> values = {});

  // Whether a statement has failed since `test_write` last succeeded. Thread-safe.
  bool has_failed() const { return failed_; }
  void test_write();

  // Opens the write-ahead log, for syncing. It exists once a transaction has begun.
  Descriptor open_log() const;
  // Changes whenever `run` commits a change. Thread-safe.
  int committed_changes() const { return committed_changes_; }

 private:
  friend class Transaction;
  struct Close {
    void operator()(sqlite3* connection) const;
    void operator()(sqlite3_stmt* statement) const;
  };
  std::unique_ptr<sqlite3, Close> connection_;
  std::map<std::string_view, std::unique_ptr<sqlite3_stmt, Close>> statements_;
  std::atomic<bool> failed_ = false;
  std::atomic<int> committed_changes_ = 0;
};

class Transaction {
 public:
  explicit Transaction(Database& database) : database_(database) {
    database.run("BEGIN IMMEDIATE");
  }
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  void commit() { database_.run("COMMIT"); }

 private:
  Database& database_;
};

}  // namespace snipgate::worker
