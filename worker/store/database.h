// One connection to SQLite, for one thread at a time.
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

// Thrown by all of the store, so that a transaction is rolled back on the way out.
struct StoreError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The store's times are milliseconds since 1970, in UTC.
std::int64_t now_ms();
std::chrono::system_clock::time_point moment_at(std::int64_t ms);

// Is not copied, so it has to outlive its statement's rows.
struct Blob {
  std::string_view bytes;
};
using Cell = std::variant<std::nullptr_t, std::int64_t, std::string_view, Blob>;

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

  // The file must be there, if only empty.
  Database(const std::string& path, Access access);

  void script(const char* sql);
  // `sql` is a literal: it is compiled once.
  Rows query(std::string_view sql, std::initializer_list<Cell> values = {});
  void run(std::string_view sql, std::initializer_list<Cell> values = {});
  // The first column of the first row; zero without one.
  std::int64_t number(std::string_view sql, std::initializer_list<Cell> values = {});

  // Whether a statement has failed since `try_a_write` last succeeded. Any thread may ask.
  bool has_failed() const { return failed_; }
  void try_a_write();

  // The write-ahead log, to be synced. It is there once a transaction has begun.
  Descriptor open_log() const;
  // Differs after each `run` that has committed a change. Any thread may ask.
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
