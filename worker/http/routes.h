// The table of routes: who may use each, which threads serve it, and its handler.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "worker/jobs/admission.h"
#include "worker/jobs/approvals.h"
#include "worker/jobs/session_ending.h"

namespace snipgate::worker {

// What the handlers use.
struct RouteContext {
  const Auth& auth;
  Store& store;
  SessionRegistry& sessions;
  Admission& admission;
  Approvals& approvals;
  SessionEnding& session_ending;
  Metrics& metrics;
  const Runner& runner;
  std::function<std::optional<ApiError>()> readiness_error;
  std::function<std::vector<MetricSample>()> samples;
};

struct Request {
  const Principal* principal = nullptr;
  // The value of the path's parameter, such as `{job_id}`.
  std::string argument;
  // The value of `{path}`, which is the rest of the path.
  std::string file_path;
  std::string body;
  // Accounts for the body, and for the job that is parsed from it.
  QuotaLease memory;
  // For a run that has no id of its own, once it has been passed on.
  std::string job_id;
  // False if sending the request again would run its snippet again.
  bool is_idempotent = true;
};

enum class Access : std::uint8_t { kAnyone, kAnyToken, kCallers, kApprovers };

// Each kind has its own threads and slots, so that it never waits behind another.
enum class RouteKind : std::uint8_t {
  // Handled on the thread that serves the sockets.
  kInline,
  kCheck,
  // Has a large body, and uses the store.
  kRun,
  // Uses the store.
  kQuery,
};

struct Route {
  std::string_view method;
  std::string_view path;
  Access access;
  RouteKind kind;
  // The limit on the body. Zero means the setting `max_body_mib`.
  std::uint64_t max_bytes;
  void (*handler)(const RouteContext&, Request&, const Respond&);
};

// As in openapi.yaml.
std::span<const Route> all_routes();

}  // namespace snipgate::worker
