#include "worker/store/budgets.h"

#include <fmt/format.h>

#include <algorithm>

namespace snipgate::worker {
namespace {

constexpr std::int64_t kDayMs = 86'400'000;
constexpr std::int64_t kMinuteUs = 60'000'000;

struct Spending {
  std::int64_t now = 0;
  // When the rate limit's bucket will be full again.
  std::int64_t refilled_us = 0;
  std::int64_t runs = 0;
  std::int64_t bytes = 0;
};

// By the database's clock: two workers that disagreed on the day would reset each other's counts.
Spending spending_of(Database& database, const std::string& caller) {
  Rows row = database.query(
      "SELECT now_ms(), rested_us, day, runs, recorded_bytes "
      "FROM (SELECT 1) AS one LEFT JOIN budgets ON caller = ?",
      {caller});
  row.next();
  const bool is_today = row.number(2) == row.number(0) / kDayMs;
  return {row.number(0), row.number(1), is_today ? row.number(3) : 0, is_today ? row.number(4) : 0};
}

}  // namespace

ApiResult<std::int64_t> spend_request(Database& database, const Principal& caller,
                                      std::int64_t bytes, bool is_run) {
  const Budget& budget = caller.budget;
  Spending it = spending_of(database, caller.name);
  const std::int64_t now = it.now;
  const auto over = [now](ApiErrorCode code, const std::string& what, PassedCap cap) {
    return api_error(
        code,
        fmt::format("This caller has used its {} of the day, which ends at midnight UTC.", what),
        cap, std::chrono::milliseconds(kDayMs - now % kDayMs));
  };
  it.runs += is_run ? 1 : 0;
  if (is_run && it.runs > budget.runs_per_day) {
    return over(ApiErrorCode::kDailyRuns, fmt::format("{} runs", budget.runs_per_day),
                passed_cap(it.runs, budget.runs_per_day));
  }
  it.bytes += bytes;
  if (const std::int64_t limit = budget.record_mib_per_day << 20U; it.bytes > limit) {
    return over(ApiErrorCode::kDailyRecords,
                fmt::format("{} MiB of records", budget.record_mib_per_day),
                passed_cap(it.bytes, limit));
  }
  // A token bucket that holds one minute's requests. If it would take much longer than a minute to
  // refill, the clock was set back.
  const std::int64_t rate = budget.runs_per_minute;
  const std::int64_t now_us = now * 1000;
  it.refilled_us =
      it.refilled_us > now_us + 2 * kMinuteUs ? now_us : std::max(it.refilled_us, now_us);
  it.refilled_us += kMinuteUs / rate;
  if (const std::int64_t early = it.refilled_us - now_us - kMinuteUs; early > 0) {
    return api_error(ApiErrorCode::kRate,
                     fmt::format("This caller is over its {} run requests a minute.", rate),
                     passed_cap(rate + 1, rate), std::chrono::milliseconds(early / 1000 + 1));
  }
  database.run(
      "INSERT INTO budgets (caller, rested_us, day, runs, recorded_bytes) "
      "VALUES (?1, ?2, ?3, ?4, ?5) "
      "ON CONFLICT (caller) DO UPDATE SET rested_us = ?2, day = ?3, runs = ?4, recorded_bytes = ?5",
      {caller.name, it.refilled_us, now / kDayMs, it.runs, it.bytes});
  return now;
}

void spend_record_bytes(Database& database, const std::string& caller, std::int64_t bytes) {
  database.run("UPDATE budgets SET recorded_bytes = recorded_bytes + ? WHERE caller = ?",
               {bytes, caller});
}

void refund_run(Database& database, const std::string& caller, std::int64_t spent_at) {
  database.run("UPDATE budgets SET runs = runs - 1 WHERE caller = ? AND day = ? AND runs > 0",
               {caller, spent_at / kDayMs});
}

}  // namespace snipgate::worker
