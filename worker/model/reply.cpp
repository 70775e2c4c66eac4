#include "worker/model/reply.h"

#include <algorithm>
#include <array>

#include "api/render/json.h"
#include "snipgate/render.h"

namespace snipgate::worker {
namespace {

struct RefusalKind {
  Refused kind;
  int status;
  std::string_view type;
};

constexpr auto kRefusalKinds = std::to_array<RefusalKind>({
    {Refused::kBadRequest, 400, "bad-request"},
    {Refused::kUnknownField, 400, "unknown-field"},
    {Refused::kBadInput, 400, "bad-input"},
    {Refused::kUnknownProfile, 400, "unknown-profile"},
    {Refused::kOverPolicy, 400, "over-policy"},
    {Refused::kUnauthorized, 401, "unauthorized"},
    {Refused::kWrongRole, 403, "wrong-role"},
    {Refused::kProfileNotPermitted, 403, "profile-not-permitted"},
    {Refused::kNotFound, 404, "not-found"},
    {Refused::kWrongMethod, 405, "wrong-method"},
    {Refused::kJobConflict, 409, "job-conflict"},
    {Refused::kPolicyMismatch, 409, "policy-mismatch"},
    {Refused::kWorkspaceInUse, 409, "workspace-in-use"},
    {Refused::kAnswerWaits, 409, "answer-waits"},
    {Refused::kAnswerExpired, 410, "answer-expired"},
    {Refused::kBodyTooLarge, 413, "body-too-large"},
    {Refused::kSourceTooLarge, 413, "source-too-large"},
    {Refused::kWorkspaceQuota, 413, "workspace-quota"},
    {Refused::kQueueFull, 429, "queue-full"},
    {Refused::kBusy, 429, "busy"},
    {Refused::kRate, 429, "rate"},
    {Refused::kDailyRuns, 429, "daily-runs"},
    {Refused::kDailyRecords, 429, "daily-records"},
    {Refused::kWorkspaceRuns, 429, "workspace-runs"},
    {Refused::kWorkspaceTime, 429, "workspace-time"},
    {Refused::kWorkspaceCount, 429, "workspace-count"},
    {Refused::kInternal, 500, "internal"},
    {Refused::kNotReady, 503, "not-ready"},
    {Refused::kDraining, 503, "draining"},
    {Refused::kStoreFailed, 503, "store-failed"},
});
static_assert(kRefusalKinds.size() == static_cast<std::size_t>(Refused::kStoreFailed) + 1);

}  // namespace

PassedCap passed(std::uint64_t measured, std::uint64_t limit) {
  return {static_cast<double>(measured), static_cast<double>(limit)};
}

Reply::Reply(int code, std::string text)
    : status(code), body(std::make_shared<const std::string>(std::move(text))) {}

Reply::Reply(const Refusal& refusal) {
  const RefusalKind& kind = *std::ranges::find(kRefusalKinds, refusal.kind, &RefusalKind::kind);
  const bool may_pass = refusal.wait && (kind.status == 429 || kind.status == 503);
  Json error = {{"type", kind.type}, {"message", refusal.message}, {"retry", may_pass}};
  if (refusal.cap) {
    error["measured"] = amount_json(refusal.cap->measured);
    error["limit"] = amount_json(refusal.cap->limit);
  }
  *this = document({{"error", std::move(error)}}, kind.status);
  refusal_type = kind.type;
  if (may_pass) {
    retry_after =
        std::max(std::chrono::seconds(1), std::chrono::ceil<std::chrono::seconds>(*refusal.wait));
  }
}

Reply document(const Json& fields, int status) {
  Json whole = {{"version", kDocumentVersion}};
  whole.update(fields);
  return {status, serialise(whole)};
}

std::string shown(std::string_view name) {
  constexpr std::size_t kLongest = 60;
  return printable(name.substr(0, kLongest)) + (name.size() > kLongest ? "..." : "");
}

}  // namespace snipgate::worker
