#include "worker/store/held_runs.h"

#include "base/read_options.h"
#include "worker/store/stored_json.h"

namespace snipgate::worker {
namespace {

Json packed_bytes(const std::string& bytes) {
  return Json::binary(std::vector<std::uint8_t>(bytes.begin(), bytes.end()));
}

std::string unpacked_bytes(const Json& bytes) {
  return {bytes.get_binary().begin(), bytes.get_binary().end()};
}

template <typename Value>
void pack_if_set(Json& packed, const char* key, const std::optional<Value>& value) {
  if constexpr (std::is_integral_v<Value>) {
    packed[key] = value ? Json(*value) : Json();
  } else {
    packed[key] = value ? Json(value->count()) : Json();
  }
}

template <typename Value>
void unpack_if_set(const Json& packed, const char* key, std::optional<Value>& value) {
  if (!packed.at(key).is_null()) {
    value = static_cast<Value>(packed.at(key).get<std::int64_t>());
  }
}

// The names and read options are in `input_list`, which has the inputs and then the files.
JobRequest unpack_request(const Json& packed, const OpenRecord& record) {
  JobRequest request{.route = kRunRoute,
                     .job_id = record.job_id,
                     .workspace = record.workspace,
                     .source = packed.at("source"),
                     .input_list = packed.at("input_list"),
                     .fingerprint = packed.at("fingerprint"),
                     .session = record.session,
                     .session_settings = {.profile = record.profile,
                                          .workspace = record.workspace,
                                          .keeps_files = packed.at("keeps_files")}};
  RunRequest& run = request.run;
  for (std::size_t at = 0; at < request.input_list.size(); ++at) {
    const Json& it = request.input_list[at];
    SuppliedFile file{it.at("name").is_null() ? "" : it.at("name").get<std::string>(),
                      unpacked_bytes(packed.at("contents").at(at))};
    const auto options = parse_read_options(it.value("options", Json::object()));
    if (!options) {
      throw StoreError("a held run is damaged");
    }
    if (it.at("variable").is_null()) {
      run.files.push_back(std::move(file));
    } else {
      run.inputs.push_back({it.at("variable"), std::move(file), *options});
    }
  }
  unpack_if_set(packed, "seed", run.seed);
  unpack_if_set(packed, "wall_ms", run.wall_time);
  unpack_if_set(packed, "cpu_seconds", run.cpu_time);
  unpack_if_set(packed, "memory_bytes", run.memory_bytes);
  unpack_if_set(packed, "session_seed", request.session_settings.seed);
  unpack_if_set(packed, "session_memory_bytes", request.session_settings.memory_bytes);
  return request;
}

}  // namespace

std::string pack_request(const JobRequest& request) {
  const RunRequest& run = request.run;
  Json packed = {{"source", request.source},
                 {"input_list", request.input_list},
                 {"fingerprint", request.fingerprint},
                 {"keeps_files", request.session_settings.keeps_files}};
  pack_if_set(packed, "seed", run.seed);
  pack_if_set(packed, "wall_ms", run.wall_time);
  pack_if_set(packed, "cpu_seconds", run.cpu_time);
  pack_if_set(packed, "memory_bytes", run.memory_bytes);
  pack_if_set(packed, "session_seed", request.session_settings.seed);
  pack_if_set(packed, "session_memory_bytes", request.session_settings.memory_bytes);
  Json& contents = packed["contents"] = Json::array();
  for (const RunInput& input : run.inputs) {
    contents.push_back(packed_bytes(input.source.content));
  }
  for (const SuppliedFile& file : run.files) {
    contents.push_back(packed_bytes(file.content));
  }
  std::string bytes;
  Json::to_cbor(packed, bytes);
  return bytes;
}

ApiResult<void> check_room_to_hold(Database& database, const std::string& caller,
                                   std::int64_t limit, bool has_several_callers) {
  const std::int64_t own = database.number(
      "SELECT count(*) FROM held_runs WHERE (SELECT caller FROM records WHERE id = record) = ?",
      {caller});
  if (own < (has_several_callers ? limit / 2 : limit) && count_held_runs(database) < limit) {
    return {};
  }
  return own == 0 ? ApiResult<void>()
                  : api_error(ApiErrorCode::kQueueFull, "Too many runs wait for approval.");
}

void add_held_run(Database& database, OpenRecord& record, const RunToHold& run,
                  std::int64_t seconds) {
  record.expires_ms = database.number("SELECT now_ms()") + seconds * 1000;
  database.run("INSERT INTO held_runs VALUES (?, ?, ?, ?, ?, ?)",
               {record.id, record.approval_id, record.expires_ms, run.needs_state ? 1 : 0,
                run.show(record), Blob{run.request}});
}

bool remove_held_run(Database& database, std::int64_t record) {
  return database.number("DELETE FROM held_runs WHERE record = ? RETURNING 1", {record}) != 0;
}

std::optional<HeldRequest> load_held_request(Database& database, const OpenRecord& record) {
  Rows row = database.query(
      "SELECT request, policy_digest, supplies FROM held_runs JOIN records ON id = "
      "held_runs.record "
      "JOIN orders ON orders.record = id WHERE id = ?",
      {record.id});
  if (!row.next()) {
    return std::nullopt;
  }
  const std::string bytes = row.text(0);
  HeldRequest held{unpack_request(Json::from_cbor(bytes), record), row.text(1), Json::array(),
                   bytes.size()};
  for (const Json& it : stored_json(row.text(2))) {
    if (it.contains("kept")) {
      held.files_to_approve.push_back(it);
    }
  }
  return held;
}

std::vector<std::string> shown_held_runs(Database& database) {
  return database.texts("SELECT shown FROM held_runs WHERE expires_ms > now_ms() ORDER BY record");
}

std::int64_t count_held_runs(Database& database) {
  return database.number("SELECT count(*) FROM held_runs");
}

}  // namespace snipgate::worker
