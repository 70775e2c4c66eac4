#include "worker/store/postgres_database.h"

#include <endian.h>
#include <fmt/format.h>

#include <array>
#include <cctype>
#include <map>
#include <sstream>
#include <vector>

#include "base/descriptor.h"
#include "base/sha256.h"
#include "worker/store/libpq.h"
#include "worker/store/schema.h"

namespace snipgate::worker {
namespace {

using std::chrono::milliseconds;

// The ids of types, which are fixed in every release.
constexpr Oid kInferred = 0;
constexpr Oid kBoolean = 16;
constexpr Oid kBigint = 20;
constexpr Oid kInteger = 23;
constexpr int kBinary = 1;

const Libpq& pq() { return *load_libpq(); }

struct Release {
  void operator()(PGconn* connection) const { pq().finish(connection); }
  void operator()(PGresult* result) const { pq().clear(result); }
};
using PgResult = std::unique_ptr<PGresult, Release>;

std::string application_name(const std::string& worker_id) {
  return worker_id.empty() ? "snipgate" : "snipgate " + worker_id;
}

std::string on_one_line(const char* text) {
  std::istringstream words(text != nullptr ? text : "");
  std::string line;
  for (std::string word; words >> word;) {
    line.append(line.empty() ? "" : " ").append(word);
  }
  return line;
}

// No statement has a question mark in a string.
std::string with_dollar_parameters(std::string_view sql) {
  std::string text;
  int count = 0;
  for (std::size_t at = 0; at < sql.size(); ++at) {
    const bool has_number = at + 1 < sql.size() && std::isdigit(sql[at + 1]) != 0;
    text += sql[at] != '?' ? std::string(1, sql[at])
            : has_number   ? "$"
                           : fmt::format("${}", ++count);
  }
  return text;
}

// By the error's SQLSTATE: a lost connection, a conflict, a server that is stopping, a lock that
// took too long, or a primary that has become a standby.
bool is_passing(std::string_view state) {
  return state.empty() || state.starts_with("08") || state.starts_with("40") ||
         state.starts_with("57") || state == "55P03" || state == "25P03" || state == "25006";
}

class ResultCursor : public Cursor {
 public:
  explicit ResultCursor(PgResult result) : result_(std::move(result)) {}

  bool next() override { return ++row_ < pq().row_count(result_.get()); }
  int columns() const override { return pq().column_count(result_.get()); }

  SqlValue value(int column) const override {
    if (pq().is_null(result_.get(), row_, column) != 0) {
      return nullptr;
    }
    const std::string_view bytes(pq().value(result_.get(), row_, column),
                                 pq().length(result_.get(), row_, column));
    const Oid type = pq().column_type(result_.get(), column);
    if (type != kBoolean && type != kInteger && type != kBigint) {
      return bytes;
    }
    std::uint64_t number = 0;
    for (const unsigned char byte : bytes) {
      number = number << 8U | byte;
    }
    return type == kBigint ? static_cast<std::int64_t>(number)
                           : std::int64_t{static_cast<std::int32_t>(number)};
  }

 private:
  PgResult result_;
  int row_ = -1;
};

// Values in libpq's binary form. Text and bytea have the same, so the server infers which it is.
struct Parameters {
  explicit Parameters(std::span<const SqlValue> values) : formats(values.size(), kBinary) {
    numbers.reserve(values.size());
    for (const SqlValue& value : values) {
      std::string_view bytes;
      const auto* number = std::get_if<std::int64_t>(&value);
      if (number != nullptr) {
        bytes = {reinterpret_cast<const char*>(&numbers.emplace_back(htobe64(*number))),
                 sizeof *number};
      } else if (const auto* text = std::get_if<std::string_view>(&value)) {
        bytes = *text;
      } else if (const auto* blob = std::get_if<Blob>(&value)) {
        bytes = blob->bytes;
      }
      if (bytes.size() > kMaxValueBytes) {
        throw StoreError("a value is too large for the store");
      }
      const char* nothing = std::holds_alternative<std::nullptr_t>(value) ? nullptr : "";
      types.push_back(number != nullptr ? kBigint : kInferred);
      starts.push_back(bytes.empty() ? nothing : bytes.data());
      lengths.push_back(static_cast<int>(bytes.size()));
      total_bytes += bytes.size();
    }
  }

  std::vector<std::uint64_t> numbers;
  std::vector<Oid> types;
  std::vector<const char*> starts;
  std::vector<int> lengths;
  std::vector<int> formats;
  std::size_t total_bytes = 0;
};

class PostgresDatabase : public Database {
 public:
  PostgresDatabase(const PostgresUrl& url, const std::string& worker_id, milliseconds patience)
      : patience_(patience) {
    constexpr int kOldestServer = 120000;
    // The URL overrides the options before it, and those after it override the URL.
    const std::string name = application_name(worker_id);
    const std::array<const char*, 6> keys = {"connect_timeout", "target_session_attrs", "dbname",
                                             "client_encoding", "application_name"};
    const std::array<const char*, 6> values = {"5", worker_id.empty() ? "any" : "read-write",
                                               url.secret.c_str(), "UTF8", name.c_str()};
    connection_.reset(pq().connect(keys.data(), values.data(), 1));
    require(pq().status(connection_.get()) == CONNECTION_OK &&
            pq().set_nonblocking(connection_.get(), 1) == 0);
    // By default they are printed, in the middle of the log.
    pq().set_notice_processor(
        connection_.get(), [](void* /*state*/, const char* /*notice*/) {}, nullptr);
    if (pq().server_version(connection_.get()) < kOldestServer) {
      throw StoreError("it needs PostgreSQL 12 or newer");
    }
    if (const std::string encoding =
            on_one_line(pq().parameter(connection_.get(), "server_encoding"));
        encoding != "UTF8" && encoding != "SQL_ASCII") {
      throw StoreError(fmt::format("its encoding is {}, and must be UTF8", encoding));
    }
    // A statement must see all that was committed before its transaction got its lock. A commit
    // that a crash could undo would let a job run twice. A plan that is made while a table is
    // small stays in use as it grows.
    send_script(fmt::format(
        "SET search_path = snipgate; SET default_transaction_isolation = 'read committed';"
        "SELECT set_config('synchronous_commit', 'on', false) "
        "WHERE current_setting('synchronous_commit') = 'off';"
        "SET enable_seqscan = off; SET jit = off;"
        "SET lock_timeout = {}; SET idle_in_transaction_session_timeout = {}",
        patience.count() * 3 / 4, patience.count() / 2));
  }

  void script(const std::string& sql) override { send_script(sql); }

  Rows execute(std::string_view sql, std::span<const SqlValue> values) override {
    const Parameters parameters(values);
    const int count = static_cast<int>(values.size());
    // Large values take time to arrive, in which the server counts the transaction as idle, and
    // then to be written.
    constexpr std::size_t kBytesPerMs = 1000;
    const milliseconds extra(parameters.total_bytes / kBytesPerMs);
    if (patience_.count() > 0 && extra > patience_ / 10) {
      script(fmt::format("SET LOCAL idle_in_transaction_session_timeout = {}",
                         (patience_ / 2 + extra).count()));
    }
    auto found = statements_.find(sql);
    if (found == statements_.end()) {
      const std::string name = fmt::format("snipgate_{}", statements_.size());
      require(connection_ && pq().send_prepare(connection_.get(), name.c_str(),
                                               with_dollar_parameters(sql).c_str(), count,
                                               parameters.types.data()) != 0);
      receive();
      found = statements_.emplace(sql, name).first;
    }
    require(connection_ && pq().send_prepared(connection_.get(), found->second.c_str(), count,
                                              parameters.starts.data(), parameters.lengths.data(),
                                              parameters.formats.data(), kBinary) != 0);
    return Rows(std::make_unique<ResultCursor>(receive(extra)));
  }

  std::int64_t schema_version() override {
    Rows tables = query(
        "SELECT count(*), count(*) FILTER (WHERE relname = 'schema_version') FROM pg_class "
        "JOIN pg_namespace ON pg_namespace.oid = relnamespace WHERE nspname = 'snipgate'");
    if (!tables.next() || tables.number(0) == 0) {
      return 0;
    }
    if (tables.number(1) == 0) {
      throw StoreError("its schema `snipgate` is another program's");
    }
    return number("SELECT version FROM snipgate.schema_version");
  }

  void migrate_from(std::int64_t version) override {
    // IF NOT EXISTS would still need the right to make one.
    if (number("SELECT count(*) FROM pg_namespace WHERE nspname = 'snipgate'") == 0) {
      script("CREATE SCHEMA snipgate");
    }
    for (const SchemaStep& step : postgres_schema()) {
      if (step.version > version) {
        script(step.sql);
        run("UPDATE schema_version SET version = ?", {step.version});
      }
    }
  }

  // A server sends nothing unasked, but its last words.
  bool is_usable() override {
    pollfd readable{connection_ ? pq().socket(connection_.get()) : -1, POLLIN, 0};
    return readable.fd >= 0 && poll(&readable, 1, 0) == 0 &&
           pq().transaction_status(connection_.get()) == PQTRANS_IDLE;
  }

 private:
  // Two callers whose names have the same hash merely wait for each other.
  void begin(const LockScope& scope) override {
    if (std::holds_alternative<WholeStore>(scope)) {
      script(fmt::format("BEGIN; SELECT pg_advisory_xact_lock({}, -1)", kApplicationId));
      return;
    }
    const auto* caller = std::get_if<std::string_view>(&scope);
    const std::string lock = caller == nullptr
                                 ? "1"
                                 : fmt::format("pg_advisory_xact_lock({}, x'{}'::integer)",
                                               kApplicationId, sha256_of(*caller).substr(0, 7));
    const PgResult locked = send_script(fmt::format(
        "BEGIN; SELECT {} WHERE pg_try_advisory_xact_lock_shared({}, -1)", lock, kApplicationId));
    if (pq().row_count(locked.get()) == 0) {
      roll_back();
      throw StoreLocked();
    }
  }

  PgResult send_script(const std::string& sql) {
    require(connection_ && pq().send_script(connection_.get(), sql.c_str()) != 0);
    return receive();
  }

  void roll_back() noexcept override {
    try {
      if (connection_ && pq().transaction_status(connection_.get()) != PQTRANS_IDLE) {
        script("ROLLBACK");
      }
    } catch (const std::exception&) {
      connection_.reset();
    }
  }

  [[noreturn]] void give_up(const std::string& message) {
    connection_.reset();
    throw StoreUnreachable(message);
  }

  void require(bool has_succeeded) {
    if (!has_succeeded) {
      give_up(connection_ ? on_one_line(pq().error_message(connection_.get()))
                          : "the connection is closed");
    }
  }

  // Until libpq has sent everything, and has a whole result.
  void wait(milliseconds patience) {
    while (true) {
      const int unsent = pq().flush(connection_.get());
      require(unsent >= 0);
      if (unsent == 0 && pq().is_busy(connection_.get()) == 0) {
        return;
      }
      pollfd ready{pq().socket(connection_.get()),
                   static_cast<short>(unsent > 0 ? POLLIN | POLLOUT : POLLIN), 0};
      require(ready.fd >= 0);
      if (!await({&ready, 1}, deadline_in(patience))) {
        give_up("the database did not answer in time");
      }
      require(pq().consume_input(connection_.get()) != 0);
    }
  }

  // The last result.
  PgResult receive(milliseconds extra = {}) {
    const milliseconds patience = patience_.count() == 0 ? milliseconds::max() : patience_ + extra;
    PgResult last;
    for (wait(patience); PgResult result{pq().get_result(connection_.get())}; wait(patience)) {
      const ExecStatusType status = pq().result_status(result.get());
      if (status != PGRES_COMMAND_OK && status != PGRES_TUPLES_OK) {
        fail(*result);
      }
      last = std::move(result);
    }
    return last;
  }

  // Closing the connection rolls its transaction back. The error's detail is left out, since it can
  // quote a row.
  [[noreturn]] void fail(const PGresult& result) {
    const char* primary = pq().error_field(&result, PG_DIAG_MESSAGE_PRIMARY);
    const std::string message =
        on_one_line(primary != nullptr ? primary : pq().error_message(connection_.get()));
    if (is_passing(on_one_line(pq().error_field(&result, PG_DIAG_SQLSTATE)))) {
      give_up(message);
    }
    connection_.reset();
    throw StoreError(message);
  }

  const milliseconds patience_;
  // Null after an error.
  std::unique_ptr<PGconn, Release> connection_;
  // The name of each that has been prepared.
  std::map<std::string, std::string, std::less<>> statements_;
};

}  // namespace

std::unique_ptr<Database> connect_to_postgres(const PostgresUrl& url, const std::string& worker_id,
                                              milliseconds patience) {
  return std::make_unique<PostgresDatabase>(url, worker_id, patience);
}

void disconnect_worker(Database& database, const std::string& worker_id) {
  database.run(
      "SELECT pg_terminate_backend(pid) FROM pg_stat_activity "
      "WHERE application_name = ? AND usename = current_user",
      {application_name(worker_id)});
}

}  // namespace snipgate::worker
