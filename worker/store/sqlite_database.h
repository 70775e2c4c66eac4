// The store in an SQLite file.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <string>

#include "base/descriptor.h"
#include "worker/store/database.h"

struct sqlite3;
struct sqlite3_stmt;

namespace snipgate::worker {

class SqliteDatabase : public Database {
 public:
  enum class Access : std::uint8_t { kRead, kWrite };

  // The file must exist; it may be empty.
  SqliteDatabase(const std::string& path, Access access);

  void script(const std::string& sql) override;
  Rows execute(std::string_view sql, std::span<const SqlValue> values) override;
  std::int64_t schema_version() override;
  void migrate_from(std::int64_t version) override;
  bool is_usable() override { return true; }

  // Whether a statement has failed since `test_write` last succeeded. Thread-safe.
  bool has_failed() const { return failed_; }
  void test_write();

  // Opens the write-ahead log, for syncing. It exists once a transaction has begun.
  Descriptor open_log() const;
  // Changes whenever a change is committed. Thread-safe.
  int committed_changes() const { return committed_changes_; }

 private:
  class Statement;
  struct Close {
    void operator()(sqlite3* connection) const;
    void operator()(sqlite3_stmt* statement) const;
  };

  void begin(const LockScope& scope) override;
  void roll_back() noexcept override;

  std::unique_ptr<sqlite3, Close> connection_;
  std::map<std::string, std::unique_ptr<sqlite3_stmt, Close>, std::less<>> statements_;
  std::atomic<bool> failed_ = false;
  std::atomic<int> committed_changes_ = 0;
};

}  // namespace snipgate::worker
