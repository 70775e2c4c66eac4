#include "worker/store/job_store.h"

#include <algorithm>
#include <set>

#include "api/render/json.h"
#include "base/random_name.h"
#include "base/sha256.h"
#include "worker/store/budgets.h"
#include "worker/store/job_lookup.h"
#include "worker/store/workspaces.h"

namespace snipgate::worker {
namespace {

// The workspace's files that the snippet can read and the request does not replace, in the form of
// `input_list`.
Json kept_files_for(Database& database, const OpenRecord& record, const JobRequest& request) {
  // A session's own files are its cells' work, unless they come from an earlier interpreter.
  const std::string& name = record.starts_session ? record.files_in : record.workspace;
  Json kept = Json::array();
  if (name.empty() || !request.profile->policy().may_use(Capability::kReadFile)) {
    return kept;
  }
  std::set<std::string> replaced;
  for (const Json& it : request.input_list) {
    if (it["variable"].is_null()) {
      replaced.insert(it["name"].get<std::string>());
    }
  }
  const auto workspace = StoredWorkspace::find(database, record.caller, name);
  for (const Json& file : workspace ? workspace->file_list() : Json::array()) {
    if (!replaced.contains(file["name"].get<std::string>())) {
      kept.push_back({{"variable", nullptr}});
      kept.back().update(file);
      kept.back()["kept"] = true;
    }
  }
  return kept;
}

void record_kept_files(Database& database, const OpenRecord& record, const JobRequest& request,
                       const Json& kept) {
  if (kept.empty()) {
    return;
  }
  Json all = request.input_list;
  all.insert(all.end(), kept.begin(), kept.end());
  if (database.number(
          "UPDATE orders SET supplies = ?1 WHERE record = ?2 AND supplies <> ?1 RETURNING 1",
          {serialise(all), record.id}) != 0) {
    spend_record_bytes(database, record.caller, std::ssize(serialise(kept)));
  }
}

std::string_view verdict_name(bool is_allowed) { return is_allowed ? "allow" : "deny"; }

std::string_view source_to_record(const JobRequest& request, const Report& report) {
  constexpr std::size_t kExcerptBytes = 4096;
  const std::string_view source = request.source;
  const std::size_t limit = request.profile->validator.read_limit();
  const bool is_too_long = source.size() > limit || (!report.findings.empty() &&
                                                     report.findings.front().rule == "source-size");
  std::size_t end = is_too_long ? kExcerptBytes : limit;
  // Half a character would leave an export that is not UTF-8.
  while (end < source.size() && (static_cast<unsigned char>(source[end]) & 0xC0U) == 0x80U) {
    --end;
  }
  return source.substr(0, end);
}

// Whether it could change the files of the workspace that it names.
bool may_write_workspace(const JobRequest& request) {
  return !request.workspace.empty() && (!request.session.empty() || !request.run.files.empty() ||
                                        request.profile->policy().may_use(Capability::kWriteFile));
}

// Locks the record too, so that no other worker can close it before the transaction ends.
void require_own(Database& database, const OpenRecord& record, const std::string& worker_id) {
  if (database.number("UPDATE records SET owner = owner WHERE id = ? AND finished_ms IS NULL "
                      "AND owner IN (SELECT id FROM workers WHERE id = ?) RETURNING 1",
                      {record.id, worker_id}) == 0) {
    throw LeaseLost();
  }
}

std::int64_t add_turn(Database& database, const OpenRecord& record) {
  return record.workspace.empty()
             ? 0
             : StoredWorkspace::of_job(database, record.caller, record.workspace).add_turn();
}

}  // namespace

ApiResult<bool> JobStore::make_room(Database& database, const NewJob& job, OpenRecord& record,
                                    std::int64_t bytes) {
  const JobRequest& request = job.request;
  const bool is_cell = !request.session.empty();
  if (request.may_be_repeat && is_job_id_taken(database, record.caller, record.job_id)) {
    return false;
  }
  // Cells run in their order, and this one's worker does not have the one that is held.
  if (is_cell && (job.opening || request.profile->policy().needs_approval)) {
    const auto held = find_held_cell(database, record.caller, record.session);
    if (held && held->is_elsewhere(store_.worker_id())) {
      return false;
    }
    if (held && held->owner_id != store_.worker_id()) {
      return api_error(ApiErrorCode::kBusy, "An earlier cell of the session waits for approval.");
    }
  }
  ApiResult<void> room;
  if (record.charged && may_write_workspace(request)) {
    room = check_no_session_has(database, record.caller, record.workspace, record.session);
  }
  if (room && job.opening) {
    if (session_elsewhere(database, record.caller, record.session, store_.worker_id())) {
      return false;
    }
    room = check_session_count(database, record.caller, settings_);
  }
  if (room && job.to_hold) {
    room = check_room_to_hold(database, record.caller, settings_.queue, has_several_callers_);
  }
  return room
      .and_then([&] { return spend_request(database, *request.caller, bytes, record.charged); })
      .and_then([&](std::int64_t now) {
        record.received_ms = now;
        return record.charged && !record.workspace.empty()
                   ? StoredWorkspace::open_job(database, *request.caller, record.workspace, is_cell)
                   : ApiResult<void>();
      })
      .map([&] {
        return !job.opening || open_session(database, request, *job.opening, store_.worker_id());
      });
}

ApiResult<std::optional<OpenRecord>> JobStore::admit(const NewJob& job) {
  const JobRequest& request = job.request;
  const Validator& validator = request.profile->validator;
  const bool is_cell = !request.session.empty();
  OpenRecord record{.caller = request.caller->name,
                    .job_id = request.job_id,
                    .route = std::string(request.route),
                    .profile = request.profile->name,
                    .workspace = request.workspace,
                    .charged = is_cell || job.report.allowed(),
                    .budget = &request.caller->budget,
                    .term = job.term,
                    .session = request.session,
                    .files_in = workspace_for(request)};
  const std::string hash = sha256_of(request.source);
  const std::string findings = serialise(findings_json(job.report.findings));
  const std::string input_list = serialise(request.input_list);
  const std::string_view source = source_to_record(request, job.report);
  // The rest of a record is about this large.
  constexpr std::int64_t kFixedBytes = 512;
  const std::int64_t bytes =
      kFixedBytes + std::ssize(source) + std::ssize(input_list) + std::ssize(findings);
  const Connection database = store_.connect();
  Transaction transaction(*database, record.caller);
  const ApiResult<bool> has_room = make_room(*database, job, record, bytes);
  if (!has_room || !*has_room) {
    return has_room.map([](bool /*is_first*/) { return std::optional<OpenRecord>(); });
  }
  if (record.charged && !validator.policy()->needs_approval) {
    record.turn = add_turn(*database, record);
  }
  record.id = database->number(
      "INSERT INTO records (caller, job_id, fingerprint, route, workspace, profile, policy_digest, "
      "verdict, received_ms, session, owner, turn) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) "
      "RETURNING id",
      {record.caller, record.job_id, request.fingerprint, record.route, record.workspace,
       record.profile, validator.policy_digest(),
       is_cell ? "unchecked" : verdict_name(record.charged), record.received_ms, record.session,
       job.to_hold ? SqlValue() : store_.worker_id(), record.turn});
  database->run("INSERT INTO orders VALUES (?, ?, ?, ?, ?, ?)",
                {record.id, std::ssize(request.source), hash, source, input_list, findings});
  if (job.to_hold) {
    record.approval_id = random_name(16);
    record.files_to_approve = kept_files_for(*database, record, request);
    record_kept_files(*database, record, request, *record.files_to_approve);
    add_held_run(*database, record, *job.to_hold, settings_.approval_seconds);
  }
  transaction.commit();
  return record;
}

void JobStore::record_check(OpenRecord& record, const JobRequest& request, bool is_allowed,
                            const std::vector<Finding>& findings) {
  const std::string text = serialise(findings_json(findings));
  const bool is_for_approver =
      is_allowed && request.profile->policy().needs_approval && !record.files_to_approve;
  store_.persist(record.term, [&](Database& database) {
    Transaction transaction(database, record.caller);
    require_own(database, record, store_.worker_id());
    database.run("UPDATE records SET verdict = ? WHERE id = ?",
                 {verdict_name(is_allowed), record.id});
    if (database.number(
            "UPDATE orders SET findings = ?1 WHERE record = ?2 AND findings <> ?1 RETURNING 1",
            {text, record.id}) != 0) {
      spend_record_bytes(database, record.caller, std::ssize(text));
    }
    if (!is_allowed) {
      database.run("UPDATE records SET started_ms = NULL, allowed_ms = NULL WHERE id = ?",
                   {record.id});
    } else if (is_for_approver) {
      record.files_to_approve = kept_files_for(database, record, request);
      record_kept_files(database, record, request, *record.files_to_approve);
    }
    transaction.commit();
  });
  if (!is_allowed) {
    record.time_limit.reset();
  }
}

void JobStore::hold_cell(OpenRecord& record, const RunToHold& run) {
  record.approval_id = random_name(16);
  store_.persist(record.term, [&](Database& database) {
    Transaction transaction(database, record.caller);
    require_own(database, record, store_.worker_id());
    remove_held_run(database, record.id);
    add_held_run(database, record, run, settings_.approval_seconds);
    transaction.commit();
  });
}

ApiResult<void> JobStore::open_held_session(Database& database, const JobRequest& request,
                                            const SessionOpening& opening) {
  const std::string& caller = request.caller->name;
  return (may_write_workspace(request)
              ? check_no_session_has(database, caller, request.workspace, request.session)
              : ApiResult<void>())
      .and_then([&] { return check_session_count(database, caller, settings_); })
      .and_then([&]() -> ApiResult<void> {
        if (!open_session(database, request, opening, store_.worker_id())) {
          return api_error(ApiErrorCode::kBusy, "Another worker has just opened its session.");
        }
        return {};
      });
}

ApiResult<std::optional<std::int64_t>> JobStore::release(
    const OpenRecord& record, const JobRequest& request, const std::string& approver,
    const std::optional<SessionOpening>& opening) {
  const std::string& worker_id = store_.worker_id();
  ApiResult<void> may_run;
  std::optional<std::int64_t> turn;
  store_.persist(record.term, [&](Database& database) {
    Transaction transaction(database, record.caller);
    if (!remove_held_run(database, record.id)) {
      // Perhaps by this very step, whose commit then went unanswered.
      Rows own = database.query(
          "SELECT turn FROM records WHERE id = ? AND owner = ? AND finished_ms IS NULL",
          {record.id, worker_id});
      turn = own.next() ? std::optional(own.number(0)) : std::nullopt;
      return;
    }
    if (has_twin_run(database, record)) {
      may_run =
          api_error(ApiErrorCode::kJobConflict,
                    "A job with this id, from another imported store, has run. Reject this one.");
    } else if (opening) {
      may_run = open_held_session(database, request, *opening);
    }
    if (may_run) {
      turn = add_turn(database, record);
      database.run("UPDATE records SET approver = ?, owner = ?, turn = ? WHERE id = ?",
                   {approver, worker_id, *turn, record.id});
      transaction.commit();
    }
  });
  return may_run.map([&] { return turn; });
}

bool JobStore::has_approved_files(const OpenRecord& record, const JobRequest& request) {
  Json kept;
  store_.persist(record.term,
                 [&](Database& database) { kept = kept_files_for(database, record, request); });
  return record.files_to_approve == kept;
}

ApiResult<bool> JobStore::has_turn_come(const OpenRecord& record, const JobRequest& request) {
  ApiResult<bool> has_come = true;
  if (record.turn != 0) {
    store_.persist(record.term, [&](Database& database) {
      has_come = StoredWorkspace::has_turn_come(database, record.turn);
      if (*has_come && may_write_workspace(request)) {
        has_come =
            check_no_session_has(database, record.caller, record.workspace, record.session, true)
                .map([] { return true; });
      }
    });
  }
  return has_come;
}

ApiResult<void> JobStore::start(OpenRecord& record, const JobRequest& request,
                                std::chrono::milliseconds wanted,
                                const std::vector<SuppliedFile>* files, std::int64_t cell) {
  const auto uploads = files != nullptr ? std::optional(HashedFiles(*files)) : std::nullopt;
  const bool is_alone = record.files_in.empty() && cell == 0;
  ApiResult<std::chrono::milliseconds> allowed;
  store_.persist(record.term, [&](Database& database) {
    const auto workspace = [&] {
      return StoredWorkspace::of_job(database, record.caller, record.files_in);
    };
    Transaction transaction(database, is_alone ? LockScope(RowsOnly()) : record.caller);
    allowed = is_alone || cell > 0 ? wanted : workspace().time_left(*record.budget);
    if (!allowed) {
      return;
    }
    allowed = std::min(wanted, *allowed);
    if (database.number("UPDATE records SET started_ms = now_ms(), allowed_ms = ? "
                        "WHERE id = ? AND finished_ms IS NULL "
                        "AND owner IN (SELECT id FROM workers WHERE id = ?) RETURNING 1",
                        {allowed->count(), record.id, store_.worker_id()}) == 0) {
      throw LeaseLost();
    }
    if (!record.files_to_approve) {
      record_kept_files(database, record, request, kept_files_for(database, record, request));
    }
    if (uploads) {
      workspace().replace_files(*uploads);
    }
    if (cell > 0) {
      record_cell(database, record, request.session_settings, cell);
    }
    transaction.commit();
  });
  if (!store_.lease().is_in_force(record.term)) {
    throw LeaseLost();
  }
  return allowed.map([&](std::chrono::milliseconds limit) {
    record.cell = cell;
    record.time_limit = limit;
  });
}

std::vector<SuppliedFile> JobStore::files(const OpenRecord& record) {
  std::vector<SuppliedFile> all;
  store_.persist(record.term, [&](Database& database) {
    all = StoredWorkspace::of_job(database, record.caller, record.files_in).files();
  });
  return all;
}

bool JobStore::has_files(const OpenRecord& record) {
  Json list = Json::array();
  if (!record.files_in.empty()) {
    store_.persist(record.term, [&](Database& database) {
      list = StoredWorkspace::of_job(database, record.caller, record.files_in).file_list();
    });
  }
  return !list.empty();
}

}  // namespace snipgate::worker
