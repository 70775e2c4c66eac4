#include "worker/http/dispatcher.h"

#include <fmt/format.h>
#include <strings.h>

#include <cmath>

#include "base/random_name.h"
#include "worker/config/identifier.h"

namespace snipgate::worker {
namespace {

// With several callers, none may take more than half.
Quota quota_for(std::int64_t total, const Auth& auth, std::uint64_t guaranteed = 0) {
  return {static_cast<std::uint64_t>(total),
          static_cast<std::uint64_t>(auth.caller_count() > 1 ? total / 2 : total), guaranteed};
}

struct PathArguments {
  std::string_view identifier;
  std::string_view file_path;
};

// A pattern has at most one parameter that is an identifier, and may end in `{path}` after that.
std::optional<PathArguments> match(std::string_view pattern, std::string_view path) {
  constexpr std::string_view kRest = "{path}";
  const std::size_t brace = pattern.find('{');
  if (brace == std::string_view::npos) {
    return pattern == path ? std::optional(PathArguments()) : std::nullopt;
  }
  if (!path.starts_with(pattern.substr(0, brace))) {
    return std::nullopt;
  }
  const std::string_view identifier = path.substr(brace, path.find('/', brace) - brace);
  path.remove_prefix(brace + identifier.size());
  pattern.remove_prefix(pattern.find('}') + 1);
  const bool has_rest = pattern.ends_with(kRest);
  pattern.remove_suffix(has_rest ? kRest.size() : 0);
  if (!is_identifier(identifier) || !(has_rest ? path.starts_with(pattern) : path == pattern)) {
    return std::nullopt;
  }
  return PathArguments{identifier, path.substr(pattern.size())};
}

// Sets the exchange's route, and returns the methods that the path allows.
std::string find_route(const RequestHead& head, Exchange& exchange) {
  // A proxy may send the whole URL.
  const std::size_t scheme =
      head.path.starts_with('/') ? std::string_view::npos : head.path.find("://");
  const std::string_view path =
      head.path.substr(scheme == std::string_view::npos
                           ? 0
                           : std::min(head.path.find('/', scheme + 3), head.path.size()));
  std::string methods;
  for (const Route& route : all_routes()) {
    const std::optional<PathArguments> arguments = match(route.path, path);
    if (!arguments) {
      continue;
    }
    methods.append(methods.empty() ? "" : ", ").append(route.method);
    if (route.method == head.method || (route.method == "GET" && head.method == "HEAD")) {
      exchange.route = &route;
      exchange.request.argument = arguments->identifier;
      exchange.request.file_path = arguments->file_path;
    }
  }
  return methods;
}

std::string_view bearer_token(std::string_view value) {
  constexpr std::string_view kScheme = "Bearer ";
  if (value.size() < kScheme.size() ||
      strncasecmp(value.data(), kScheme.data(), kScheme.size()) != 0) {
    return "";
  }
  value.remove_prefix(std::min(value.find_first_not_of(' ', kScheme.size()), value.size()));
  return value.substr(0, value.find_last_not_of(" \t") + 1);
}

ApiResult<void> check_access(Access access, const Principal* principal) {
  if (access != Access::kAnyone && principal == nullptr) {
    return api_error(ApiErrorCode::kUnauthorized,
                     "Send a valid token, as `Authorization: Bearer TOKEN`.");
  }
  if (access == Access::kCallers && principal->role != Role::kCaller) {
    return api_error(ApiErrorCode::kWrongRole, "This route needs a caller's token.");
  }
  if (access == Access::kApprovers && principal->role != Role::kApprover) {
    return api_error(ApiErrorCode::kWrongRole, "This route needs an approver's token.");
  }
  return {};
}

void drop_body(Request& request) {
  std::string().swap(request.body);
  request.memory = {};
}

}  // namespace

Dispatcher::Dispatcher(const Settings& settings, RouteContext context, Log& log)
    : settings_(settings),
      context_(std::move(context)),
      log_(log),
      check_slots_(quota_for(settings.connections / 4, context_.auth, 1)),
      run_slots_(quota_for(settings.connections * 3 / 8, context_.auth, 1)),
      query_slots_(quota_for(settings.connections / 8, context_.auth, 1)),
      check_body_memory_(quota_for(settings.buffer_mib << 18U, context_.auth)),
      body_memory_(quota_for(settings.buffer_mib << 20U, context_.auth)),
      check_response_memory_(quota_for(settings.buffer_mib << 18U, context_.auth)),
      response_memory_(quota_for(settings.buffer_mib << 20U, context_.auth)),
      check_pool_(usable_cores()),
      run_pool_(std::max(2U, usable_cores() / 4)),
      query_pool_(2),
      forwarder_(settings, context_.store.lease(), log) {}

ApiResult<void> Dispatcher::reserve_body(std::uint64_t size, std::uint64_t more,
                                         Exchange& exchange) const {
  const std::uint64_t limit =
      exchange.route->max_bytes != 0 ? exchange.route->max_bytes : settings_.max_body_mib << 20U;
  if (size > limit) {
    return api_error(
        ApiErrorCode::kBodyTooLarge,
        fmt::format("The body is over this route's limit of {} bytes.{}", limit,
                    exchange.route->max_bytes == 0
                        ? " Base64 adds a third to a file, and `max_body_mib` sets the limit."
                        : ""),
        passed_cap(size, limit));
  }
  // The start of each body is not counted, so that large bodies cannot keep small ones out.
  const std::uint64_t counted = std::min(more, size - std::min<std::uint64_t>(size, kSmallMessage));
  if (counted > 0 && !exchange.request.memory.take(counted)) {
    return api_error(ApiErrorCode::kBusy, "The worker has no room for a body of this size now.");
  }
  return {};
}

ApiResult<void> Dispatcher::admit(const RequestHead& head, Exchange& exchange) {
  const Principal* principal = exchange.request.principal;
  const RouteKind kind = exchange.route->kind;
  if (kind != RouteKind::kInline) {
    if (head.has_query) {
      return api_error(ApiErrorCode::kUnknownField,
                       "No route takes a query; fields go in the body.");
    }
    exchange.slot = QuotaLease(kind == RouteKind::kCheck ? check_slots_
                               : kind == RouteKind::kRun ? run_slots_
                                                         : query_slots_,
                               principal);
    if (!exchange.slot.take(1)) {
      return api_error(ApiErrorCode::kBusy, "Too many requests of this kind are under way.");
    }
  }
  exchange.request.memory =
      QuotaLease(kind == RouteKind::kCheck ? check_body_memory_ : body_memory_, principal);
  const std::uint64_t size = head.body_bytes.value_or(0);
  return reserve_body(size, size, exchange).map([&] { exchange.request.body.reserve(size); });
}

void Dispatcher::begin(const RequestHead& head, Exchange& exchange) {
  const std::string methods = find_route(head, exchange);
  exchange.request.principal = context_.auth.find(bearer_token(head.authorization));
  if (context_.store.is_shared()) {
    exchange.token = bearer_token(head.authorization);
    exchange.is_passed_on = !head.for_worker.empty();
    exchange.request.job_id =
        is_identifier(head.job_id) && exchange.is_passed_on ? head.job_id : "";
  }
  const ApiResult<void> admitted =
      check_access(exchange.route != nullptr ? exchange.route->access : Access::kAnyToken,
                   exchange.request.principal)
          .and_then([&]() -> ApiResult<void> {
            if (head.is_ambiguous) {
              return api_error(
                  ApiErrorCode::kBadRequest,
                  "Send one Authorization, and one valid Content-Length or chunks alone.");
            }
            if (!head.for_worker.empty() && head.for_worker != context_.store.worker_id()) {
              return api_error(ApiErrorCode::kWorkerUnreachable,
                               "Another worker than the one that was meant has this address.");
            }
            if (exchange.route == nullptr) {
              return methods.empty()
                         ? api_error(ApiErrorCode::kNotFound,
                                     "There is no such route; /openapi.yaml lists them.")
                         : api_error(ApiErrorCode::kWrongMethod,
                                     "This route takes " + methods + ".");
            }
            return admit(head, exchange);
          });
  exchange.has_length = head.body_bytes.has_value();
  if (!admitted) {
    exchange.response = admitted.error();
    exchange.response->allowed_methods =
        admitted.error().code == ApiErrorCode::kWrongMethod ? methods : "";
  }
}

void Dispatcher::add_body(std::string_view piece, Exchange& exchange) const {
  std::string& body = exchange.request.body;
  if (exchange.response) {
    return;
  }
  const ApiResult<void> room =
      exchange.has_length ? ApiResult<void>()
                          : reserve_body(body.size() + piece.size(), piece.size(), exchange);
  if (room) {
    body += piece;
    return;
  }
  exchange.response = room.error();
  drop_body(exchange.request);
}

void Dispatcher::call_handler(Exchange& exchange, const Respond& respond) {
  const auto failed = [&](const std::exception& thrown, const ApiError& error) {
    log_.write("error", "fault", {{"route", exchange.route->path}, {"message", thrown.what()}});
    respond(error);
  };
  try {
    exchange.route->handler(context_, exchange.request, respond);
  } catch (const StoreError& error) {
    failed(error, {ApiErrorCode::kStoreFailed,
                   "The worker cannot use its store. Send the request again."});
  } catch (const std::exception& error) {
    failed(error, {ApiErrorCode::kInternal, "The worker failed; its log has the cause."});
  }
}

// Large responses count against a quota, since a client that does not read keeps one in memory
// until it times out.
void Dispatcher::set_response(Response response, Exchange& exchange) {
  exchange.response_memory = QuotaLease(
      exchange.route->kind == RouteKind::kCheck ? check_response_memory_ : response_memory_,
      exchange.request.principal);
  if (response.body->size() > kSmallMessage && exchange.route->kind != RouteKind::kInline &&
      !exchange.response_memory.take(response.body->size())) {
    const std::string message = "The worker has no room to send an answer of this size now.";
    const ApiError error =
        exchange.request.is_idempotent
            ? ApiError{ApiErrorCode::kBusy, message}
            : ApiError{ApiErrorCode::kAnswerWaits,
                       message + " The job was taken: fetch /v1/jobs/" + response.job_id + "."};
    response = with_job_id(response.job_id, error);
  }
  exchange.response = std::move(response);
}

void Dispatcher::handle_inline(Exchange& exchange) {
  if (!exchange.response && exchange.route->kind == RouteKind::kInline) {
    call_handler(exchange, [&](Response response) { set_response(std::move(response), exchange); });
  }
}

void Dispatcher::handle_in_pool(const std::shared_ptr<Exchange>& exchange,
                                const std::function<void()>& done) {
  const Respond respond = [this, exchange, done](Response response) {
    if (response.owner && !exchange->is_passed_on) {
      exchange->owner = std::move(response.owner);
      return;
    }
    // It is passed on only once, so that no request can go round in a circle.
    set_response(response.owner
                     ? ApiError{ApiErrorCode::kBusy, "It has just moved to another worker."}
                     : std::move(response),
                 *exchange);
    done();
  };
  const RouteKind kind = exchange->route->kind;
  ThreadPool& pool = kind == RouteKind::kCheck ? check_pool_
                     : kind == RouteKind::kRun ? run_pool_
                                               : query_pool_;
  if (!pool.post(exchange->request.principal, [this, exchange, respond, done] {
        call_handler(*exchange, respond);
        exchange->owner ? pass_on(exchange, respond, done) : drop_body(exchange->request);
      })) {
    respond(ApiError{ApiErrorCode::kDraining, "The worker is stopping."});
  }
}

void Dispatcher::pass_on(const std::shared_ptr<Exchange>& exchange, const Respond& respond,
                         const std::function<void()>& done) {
  Request& request = exchange->request;
  const Route& route = *exchange->route;
  // If the owner dies, the job is known by this id, and does not run again.
  if (route.kind == RouteKind::kRun && request.job_id.empty()) {
    request.job_id = random_name(16);
  }
  std::string path(route.path);
  if (const std::size_t brace = path.find('{'); brace != std::string::npos) {
    path.replace(brace, path.find('}') + 1 - brace, request.argument);
  }
  forwarder_.pass_on(*std::exchange(exchange->owner, std::nullopt),
                     {route.method, std::move(path), exchange->token, request.job_id, request.body},
                     [this, exchange, respond, done](std::optional<Response> response) {
                       if (response) {
                         drop_body(exchange->request);
                         // Its caller has no other way to ask what became of it.
                         if (!exchange->request.is_idempotent && response->status == kBadGateway) {
                           response->job_id = exchange->request.job_id;
                         }
                         respond(*std::move(response));
                       } else {
                         handle_in_pool(exchange, done);
                       }
                     });
}

void Dispatcher::log_and_count(const Exchange& exchange) {
  const Response& response = *exchange.response;
  const std::chrono::duration<double> taken = Clock::now() - exchange.began;
  // The route's pattern is logged, since the request's path could hold anything.
  const std::string_view route = exchange.route != nullptr ? exchange.route->path : "other";
  context_.metrics.count_request(route, response.status, response.error_type, taken.count());
  if (exchange.route != nullptr && exchange.route->kind == RouteKind::kInline &&
      response.status != 401) {
    return;
  }
  const Principal* principal = exchange.request.principal;
  log_.write("info", "request",
             {{"route", route},
              {"status", response.status},
              {"error", text_or_null(response.error_type)},
              {"principal", principal != nullptr ? Json(principal->name) : Json()},
              {"job_id", text_or_null(response.job_id)},
              {"ms", std::round(taken.count() * 1e5) / 100}});
}

void Dispatcher::close() {
  for (ThreadPool* pool : {&check_pool_, &run_pool_, &query_pool_}) {
    pool->close();
  }
  forwarder_.close();
}

std::uint64_t Dispatcher::buffered_bytes() const {
  return check_body_memory_.taken() + body_memory_.taken() + check_response_memory_.taken() +
         response_memory_.taken();
}

}  // namespace snipgate::worker
