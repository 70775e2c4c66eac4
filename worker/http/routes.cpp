#include "worker/http/routes.h"

#include <array>

#include "api/check/libraries.h"
#include "snipgate/classify.h"
#include "snipgate/render.h"
#include "worker/http/request_parser.h"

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

Response check_source(const RouteContext& context, Request& request) {
  SessionPointer session;
  // A check does not wait for the store, so it knows only the sessions that are open.
  auto check = parse_check_request(
      request.body, *request.principal, context.auth, [&](const std::string& name) {
        session = context.sessions.find(*request.principal, name);
        return session ? std::optional(session->settings) : std::nullopt;
      });
  if (!check) {
    return check.error();
  }
  const Validator& validator = check->profile->validator;
  auto report = report_for(*std::move(check), session.get());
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
  auto tool = parse_tool_request(
      request.body, *request.principal, context.auth, [&](const std::string& name) {
        const SessionPointer session = context.sessions.find(*request.principal, name);
        return session ? std::optional(session->settings) : std::nullopt;
      });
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

void submit_job(ApiResult<JobRequest> job, const RouteContext& context, Request& request,
                const Respond& respond) {
  std::string().swap(request.body);
  if (!job) {
    respond(job.error());
    return;
  }
  // A sole caller needs no tenant, so its runs can use all the warm interpreters.
  job->run.tenant = context.auth.caller_count() > 1 ? request.principal->name : "";
  request.is_idempotent = job->has_callers_id;
  context.scheduler.submit(*std::move(job), std::move(request.memory), respond);
}

void run_source(const RouteContext& context, Request& request, const Respond& respond) {
  const auto find = [&](const std::string& name) {
    return context.sessions.settings_of(*request.principal, name);
  };
  submit_job(parse_run_request(request.body, *request.principal, context.auth, find), context,
             request, respond);
}

void run_for_table(const RouteContext& context, Request& request, const Respond& respond) {
  submit_job(parse_table_request(request.body, *request.principal), context, request, respond);
}

Response job_status(const RouteContext& context, Request& request) {
  return context.scheduler.status(*request.principal, request.argument);
}

void cancel_job(const RouteContext& context, Request& request, const Respond& respond) {
  context.scheduler.cancel(*request.principal, request.argument, respond);
}

Response list_workspaces(const RouteContext& context, Request& request) {
  return json_response({{"workspaces", context.store.workspaces(*request.principal)}});
}

template <bool kRemoves>
Response one_workspace(const RouteContext& context, Request& request) {
  if (const auto error =
          kRemoves ? context.sessions.workspace_in_use(*request.principal, request.argument)
                   : std::nullopt) {
    return *error;
  }
  const auto fields = context.store.workspace(*request.principal, request.argument, kRemoves);
  return fields ? json_response(*fields) : fields.error();
}

Response file_response(const Request& request, ApiResult<std::string> content) {
  return content ? download(request.file_path, *std::move(content)) : content.error();
}

Response session_file(const RouteContext& context, Request& request) {
  const SessionPointer session = context.sessions.find(*request.principal, request.argument);
  if (!session) {
    return no_such_session();
  }
  auto stored = session->settings.workspace.empty()
                    ? std::nullopt
                    : context.store.workspace_file(*request.principal, session->settings.workspace,
                                                   request.file_path);
  return file_response(request, stored ? *std::move(stored) : session->file(request.file_path));
}

// Whoever has named only a session looks for its files under that name.
Response workspace_file(const RouteContext& context, Request& request) {
  if (auto stored =
          context.store.workspace_file(*request.principal, request.argument, request.file_path)) {
    return file_response(request, *std::move(stored));
  }
  return context.sessions.find(*request.principal, request.argument)
             ? session_file(context, request)
             : ApiError{ApiErrorCode::kNotFound, "This caller has no such workspace or session."};
}

Response list_sessions(const RouteContext& context, Request& request) {
  Json all = Json::array();
  for (const SessionPointer& session : context.sessions.all_of(*request.principal)) {
    all.push_back(session->describe());
  }
  return json_response({{"sessions", std::move(all)}});
}

Response one_session(const RouteContext& context, Request& request) {
  const SessionPointer session = context.sessions.find(*request.principal, request.argument);
  if (!session) {
    return no_such_session();
  }
  const auto workspace =
      context.store.workspace(*request.principal, session->settings.workspace, false);
  Json fields = session->describe();
  fields["files"] = workspace ? workspace->at("files") : session->file_list();
  return json_response(fields);
}

void delete_session(const RouteContext& context, Request& request, const Respond& respond) {
  context.scheduler.delete_session(*request.principal, request.argument, respond);
}

Response list_held(const RouteContext& context, Request& /*request*/) {
  return context.scheduler.held_jobs();
}

template <bool kReleases>
Response decide_held(const RouteContext& context, Request& request) {
  return context.scheduler.decide(*request.principal, request.argument, kReleases);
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
      {"GET", "/v1/workspaces/{name}", kCallers, kQuery, kSmall, at_once<one_workspace<false>>},
      {"DELETE", "/v1/workspaces/{name}", kCallers, kQuery, kSmall, at_once<one_workspace<true>>},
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
