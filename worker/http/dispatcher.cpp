#include "worker/http/dispatcher.h"

#include <fmt/format.h>
#include <strings.h>

#include "worker/model/fields.h"

namespace snipgate::worker {
namespace {

// Below this, the number of connections bounds the memory.
constexpr std::size_t kSmallMessage = std::size_t{32} << 10U;

Shares shared_out(std::int64_t total, const Roster& roster, std::uint64_t least = 0) {
  return {static_cast<std::uint64_t>(total),
          static_cast<std::uint64_t>(roster.callers() > 1 ? total / 2 : total), least};
}

// Gives what stands for the pattern's braces.
std::optional<std::string_view> match(std::string_view pattern, std::string_view path) {
  const std::size_t brace = pattern.find('{');
  if (brace == std::string_view::npos) {
    return pattern == path ? std::optional<std::string_view>("") : std::nullopt;
  }
  const std::string_view after = pattern.substr(pattern.find('}') + 1);
  if (path.size() < brace + after.size() || !path.starts_with(pattern.substr(0, brace)) ||
      !path.ends_with(after)) {
    return std::nullopt;
  }
  const std::string_view argument = path.substr(brace, path.size() - brace - after.size());
  return is_handle(argument) ? std::optional(argument) : std::nullopt;
}

// Gives the methods that the path has.
std::string find_route(const Head& head, Call& call) {
  // A proxy may send the whole URL.
  const std::size_t scheme =
      head.path.starts_with('/') ? std::string_view::npos : head.path.find("://");
  const std::string_view path =
      head.path.substr(scheme == std::string_view::npos
                           ? 0
                           : std::min(head.path.find('/', scheme + 3), head.path.size()));
  std::string methods;
  for (const Route& route : all_routes()) {
    const std::optional<std::string_view> argument = match(route.path, path);
    if (!argument) {
      continue;
    }
    methods.append(methods.empty() ? "" : ", ").append(route.method);
    if (route.method == head.method || (route.method == "GET" && head.method == "HEAD")) {
      call.route = &route;
      call.request.argument = *argument;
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

Granted<void> check_audience(Audience audience, const Principal* principal) {
  if (audience != Audience::kAnyone && principal == nullptr) {
    return refuse(Refused::kUnauthorized, "Send a valid token, as `Authorization: Bearer TOKEN`.");
  }
  if (audience == Audience::kCallers && principal->role != Role::kCaller) {
    return refuse(Refused::kWrongRole, "This route needs a caller's token.");
  }
  if (audience == Audience::kApprovers && principal->role != Role::kApprover) {
    return refuse(Refused::kWrongRole, "This route needs an approver's token.");
  }
  return {};
}

}  // namespace

FrontDesk::FrontDesk(const Settings& settings, Parts parts, Log& log)
    : settings_(settings),
      parts_(std::move(parts)),
      log_(log),
      check_places_(shared_out(settings.connections / 4, parts_.roster, 1)),
      order_places_(shared_out(settings.connections * 3 / 8, parts_.roster, 1)),
      enquiry_places_(shared_out(settings.connections / 8, parts_.roster, 1)),
      check_memory_(shared_out(settings.buffer_mib << 18U, parts_.roster)),
      order_memory_(shared_out(settings.buffer_mib << 20U, parts_.roster)),
      check_answer_memory_(shared_out(settings.buffer_mib << 18U, parts_.roster)),
      answer_memory_(shared_out(settings.buffer_mib << 20U, parts_.roster)),
      checks_(usable_cores()),
      orders_(std::max(2U, usable_cores() / 4)),
      enquiries_(2) {}

Granted<void> FrontDesk::make_room(std::uint64_t size, std::uint64_t more, Call& call) const {
  const std::uint64_t most =
      call.route->most_bytes != 0 ? call.route->most_bytes : settings_.max_body_mib << 20U;
  if (size > most) {
    return refuse(
        Refused::kBodyTooLarge,
        fmt::format("The body is over this route's limit of {} bytes.{}", most,
                    call.route->most_bytes == 0
                        ? " Base64 adds a third to a file, and `max_body_mib` sets the limit."
                        : ""),
        passed(size, most));
  }
  // The first of a body is free, so that large ones cannot keep small ones out.
  const std::uint64_t counted = std::min(more, size - std::min<std::uint64_t>(size, kSmallMessage));
  if (counted > 0 && !call.request.memory.take(counted)) {
    return refuse(Refused::kBusy, "The worker has no room for a body of this size now.");
  }
  return {};
}

Granted<void> FrontDesk::admit(const Head& head, Call& call) {
  const Principal* principal = call.request.principal;
  const Work work = call.route->work;
  if (work != Work::kTrivial) {
    if (head.has_query) {
      return refuse(Refused::kUnknownField, "No route takes a query; fields go in the body.");
    }
    call.place = Share(work == Work::kCheck   ? check_places_
                       : work == Work::kOrder ? order_places_
                                              : enquiry_places_,
                       principal);
    if (!call.place.take(1)) {
      return refuse(Refused::kBusy, "Too many requests of this kind are under way.");
    }
  }
  call.request.memory = Share(work == Work::kCheck ? check_memory_ : order_memory_, principal);
  const std::uint64_t size = head.body_bytes.value_or(0);
  return make_room(size, size, call).map([&] { call.request.body.reserve(size); });
}

void FrontDesk::begin(const Head& head, Call& call) {
  const std::string methods = find_route(head, call);
  call.request.principal = parts_.roster.find(bearer_token(head.authorization));
  const Granted<void> admitted =
      check_audience(call.route != nullptr ? call.route->audience : Audience::kAnyToken,
                     call.request.principal)
          .and_then([&]() -> Granted<void> {
            if (head.is_ambiguous) {
              return refuse(
                  Refused::kBadRequest,
                  "Send one Authorization, and one valid Content-Length or chunks alone.");
            }
            if (call.route == nullptr) {
              return methods.empty()
                         ? refuse(Refused::kNotFound,
                                  "There is no such route; /openapi.yaml lists them.")
                         : refuse(Refused::kWrongMethod, "This route takes " + methods + ".");
            }
            return admit(head, call);
          });
  call.is_sized = head.body_bytes.has_value();
  if (!admitted) {
    call.reply = admitted.error();
    call.reply->allowed_methods = admitted.error().kind == Refused::kWrongMethod ? methods : "";
  }
}

void FrontDesk::take(std::string_view piece, Call& call) const {
  std::string& body = call.request.body;
  if (call.reply) {
    return;
  }
  const Granted<void> room =
      call.is_sized ? Granted<void>() : make_room(body.size() + piece.size(), piece.size(), call);
  if (room) {
    body += piece;
    return;
  }
  call.reply = room.error();
  std::string().swap(body);
  call.request.memory = {};
}

void FrontDesk::serve(Call& call, const Respond& respond) {
  const auto failed = [&](const std::exception& fault, const Refusal& refusal) {
    log_.write("error", "fault", {{"route", call.route->path}, {"message", fault.what()}});
    respond(refusal);
  };
  try {
    call.route->serve(parts_, call.request, respond);
  } catch (const StoreError& fault) {
    failed(fault, {Refused::kStoreFailed, "The worker cannot use its store, so nothing was done."});
  } catch (const std::exception& fault) {
    failed(fault, {Refused::kInternal, "The worker failed; its log has the cause."});
  }
}

// A client that does not read holds its answer in our memory until its time is up.
void FrontDesk::deliver(Reply reply, Call& call) {
  call.answer_memory =
      Share(call.route->work == Work::kCheck ? check_answer_memory_ : answer_memory_,
            call.request.principal);
  if (reply.body->size() > kSmallMessage && call.route->work != Work::kTrivial &&
      !call.answer_memory.take(reply.body->size())) {
    const std::string job_id = reply.job_id;
    const std::string cause = "The worker has no room to send an answer of this size now.";
    reply = reply.is_unrepeatable
                ? Refusal{Refused::kAnswerWaits,
                          cause + " The job was taken: fetch /v1/jobs/" + job_id + "."}
                : Refusal{Refused::kBusy, cause};
    reply.job_id = job_id;
  }
  call.reply = std::move(reply);
}

void FrontDesk::answer_if_trivial(Call& call) {
  if (!call.reply && call.route->work == Work::kTrivial) {
    serve(call, [&](Reply reply) { deliver(std::move(reply), call); });
  }
}

void FrontDesk::answer_later(const std::shared_ptr<Call>& call, const std::function<void()>& done) {
  const Respond respond = [this, call, done](Reply reply) {
    deliver(std::move(reply), *call);
    done();
  };
  const Work work = call->route->work;
  Lane& lane = work == Work::kCheck ? checks_ : work == Work::kOrder ? orders_ : enquiries_;
  if (!lane.post(call->request.principal, [this, call, respond] {
        serve(*call, respond);
        std::string().swap(call->request.body);
        call->request.memory = {};
      })) {
    respond(Refusal{Refused::kDraining, "The worker is stopping."});
  }
}

void FrontDesk::account_for(const Call& call) {
  const Reply& reply = *call.reply;
  const std::chrono::duration<double> taken = Clock::now() - call.began;
  // Never the path as it came, which could hold anything.
  const std::string_view route = call.route != nullptr ? call.route->path : "other";
  parts_.metrics.count_request(route, reply.status, reply.refusal_type, taken.count());
  if (call.route != nullptr && call.route->work == Work::kTrivial && reply.status != 401) {
    return;
  }
  const auto known = [](std::string_view text) { return text.empty() ? Json() : Json(text); };
  const Principal* principal = call.request.principal;
  log_.write("info", "request",
             {{"route", route},
              {"status", reply.status},
              {"error", known(reply.refusal_type)},
              {"principal", principal != nullptr ? Json(principal->name) : Json()},
              {"job_id", known(reply.job_id)},
              {"ms", std::round(taken.count() * 1e5) / 100}});
}

void FrontDesk::close() {
  for (Lane* lane : {&checks_, &orders_, &enquiries_}) {
    lane->close();
  }
}

std::uint64_t FrontDesk::buffered_bytes() const {
  return check_memory_.taken() + order_memory_.taken() + check_answer_memory_.taken() +
         answer_memory_.taken();
}

}  // namespace snipgate::worker
