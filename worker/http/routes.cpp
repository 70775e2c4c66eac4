#include "worker/http/routes.h"

#include <array>

#include "api/check/libraries.h"
#include "snipgate/classify.h"
#include "snipgate/render.h"
#include "worker/http/request_parser.h"
#include "worker/http/workspace_routes.h"

namespace snipgate::worker {

std::span<const std::pair<std::string_view, std::string_view>> api_description();

namespace {

// Adapts a handler that returns its response.
template <Response (*kHandler)(const RouteContext&, Request&)>
void at_once(const RouteContext& context, Request& request, const Respond& respond) {
  respond(kHandler(context, request));
}

template <void (*kHandler)(const RouteContext&, Request&, const Respond&)>
void without_fields(const RouteContext& context, Request& request, const Respond& respond) {
  const ApiResult<void> empty = parse_empty_request(request.body);
  empty ? kHandler(context, request, respond) : respond(empty.error());
}

Response health(const RouteContext& /*context*/, Request& /*request*/) {
  return json_response({{"status", "ok"}});
}

Response readiness(const RouteContext& context, Request& /*request*/) {
  const std::optional<ApiError> error = context.readiness_error();
  return error ? Response(*error) : json_response({{"status", "ready"}});
}

Response metrics_page(const RouteContext& context, Request& request) {
  if (request.principal->role == Role::kCaller && context.auth.caller_count() > 1) {
    return ApiError{
        ApiErrorCode::kWrongRole,
        "The metrics count other callers' runs too, so they need a monitor's token. Add "
        "`[monitors.NAME]` to the worker's settings."};
  }
  Response response(200, context.metrics.page(context.samples()));
  response.media_type = "text/plain; version=0.0.4; charset=utf-8";
  return response;
}

Response openapi_file(const RouteContext& /*context*/, Request& /*request*/) {
  Response response(200, std::string(api_description().front().second));
  response.media_type = "application/yaml";
  return response;
}

// If the session is not open, the cell would be its first.
ApiResult<Report> report_for(ParsedCheck check, const NamedSession* session) {
  const Validator& validator = check.profile->validator;
  if (session != nullptr) {
    return session->profile == check.profile
               ? ApiResult<Report>(session->check(check.source, check.request))
               : tl::unexpected(session_mismatch("profile"));
  }
  if (check.history) {
    check.request = {.history = validator.history_of(*check.history, check.request.inputs)};
  } else if (!check.session.empty()) {
    check.request.history.emplace();
  }
  return validator.check(check.source, check.request);
}

// The session that a request names, as its body is parsed. A check waits for the store only if
// another worker may have its session, so it knows only those that are open.
struct OpenSessionFinder {
  std::optional<SessionSettings> operator()(const std::string& name) {
    owner = context.sessions.find_elsewhere(caller, name);
    session = context.sessions.find(caller.name, name);
    return session ? std::optional(session->settings) : std::nullopt;
  }

  const RouteContext& context;
  const Principal& caller;
  std::optional<Peer> owner;
  SessionPointer session;
};

Response check_source(const RouteContext& context, Request& request) {
  OpenSessionFinder found{context, *request.principal};
  auto check = parse_check_request(request.body, *request.principal, context.auth, std::ref(found));
  if (found.owner) {
    return *found.owner;
  }
  if (!check) {
    return check.error();
  }
  const Validator& validator = check->profile->validator;
  auto report = report_for(*std::move(check), found.session.get());
  if (!report) {
    return report.error();
  }
  return Response(200, render_check(validator, {{"-", *std::move(report)}}, {}, {Format::kJson}));
}

Response list_libraries(const RouteContext& context, Request& request) {
  const auto profile = parse_libraries_request(request.body, *request.principal, context.auth);
  return profile ? Response(200, libraries_as_json(context.runner.libraries((*profile)->validator)))
                 : profile.error();
}

Response describe_tool(const RouteContext& context, Request& request) {
  OpenSessionFinder found{context, *request.principal};
  auto tool = parse_tool_request(request.body, *request.principal, context.auth, std::ref(found));
  if (found.owner) {
    return *found.owner;
  }
  if (!tool) {
    return tool.error();
  }
  const Validator& validator = tool->profile->validator;
  tool->context.libraries = context.runner.libraries(validator);
  return json_response({{"description", tool_description_for(validator, tool->context)}});
}

Response classify_text(const RouteContext& /*context*/, Request& request) {
  const auto text = parse_classify_request(request.body);
  return text ? Response(200, render_classification(classify(*text), Format::kJson)) : text.error();
}

// `parse` gives the worker that has the job's session, if that is another.
using ParseJob = std::function<ApiResult<JobRequest>(std::optional<Peer>&)>;

void submit_job(const ParseJob& parse, const RouteContext& context, Request& request,
                const Respond& respond) {
  constexpr int kAttempts = 3;
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    std::optional<Peer> owner;
    ApiResult<JobRequest> job = parse(owner);
    request.is_idempotent = !job || job->has_callers_id;
    if (owner || !job) {
      respond(owner ? Response(*owner) : job.error());
      return;
    }
    // Without other workers, it is neither read again nor passed on.
    if (!context.store.is_shared()) {
      std::string().swap(request.body);
    }
    if (!job->has_callers_id && !request.job_id.empty()) {
      job->job_id = request.job_id;
      job->may_be_repeat = true;
    }
    job->run.tenant = context.auth.tenant_of(*request.principal);
    if (context.admission.submit(*std::move(job), request.memory, respond)) {
      return;
    }
  }
  respond(ApiError{ApiErrorCode::kBusy, "Other workers are taking this job or its session."});
}

void run_source(const RouteContext& context, Request& request, const Respond& respond) {
  const Principal& caller = *request.principal;
  const auto parse = [&](std::optional<Peer>& owner) {
    return parse_run_request(request.body, caller, context.auth, [&](const std::string& name) {
      owner = context.sessions.find_elsewhere(caller, name);
      return owner ? std::nullopt : context.sessions.settings_of(caller, name);
    });
  };
  submit_job(parse, context, request, respond);
}

void run_for_table(const RouteContext& context, Request& request, const Respond& respond) {
  const auto parse = [&](std::optional<Peer>& /*owner*/) {
    return parse_table_request(request.body, *request.principal);
  };
  submit_job(parse, context, request, respond);
}

Response job_status(const RouteContext& context, Request& request) {
  return context.admission.status(*request.principal, request.argument);
}

void cancel_job(const RouteContext& context, Request& request, const Respond& respond) {
  context.admission.cancel(*request.principal, request.argument, respond);
}

void delete_session(const RouteContext& context, Request& request, const Respond& respond) {
  context.session_ending.remove(*request.principal, request.argument, respond);
}

Response list_held(const RouteContext& context, Request& /*request*/) {
  return context.approvals.list();
}

template <bool kReleases>
Response decide_held(const RouteContext& context, Request& request) {
  return context.approvals.decide(*request.principal, request.argument, kReleases, request.memory);
}

}  // namespace

std::span<const Route> all_routes() {
  using enum Access;
  using enum RouteKind;
  constexpr std::uint64_t kSmall = 1024;
  // 16 KiB of source, with every byte escaped.
  constexpr std::uint64_t kTableBody = std::uint64_t{100} << 10U;
  // The names of some thousand columns.
  constexpr std::uint64_t kToolBody = std::uint64_t{256} << 10U;
  // clang-format off
  static constexpr auto kRoutes = std::to_array<Route>({
      {"GET", "/healthz", kAnyone, kInline, kSmall, at_once<health>},
      {"GET", "/readyz", kAnyone, kInline, kSmall, at_once<readiness>},
      {"GET", "/metrics", kAnyToken, kInline, kSmall, at_once<metrics_page>},
      {"GET", "/openapi.yaml", kAnyToken, kInline, kSmall, at_once<openapi_file>},
      {"POST", "/v1/check", kCallers, kCheck, 0, at_once<check_source>},
      {"POST", "/v1/classify", kCallers, kCheck, 0, at_once<classify_text>},
      {"POST", "/v1/libraries", kCallers, kCheck, kSmall, at_once<list_libraries>},
      {"POST", "/v1/tool", kCallers, kCheck, kToolBody, at_once<describe_tool>},
      {"POST", kRunRoute, kCallers, kRun, 0, run_source},
      {"POST", kTableRoute, kCallers, kRun, kTableBody, run_for_table},
      {"GET", "/v1/jobs/{job_id}", kCallers, kQuery, kSmall, at_once<job_status>},
      {"POST", "/v1/jobs/{job_id}/cancel", kCallers, kQuery, kSmall, without_fields<cancel_job>},
      {"GET", "/v1/workspaces", kCallers, kQuery, kSmall, at_once<list_workspaces>},
      {"GET", "/v1/workspaces/{name}", kCallers, kQuery, kSmall, at_once<one_workspace>},
      {"DELETE", "/v1/workspaces/{name}", kCallers, kQuery, kSmall, at_once<delete_workspace>},
      {"GET", "/v1/workspaces/{name}/files/{path}", kCallers, kQuery, kSmall, at_once<workspace_file>},
      {"GET", "/v1/sessions", kCallers, kQuery, kSmall, at_once<list_sessions>},
      {"GET", "/v1/sessions/{name}", kCallers, kQuery, kSmall, at_once<one_session>},
      {"DELETE", "/v1/sessions/{name}", kCallers, kQuery, kSmall, delete_session},
      {"GET", "/v1/sessions/{name}/files/{path}", kCallers, kQuery, kSmall, at_once<session_file>},
      {"GET", "/v1/approvals", kApprovers, kQuery, kSmall, at_once<list_held>},
      {"POST", "/v1/approvals/{approval_id}/release", kApprovers, kQuery, kSmall, without_fields<at_once<decide_held<true>>>},
      {"POST", "/v1/approvals/{approval_id}/reject", kApprovers, kQuery, kSmall, without_fields<at_once<decide_held<false>>>},
  });
  // clang-format on
  return kRoutes;
}

}  // namespace snipgate::worker
