// Lists and exports a store's records, also while its worker runs. See
// docs/reference/worker.md#records.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace snipgate::worker {

struct StoreAddress;

// An empty field matches every record.
struct RecordFilter {
  std::string caller;
  std::string job_id;
  std::string status;
  // A day or a moment in UTC, as in 2026-01-31 or 2026-01-31T12:00:00Z. `until` is exclusive.
  std::string since;
  std::string until;
  // Keeps only this many of the newest matches. Zero keeps all.
  std::int64_t last = 0;
};

// Writes the records to the sink, oldest first, until it returns false. `format` is "text", "json",
// "jsonl" or "csv". Returns an error message if it fails.
std::optional<std::string> export_records(const StoreAddress& store, const RecordFilter& filter,
                                          std::string_view format,
                                          const std::function<bool(std::string_view)>& sink);

}  // namespace snipgate::worker
