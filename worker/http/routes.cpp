#include "worker/http/routes.h"

#include <array>
#include <map>

#include "snipgate/classify.h"
#include "snipgate/render.h"

namespace snipgate::worker {

std::span<const std::pair<std::string_view, std::string_view>> api_description();

namespace {

template <typename Value, typename Answer>
Reply reply_to(Granted<Value> granted, const Answer& answer) {
  return granted ? answer(*std::move(granted)) : Reply(granted.error());
}

// For a route that answers before it returns.
template <Reply (*kAnswer)(const Parts&, Request&)>
void at_once(const Parts& parts, Request& request, const Respond& respond) {
  respond(kAnswer(parts, request));
}

template <void (*kServe)(const Parts&, Request&, const Respond&)>
void without_fields(const Parts& parts, Request& request, const Respond& respond) {
  const Granted<void> empty = read_nothing(request.body);
  empty ? kServe(parts, request, respond) : respond(empty.error());
}

Reply health(const Parts& /*parts*/, Request& /*request*/) { return document({{"status", "ok"}}); }

Reply readiness(const Parts& parts, Request& /*request*/) {
  const std::optional<Refusal> obstacle = parts.obstacle_to_runs();
  return obstacle ? Reply(*obstacle) : document({{"status", "ready"}});
}

Reply metrics_page(const Parts& parts, Request& request) {
  if (request.principal->role == Role::kCaller && parts.roster.callers() > 1) {
    return Refusal{Refused::kWrongRole,
                   "The metrics count other callers' runs too, so they need a monitor's token. Add "
                   "`[monitors.NAME]` to the worker's settings."};
  }
  Reply reply(200, parts.metrics.page(parts.readings()));
  reply.media_type = "text/plain; version=0.0.4; charset=utf-8";
  return reply;
}

Reply description(const Parts& /*parts*/, Request& /*request*/) {
  Reply reply(200, std::string(api_description().front().second));
  reply.media_type = "application/yaml";
  return reply;
}

Reply answer_to_check(const Offer& offer, Report report) {
  // Without findings, the answer is the same for every snippet. Offers outlast these threads.
  thread_local std::map<const Offer*, Reply> clean_answers;
  const bool is_clean = report.allowed() && report.findings.empty();
  if (const auto known = clean_answers.find(&offer); is_clean && known != clean_answers.end()) {
    return known->second;
  }
  std::vector<CheckedFile> files;
  files.push_back({"-", std::move(report)});
  Reply reply(200, render_check(offer.validator, files, {}, {Format::kJson}));
  return is_clean ? clean_answers[&offer] = reply : reply;
}

Reply check_source(const Parts& parts, Request& request) {
  return reply_to(read_check_order(request.body, *request.principal, parts.roster),
                  [](const CheckOrder& order) {
                    return answer_to_check(
                        *order.offer, order.offer->validator.check(order.source, order.request));
                  });
}

Reply classify_paste(const Parts& /*parts*/, Request& request) {
  return reply_to(read_paste(request.body), [](const std::string& paste) {
    return Reply(200, render_classification(classify(paste), Format::kJson));
  });
}

void submit_order(Granted<Order> order, const Parts& parts, Request& request,
                  const Respond& respond) {
  std::string().swap(request.body);
  if (!order) {
    respond(order.error());
    return;
  }
  // The only caller needs no name, and its runs then take turns on all the warm interpreters.
  order->request.tenant = parts.roster.callers() > 1 ? request.principal->name : "";
  const Respond marking = [respond, is_unrepeatable = !order->has_own_id](Reply reply) {
    reply.is_unrepeatable = is_unrepeatable;
    respond(std::move(reply));
  };
  parts.jobs.submit(*std::move(order), std::move(request.memory), marking);
}

void run_source(const Parts& parts, Request& request, const Respond& respond) {
  submit_order(read_run_order(request.body, *request.principal, parts.roster), parts, request,
               respond);
}

void run_for_table(const Parts& parts, Request& request, const Respond& respond) {
  submit_order(read_table_order(request.body, *request.principal), parts, request, respond);
}

Reply job_status(const Parts& parts, Request& request) {
  return parts.jobs.status(*request.principal, request.argument);
}

void cancel_job(const Parts& parts, Request& request, const Respond& respond) {
  parts.jobs.cancel(*request.principal, request.argument, respond);
}

Reply list_workspaces(const Parts& parts, Request& request) {
  return document({{"workspaces", parts.ledger.workspaces(*request.principal)}});
}

template <bool kRemoves>
Reply one_workspace(const Parts& parts, Request& request) {
  return reply_to(parts.ledger.workspace(*request.principal, request.argument, kRemoves),
                  [](const Json& fields) { return document(fields); });
}

Reply list_held(const Parts& parts, Request& /*request*/) { return parts.jobs.held_runs(); }

template <bool kReleases>
Reply decide_held(const Parts& parts, Request& request) {
  return parts.jobs.decide(*request.principal, request.argument, kReleases);
}

}  // namespace

std::span<const Route> all_routes() {
  using enum Audience;
  using enum Work;
  constexpr std::uint64_t kSmall = 1024;
  // 16 KiB of source, with every byte escaped.
  constexpr std::uint64_t kTableOrder = std::uint64_t{100} << 10U;
  // clang-format off
  static constexpr auto kRoutes = std::to_array<Route>({
      {"GET", "/healthz", kAnyone, kTrivial, kSmall, at_once<health>},
      {"GET", "/readyz", kAnyone, kTrivial, kSmall, at_once<readiness>},
      {"GET", "/metrics", kAnyToken, kTrivial, kSmall, at_once<metrics_page>},
      {"GET", "/openapi.yaml", kAnyToken, kTrivial, kSmall, at_once<description>},
      {"POST", "/v1/check", kCallers, kCheck, 0, at_once<check_source>},
      {"POST", "/v1/classify", kCallers, kCheck, 0, at_once<classify_paste>},
      {"POST", kRunRoute, kCallers, kOrder, 0, run_source},
      {"POST", kTableRoute, kCallers, kOrder, kTableOrder, run_for_table},
      {"GET", "/v1/jobs/{job_id}", kCallers, kEnquiry, kSmall, at_once<job_status>},
      {"POST", "/v1/jobs/{job_id}/cancel", kCallers, kEnquiry, kSmall, without_fields<cancel_job>},
      {"GET", "/v1/workspaces", kCallers, kEnquiry, kSmall, at_once<list_workspaces>},
      {"GET", "/v1/workspaces/{name}", kCallers, kEnquiry, kSmall, at_once<one_workspace<false>>},
      {"DELETE", "/v1/workspaces/{name}", kCallers, kEnquiry, kSmall, at_once<one_workspace<true>>},
      {"GET", "/v1/approvals", kApprovers, kEnquiry, kSmall, at_once<list_held>},
      {"POST", "/v1/approvals/{approval_id}/release", kApprovers, kEnquiry, kSmall, without_fields<at_once<decide_held<true>>>},
      {"POST", "/v1/approvals/{approval_id}/reject", kApprovers, kEnquiry, kSmall, without_fields<at_once<decide_held<false>>>},
  });
  // clang-format on
  return kRoutes;
}

}  // namespace snipgate::worker
