#include "worker/http/request_parser.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

#include "analyzer/policy/digest.h"
#include "api/run/request_checks.h"
#include "base/base64.h"
#include "base/file_names.h"
#include "base/random_name.h"
#include "base/read_options.h"
#include "base/sha256.h"
#include "worker/http/json_fields.h"

namespace snipgate::worker {
namespace {

using FirstError = std::optional<ApiError>;

constexpr std::size_t kMaxTableSourceBytes = 16'384;
constexpr double kMaxTableSeconds = 30;

ApiResult<const NamedPolicy*> find_profile(const std::optional<std::string>& name,
                                           const std::optional<std::string>& digest,
                                           const Principal& caller, const Auth& auth) {
  std::vector<std::string_view> names;
  for (const NamedPolicy& profile : caller.profiles) {
    if (name.value_or(profile.name) == profile.name &&
        digest.value_or(profile.validator.policy_digest()) == profile.validator.policy_digest()) {
      return &profile;
    }
    names.emplace_back(profile.name);
  }
  const std::string choice = fmt::format("This caller may use: {}.", fmt::join(names, ", "));
  if (!name || std::ranges::find(names, *name) != names.end()) {
    return api_error(
        ApiErrorCode::kPolicyMismatch,
        "No policy here has that digest: the two sides need the same policy and the same "
        "release. " +
            choice);
  }
  return auth.has_policy(*name)
             ? api_error(ApiErrorCode::kProfileNotPermitted,
                         fmt::format("`{}` is not permitted. {}", *name, choice))
             : api_error(ApiErrorCode::kUnknownProfile, fmt::format("There is no profile `{}`. {}",
                                                                    printable_name(*name), choice));
}

// What a cell gets where it says nothing: its session's settings, or those of a new one.
SessionSettings default_settings(const std::string& session, const Principal& caller,
                                 const FindSession& find) {
  if (session.empty()) {
    return {};
  }
  constexpr const char* kProfile = "notebook";
  const bool is_offered =
      std::ranges::find(caller.profiles, kProfile, &NamedPolicy::name) != caller.profiles.end();
  return (find ? find(session) : std::nullopt)
      .value_or(SessionSettings{is_offered ? kProfile : ""});
}

// `usual` is for a request that names none. If it is empty, that gets the caller's first.
ApiResult<const NamedPolicy*> read_profile(JsonFields& fields, const FirstError& error,
                                           const Principal& caller, const Auth& auth,
                                           const std::string& usual) {
  auto name = fields.text("profile");
  const auto digest = fields.text("policy_digest");
  if (!name && !digest && !usual.empty()) {
    name = usual;
  }
  return error ? tl::unexpected(*error) : find_profile(name, digest, caller, auth);
}

std::optional<std::vector<std::string>> read_history(JsonFields& fields, FirstError& error) {
  // Each earlier cell is checked again, on a thread that all callers share.
  constexpr std::size_t kMaxBytes = std::size_t{2} << 20U;
  const nlohmann::json* list = fields.list("history");
  if (list == nullptr) {
    return std::nullopt;
  }
  std::vector<std::string> cells;
  std::size_t bytes = 0;
  for (const nlohmann::json& cell : *list) {
    if (!cell.is_string()) {
      fields.fail("history", "must hold the source of each earlier cell");
      break;
    }
    bytes += cells.emplace_back(cell).size();
  }
  if (!error && bytes > kMaxBytes) {
    error = {ApiErrorCode::kSourceTooLarge, "`history` is over 2 MiB.",
             passed_cap(bytes, kMaxBytes)};
  }
  return cells;
}

void check_variable_name(const std::string& name, JsonFields& fields) {
  constexpr std::size_t kMaxLength = 200;
  const auto in_name = [](unsigned char c) { return c == '_' || c > 127 || std::isalnum(c) != 0; };
  if (name.empty() || name.size() > kMaxLength || !std::ranges::all_of(name, in_name) ||
      std::isdigit(static_cast<unsigned char>(name.front())) != 0) {
    fields.fail("inputs",
                fmt::format("has `{}`, which is not the name of a variable", printable_name(name)));
  }
}

std::optional<std::string> read_content(JsonFields& fields) {
  std::optional<std::string> text = fields.text("text");
  const std::optional<std::string> data = fields.text("data");
  if (!data) {
    return text;
  }
  std::optional<std::string> bytes = from_base64(*data);
  if (text || !bytes) {
    fields.fail("data", text ? "cannot stand beside `text`" : "must be base64");
  }
  return bytes;
}

InputOptions read_input_options(JsonFields& fields) {
  const nlohmann::json* given = fields.object("options");
  auto options = given != nullptr ? parse_read_options(*given) : InputOptions();
  if (!options) {
    fields.fail("options", "cannot be used: " + options.error());
  }
  return std::move(options).value_or(InputOptions());
}

void read_inputs(JsonFields& fields, FirstError& error, RunRequest& run) {
  nlohmann::json* inputs = fields.object("inputs");
  if (inputs == nullptr) {
    return;
  }
  for (const auto& [variable, input] : inputs->items()) {
    check_variable_name(variable, fields);
    JsonFields entry(input, {"name", "text", "data", "options", "value"}, error,
                     "inputs." + printable_name(variable));
    const bool is_text = input.contains("text") && input["text"].is_string();
    std::optional<std::string> content = read_content(entry);
    InputOptions options = read_input_options(entry);
    std::optional<std::string> value = entry.text("value");
    value = content && value == "null" ? std::nullopt : value;
    const std::string name = entry.text("name").value_or("");
    if (content.has_value() == value.has_value() ||
        (value && (!name.empty() || !read_options_text(options).empty()))) {
      fields.fail("inputs." + printable_name(variable),
                  "must have a table in `text` or `data`, or a `value` alone");
    } else if (value) {
      run.inputs.push_back(RunInput::json(variable, *std::move(value)));
    } else if (name.size() > NAME_MAX) {
      entry.fail("name", "is too long for a file's name");
    } else if (is_text && options.encoding.value_or("utf-8") != "utf-8") {
      // Decoding the UTF-8 of the body as anything else would change the text.
      entry.fail("options.encoding", "is for a file's bytes in `data`; `text` is decoded already");
    } else {
      // Without a name, the content says which format it has.
      run.inputs.push_back(RunInput::table(
          variable, {name.empty() ? "table" : name, *std::move(content)}, std::move(options)));
    }
  }
}

void read_files(JsonFields& fields, FirstError& error, JobRequest& request) {
  nlohmann::json* files = fields.list("files");
  for (std::size_t at = 0; files != nullptr && at < files->size(); ++at) {
    JsonFields entry((*files)[at], {"name", "text", "data"}, error, fmt::format("files[{}]", at));
    std::string name = entry.required_text("name");
    std::optional<std::string> content = read_content(entry);
    if (!content) {
      entry.fail("text", "or `data` is missing");
    } else if (!is_plain_path(name)) {
      entry.fail("name",
                 "must be plain: a relative path whose parts have at most 255 bytes, and no "
                 "control characters, backslashes, leading `-`, or `.` or space at either end");
    } else {
      request.run.files.push_back({std::move(name), *std::move(content)});
    }
  }
}

InputSummary read_summary(nlohmann::json& object, const std::string& place, FirstError& error) {
  JsonFields fields(object, {"variable", "type", "columns"}, error, place);
  InputSummary summary{fields.required_text("variable"), fields.text("type").value_or("")};
  if (nlohmann::json* list = fields.list("columns")) {
    std::vector<ColumnSummary>& columns = summary.columns.emplace();
    for (std::size_t at = 0; at < list->size(); ++at) {
      JsonFields column((*list)[at], {"name", "type"}, error,
                        fmt::format("{}.columns[{}]", place, at));
      columns.push_back({column.required_text("name"), column.required_text("type")});
    }
  }
  return summary;
}

void check_within_policy(std::optional<double> asked, double limit, std::string_view key,
                         FirstError& error) {
  if (!error && asked > limit) {
    error = {
        ApiErrorCode::kOverPolicy,
        fmt::format("`{}` is over the limit of {:.0f}; a request can only tighten it.", key, limit),
        PassedCap{asked, limit}};
  }
}

void read_timeout(JsonFields& fields, double limit, FirstError& error, RunRequest& run) {
  const std::optional<double> seconds = fields.positive("timeout_s");
  check_within_policy(seconds, limit, "timeout_s", error);
  if (seconds && !error) {
    run.wall_time = std::chrono::milliseconds(std::max(1L, std::lround(*seconds * 1000)));
  }
}

void read_limits(JsonFields& fields, const Policy& policy, FirstError& error, RunRequest& run) {
  constexpr std::uint64_t kHuge = std::uint64_t{1} << 52U;
  read_timeout(fields, static_cast<double>(policy.wall_seconds), error, run);
  if (const auto seconds = fields.integer("cpu_s", 1, kHuge)) {
    check_within_policy(static_cast<double>(*seconds), static_cast<double>(policy.cpu_seconds),
                        "cpu_s", error);
    run.cpu_time = std::chrono::seconds(*seconds);
  }
  if (const auto bytes = fields.integer("memory_bytes", 1, kHuge)) {
    check_within_policy(static_cast<double>(*bytes), static_cast<double>(policy.memory_mib << 20U),
                        "memory_bytes", error);
    run.memory_bytes = bytes;
  }
  if (const auto seed = fields.integer("seed", 0, UINT32_MAX)) {
    run.seed = static_cast<std::uint32_t>(*seed);
  }
}

// Returns what the request itself says of its session, for the fingerprint. What it takes from the
// session is left out, so that a retry is still known when the session has gone.
std::string read_cell_fields(JsonFields& fields, bool names_policy, SessionSettings settings,
                             JobRequest& request) {
  constexpr std::uint64_t kMaxCell = std::uint64_t{1} << 52U;
  const auto cell = fields.integer("cell", 1, kMaxCell);
  const auto keeps_files = fields.flag("keep_files");
  if (request.session.empty()) {
    if (cell || keeps_files.has_value()) {
      fields.fail(cell ? "cell" : "keep_files", "needs a `session`");
    }
    return "";
  }
  const RunRequest& run = request.run;
  settings.profile = request.profile->name;
  settings.workspace = request.workspace.empty() ? settings.workspace : request.workspace;
  settings.memory_bytes = run.memory_bytes ? run.memory_bytes : settings.memory_bytes;
  settings.seed = run.seed ? run.seed : settings.seed;
  settings.keeps_files = keeps_files.value_or(settings.keeps_files);
  if (!settings.keeps_files && !settings.workspace.empty()) {
    fields.fail("keep_files", "cannot be false with a `workspace`");
  }
  std::string given =
      fmt::format("{} {} {} {} {}", request.session, cell.value_or(0), keeps_files.value_or(true),
                  request.workspace, names_policy ? settings.profile : "");
  if (cell) {
    request.expected_cell = static_cast<std::int64_t>(*cell);
  }
  request.workspace = settings.workspace;
  request.session_settings = std::move(settings);
  return given;
}

// Adds the input list, the fingerprint and, if need be, a job id. Stored fingerprints are compared
// with new ones, so a field added later may change the fingerprint only when it is set.
JobRequest finalise(JobRequest request, const std::string& cell_fields = "") {
  const RunRequest& run = request.run;
  const auto list = [&request](Json variable, const SuppliedFile& file) {
    request.input_list.push_back({{"variable", std::move(variable)},
                                  {"name", file.name.empty() ? Json() : Json(file.name)},
                                  {"bytes", file.content.size()},
                                  {"sha256", sha256_of(file.content)}});
  };
  for (const RunInput& input : run.inputs) {
    list(input.variable, input.source);
    if (const std::string options = read_options_text(input.options); !options.empty()) {
      request.input_list.back()["options"] = Json::parse(options);
    }
  }
  for (const SuppliedFile& file : run.files) {
    list(nullptr, file);
  }
  const std::string limits =
      fmt::format("{} {} {} {}", run.wall_time ? run.wall_time->count() : -1,
                  run.cpu_time ? run.cpu_time->count() : -1, run.memory_bytes.value_or(0),
                  run.seed ? std::int64_t{*run.seed} : -1);
  const std::string inputs = request.input_list.dump();
  request.fingerprint =
      cell_fields.empty() ? digest_of({request.route, request.profile->name, request.workspace,
                                       request.source, limits, inputs})
                          : digest_of({request.route, cell_fields, request.source, limits, inputs});
  request.may_be_repeat = request.has_callers_id = !request.job_id.empty();
  if (!request.has_callers_id) {
    request.job_id = random_name(16);
  }
  return request;
}

}  // namespace

ApiResult<ParsedCheck> parse_check_request(std::string_view body, const Principal& caller,
                                           const Auth& auth, const FindSession& find) {
  return parse_body(body).and_then([&](nlohmann::json object) {
    FirstError error;
    JsonFields fields(
        object, {"source", "profile", "policy_digest", "inputs", "session", "history"}, error);
    ParsedCheck check{.source = fields.required_text("source"),
                      .session = fields.identifier("session").value_or(""),
                      .history = read_history(fields, error)};
    if (check.history && !check.session.empty()) {
      fields.fail("history", "cannot stand beside `session`, which has its own");
    }
    const nlohmann::json* inputs = fields.list("inputs");
    for (std::size_t at = 0; inputs != nullptr && at < inputs->size(); ++at) {
      const nlohmann::json& name = (*inputs)[at];
      if (!name.is_string()) {
        fields.fail("inputs", "must hold the names of variables");
        break;
      }
      check_variable_name(check.request.inputs.emplace_back(name), fields);
    }
    const std::string usual = default_settings(check.session, caller, find).profile;
    return read_profile(fields, error, caller, auth, usual).map([&](const NamedPolicy* profile) {
      check.profile = profile;
      return std::move(check);
    });
  });
}

ApiResult<const NamedPolicy*> parse_libraries_request(std::string_view body,
                                                      const Principal& caller, const Auth& auth) {
  return parse_body(body).and_then([&](nlohmann::json object) {
    FirstError error;
    JsonFields fields(object, {"profile", "policy_digest"}, error);
    return read_profile(fields, error, caller, auth, "");
  });
}

ApiResult<ParsedTool> parse_tool_request(std::string_view body, const Principal& caller,
                                         const Auth& auth, const FindSession& find) {
  return parse_body(body).and_then([&](nlohmann::json object) {
    FirstError error;
    JsonFields fields(object, {"profile", "policy_digest", "session", "inputs", "files"}, error);
    const std::string session = fields.identifier("session").value_or("");
    ToolContext context{.session = !session.empty()};
    nlohmann::json* inputs = fields.list("inputs");
    for (std::size_t at = 0; inputs != nullptr && at < inputs->size(); ++at) {
      context.inputs.push_back(read_summary((*inputs)[at], fmt::format("inputs[{}]", at), error));
      check_variable_name(context.inputs.back().variable, fields);
    }
    const nlohmann::json* files = fields.list("files");
    for (std::size_t at = 0; files != nullptr && at < files->size(); ++at) {
      if (!(*files)[at].is_string()) {
        fields.fail("files", "must hold the names of files");
        break;
      }
      context.files.emplace_back((*files)[at]);
    }
    const std::string usual = default_settings(session, caller, find).profile;
    return read_profile(fields, error, caller, auth, usual).map([&](const NamedPolicy* profile) {
      return ParsedTool{profile, std::move(context)};
    });
  });
}

ApiResult<JobRequest> parse_run_request(std::string_view body, const Principal& caller,
                                        const Auth& auth, const FindSession& find) {
  return parse_body(body).and_then([&](nlohmann::json object) -> ApiResult<JobRequest> {
    FirstError error;
    JsonFields fields(
        object,
        {"source", "profile", "policy_digest", "job_id", "workspace", "inputs", "files",
         "timeout_s", "cpu_s", "memory_bytes", "seed", "wait", "session", "cell", "keep_files"},
        error);
    JobRequest request{.route = kRunRoute,
                       .caller = &caller,
                       .job_id = fields.identifier("job_id").value_or(""),
                       .workspace = fields.identifier("workspace").value_or(""),
                       .source = fields.required_text("source"),
                       .waits = fields.flag("wait").value_or(true),
                       .session = fields.identifier("session").value_or("")};
    SessionSettings defaults = default_settings(request.session, caller, find);
    const auto profile = read_profile(fields, error, caller, auth, defaults.profile);
    if (!profile) {
      return tl::unexpected(profile.error());
    }
    request.profile = *profile;
    const Policy& policy = request.profile->policy();
    read_limits(fields, policy, error, request.run);
    read_inputs(fields, error, request.run);
    read_files(fields, error, request);
    const bool names_policy = !object["profile"].is_null() || !object["policy_digest"].is_null();
    const std::string cell_fields =
        read_cell_fields(fields, names_policy, std::move(defaults), request);
    if (error) {
      return tl::unexpected(*error);
    }
    if (const auto invalid =
            error_in_request(request.run, declared_by(request.run).inputs, policy)) {
      return api_error(ApiErrorCode::kBadInput, invalid->message);
    }
    return finalise(std::move(request), cell_fields);
  });
}

ApiResult<JobRequest> parse_table_request(std::string_view body, const Principal& caller) {
  return parse_body(body).and_then([&](nlohmann::json object) -> ApiResult<JobRequest> {
    FirstError error;
    JsonFields fields(object, {"job_id", "source", "timeout_s"}, error);
    JobRequest request{.route = kTableRoute,
                       .caller = &caller,
                       .job_id = fields.identifier("job_id").value_or(""),
                       .source = fields.required_text("source")};
    request.run.wall_time = std::chrono::seconds(std::lround(kMaxTableSeconds));
    read_timeout(fields, kMaxTableSeconds, error, request.run);
    if (error) {
      return tl::unexpected(*error);
    }
    if (request.source.size() > kMaxTableSourceBytes) {
      return api_error(ApiErrorCode::kSourceTooLarge, "`source` is over 16 KiB.",
                       passed_cap(request.source.size(), kMaxTableSourceBytes));
    }
    const auto profile = std::ranges::find_if(caller.profiles, [](const NamedPolicy& it) {
      return it.policy().df == ResultUse::kRequired && !it.policy().needs_approval;
    });
    if (profile == caller.profiles.end()) {
      return api_error(
          ApiErrorCode::kProfileNotPermitted,
          "This route needs a profile that requires `df` and no approval, such as `data`, "
          "and this caller has none.");
    }
    request.profile = &*profile;
    return finalise(std::move(request));
  });
}

ApiResult<std::string> parse_classify_request(std::string_view body) {
  return parse_body(body).and_then([](nlohmann::json object) -> ApiResult<std::string> {
    FirstError error;
    std::string text = JsonFields(object, {"text"}, error).required_text("text");
    return error ? tl::unexpected(*error) : ApiResult<std::string>(std::move(text));
  });
}

ApiResult<void> parse_empty_request(std::string_view body) {
  return parse_body(body.empty() ? "{}" : body).and_then([](nlohmann::json object) {
    FirstError error;
    const JsonFields none(object, {}, error);
    return error ? tl::unexpected(*error) : ApiResult<void>();
  });
}

}  // namespace snipgate::worker
