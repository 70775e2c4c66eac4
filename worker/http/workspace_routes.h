// The handlers that show workspaces and sessions, and download their files. Any worker has all of
// that in the store, but for the live state of a session.
#pragma once

#include "worker/http/routes.h"

namespace snipgate::worker {

Response list_workspaces(const RouteContext& context, Request& request);
Response one_workspace(const RouteContext& context, Request& request);
Response delete_workspace(const RouteContext& context, Request& request);
Response workspace_file(const RouteContext& context, Request& request);

Response list_sessions(const RouteContext& context, Request& request);
Response one_session(const RouteContext& context, Request& request);
Response session_file(const RouteContext& context, Request& request);

}  // namespace snipgate::worker
