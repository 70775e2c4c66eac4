#include "worker/response.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "api/render/json.h"
#include "base/verbatim_json.h"
#include "worker/config/identifier.h"

namespace snipgate::worker {
namespace {

struct ErrorInfo {
  ApiErrorCode code;
  int status;
  std::string_view type;
};

// As in http/openapi.yaml.
constexpr auto kErrors = std::to_array<ErrorInfo>({
    {ApiErrorCode::kBadRequest, 400, "bad-request"},
    {ApiErrorCode::kUnknownField, 400, "unknown-field"},
    {ApiErrorCode::kBadInput, 400, "bad-input"},
    {ApiErrorCode::kUnknownProfile, 400, "unknown-profile"},
    {ApiErrorCode::kOverPolicy, 400, "over-policy"},
    {ApiErrorCode::kUnauthorized, 401, "unauthorized"},
    {ApiErrorCode::kWrongRole, 403, "wrong-role"},
    {ApiErrorCode::kProfileNotPermitted, 403, "profile-not-permitted"},
    {ApiErrorCode::kNotFound, 404, "not-found"},
    {ApiErrorCode::kWrongMethod, 405, "wrong-method"},
    {ApiErrorCode::kJobConflict, 409, "job-conflict"},
    {ApiErrorCode::kPolicyMismatch, 409, "policy-mismatch"},
    {ApiErrorCode::kWorkspaceInUse, 409, "workspace-in-use"},
    {ApiErrorCode::kSessionMismatch, 409, "session-mismatch"},
    {ApiErrorCode::kUnexpectedCell, 409, "unexpected-cell"},
    {ApiErrorCode::kAnswerWaits, 409, "answer-waits"},
    {ApiErrorCode::kAnswerExpired, 410, "answer-expired"},
    {ApiErrorCode::kBodyTooLarge, 413, "body-too-large"},
    {ApiErrorCode::kSourceTooLarge, 413, "source-too-large"},
    {ApiErrorCode::kWorkspaceBytes, 413, "workspace-quota"},
    {ApiErrorCode::kWorkspaceFiles, 413, "workspace-quota"},
    {ApiErrorCode::kSessionBytes, 413, "session-quota"},
    {ApiErrorCode::kQueueFull, 429, "queue-full"},
    {ApiErrorCode::kBusy, 429, "busy"},
    {ApiErrorCode::kRate, 429, "rate"},
    {ApiErrorCode::kDailyRuns, 429, "daily-runs"},
    {ApiErrorCode::kDailyRecords, 429, "daily-records"},
    {ApiErrorCode::kWorkspaceRuns, 429, "workspace-runs"},
    {ApiErrorCode::kWorkspaceTime, 429, "workspace-time"},
    {ApiErrorCode::kWorkspaceCount, 429, "workspace-count"},
    {ApiErrorCode::kSessionCells, 429, "session-cells"},
    {ApiErrorCode::kSessionTime, 429, "session-time"},
    {ApiErrorCode::kSessionCount, 429, "session-count"},
    {ApiErrorCode::kInternal, 500, "internal"},
    {ApiErrorCode::kWorkerUnreachable, 502, "worker-unreachable"},
    {ApiErrorCode::kNotReady, 503, "not-ready"},
    {ApiErrorCode::kDraining, 503, "draining"},
    {ApiErrorCode::kStoreFailed, 503, "store-failed"},
});
static_assert(kErrors.size() == static_cast<std::size_t>(ApiErrorCode::kStoreFailed) + 1);

}  // namespace

Response::Response(int code, std::string text)
    : status(code), body(std::make_shared<const std::string>(std::move(text))) {}

Response::Response(const ApiError& error) {
  const ErrorInfo& info = *std::ranges::find(kErrors, error.code, &ErrorInfo::code);
  const bool is_temporary = error.retry_after && (info.status == 429 || info.status >= 502);
  Json fields = {{"type", info.type}, {"message", error.message}, {"retry", is_temporary}};
  if (error.cap) {
    fields["measured"] = amount_json(error.cap->measured);
    fields["limit"] = amount_json(error.cap->limit);
  }
  *this = json_response({{"error", std::move(fields)}}, info.status);
  error_type = info.type;
  if (is_temporary) {
    using std::chrono::seconds;
    retry_after = std::max(seconds(1), std::chrono::ceil<seconds>(*error.retry_after));
  }
}

Response json_response(const Json& fields, int status) {
  Json body = {{"version", kDocumentVersion}};
  body.update(fields);
  return {status, dump_with_verbatim(body) + "\n"};
}

Response download(std::string_view path, std::string content) {
  Response response(200, std::move(content));
  // No type that a browser would render, whatever the snippet has called the file.
  response.media_type = "application/octet-stream";
  response.disposition = "attachment; filename*=UTF-8''";
  for (const char c : path.substr(path.rfind('/') + 1)) {
    const bool is_unreserved = c != ':' && (c == '.' || is_identifier({&c, 1}));
    response.disposition +=
        is_unreserved ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return response;
}

Response relayed_response(int status, std::string body) {
  Response response(status, std::move(body));
  for (const ErrorInfo& it : kErrors) {
    if (it.status == status &&
        response.body->find(fmt::format(R"("type":"{}")", it.type)) != std::string::npos) {
      response.error_type = it.type;
    }
  }
  return response;
}

Json text_or_null(std::string_view text) { return text.empty() ? Json() : Json(text); }

Json usage_json(Json used, std::int64_t limit) {
  return {{"used", std::move(used)}, {"limit", limit}};
}

Response with_job_id(const std::string& job_id, Response response) {
  response.job_id = job_id;
  return response;
}

}  // namespace snipgate::worker
