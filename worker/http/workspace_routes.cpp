#include "worker/http/workspace_routes.h"

#include "worker/store/workspaces.h"

namespace snipgate::worker {
namespace {

ApiError no_such_workspace() {
  return {ApiErrorCode::kNotFound, "This caller has no such workspace."};
}

Response file_in(const std::optional<StoredWorkspace>& workspace, const Request& request,
                 const char* if_absent) {
  std::optional<std::string> content =
      workspace ? workspace->file(request.file_path) : std::nullopt;
  return content ? download(request.file_path, *std::move(content))
                 : ApiError{ApiErrorCode::kNotFound, if_absent};
}

Response file_of_session(Database& database, const Request& request, const ApiError& if_unknown) {
  const std::string& caller = request.principal->name;
  const auto name = find_session_workspace(database, caller, request.argument);
  return name ? file_in(StoredWorkspace::find(database, caller, *name), request,
                        "The session has kept no such file.")
              : if_unknown;
}

}  // namespace

Response list_workspaces(const RouteContext& context, Request& request) {
  const Connection database = context.store.connect();
  // So that none is deleted while it is described.
  const Transaction transaction(*database, request.principal->name);
  return json_response(
      {{"workspaces", StoredWorkspace::describe_all(*database, *request.principal)}});
}

Response one_workspace(const RouteContext& context, Request& request) {
  const Principal& caller = *request.principal;
  const Connection database = context.store.connect();
  const Transaction transaction(*database, caller.name);
  const auto workspace = StoredWorkspace::find(*database, caller.name, request.argument);
  return workspace ? json_response(workspace->describe(caller.budget, true)) : no_such_workspace();
}

Response delete_workspace(const RouteContext& context, Request& request) {
  const Principal& caller = *request.principal;
  const Connection database = context.store.connect();
  Transaction transaction(*database, caller.name);
  const auto workspace = StoredWorkspace::find(*database, caller.name, request.argument);
  if (!workspace) {
    return no_such_workspace();
  }
  const Json fields = workspace->describe(caller.budget, true);
  const ApiResult<void> removed =
      check_no_session_has(*database, caller.name, request.argument).and_then([&] {
        return workspace->remove();
      });
  if (!removed) {
    return removed.error();
  }
  transaction.commit();
  return json_response(fields);
}

// Whoever has named only a session looks for its files under that name.
Response workspace_file(const RouteContext& context, Request& request) {
  const Connection database = context.store.connect();
  const auto workspace =
      StoredWorkspace::find(*database, request.principal->name, request.argument);
  return workspace ? file_in(workspace, request, "The workspace has no such file.")
                   : file_of_session(*database, request,
                                     {ApiErrorCode::kNotFound,
                                      "This caller has no such workspace or session."});
}

Response list_sessions(const RouteContext& context, Request& request) {
  const std::string& caller = request.principal->name;
  Json all = session_descriptions(*context.store.connect(), caller);
  for (Json& it : all) {
    if (const SessionPointer here = context.sessions.find(caller, it.at("name"))) {
      it = here->describe();
    }
  }
  return json_response({{"sessions", std::move(all)}});
}

Response one_session(const RouteContext& context, Request& request) {
  const Principal& caller = *request.principal;
  if (auto owner = context.sessions.find_elsewhere(caller, request.argument)) {
    return *std::move(owner);
  }
  const SessionPointer session = context.sessions.find(caller.name, request.argument);
  if (!session) {
    return no_such_session();
  }
  Json fields = session->describe();
  const Connection database = context.store.connect();
  const auto workspace = StoredWorkspace::find(
      *database, caller.name, workspace_of_session(session->name, session->settings));
  fields["files"] = workspace ? workspace->file_list() : Json::array();
  return json_response(fields);
}

Response session_file(const RouteContext& context, Request& request) {
  return file_of_session(*context.store.connect(), request, no_such_session());
}

}  // namespace snipgate::worker
