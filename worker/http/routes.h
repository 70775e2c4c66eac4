// Every route of the API: who may use it, where its work is done, and what it does.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "worker/jobs/jobs.h"

namespace snipgate::worker {

// What the routes act on.
struct Parts {
  const Roster& roster;
  Ledger& ledger;
  Jobs& jobs;
  Metrics& metrics;
  std::function<std::optional<Refusal>()> obstacle_to_runs;
  std::function<std::vector<Reading>()> readings;
};

struct Request {
  const Principal* principal = nullptr;
  // What stood for the braces in the route's path.
  std::string argument;
  std::string body;
  // Covers the body, and what is made of it.
  Share memory;
};

enum class Audience : std::uint8_t { kAnyone, kAnyToken, kCallers, kApprovers };

enum class Work : std::uint8_t {
  // On the thread that serves the sockets.
  kTrivial,
  kCheck,
  // Has a large body, and uses the store.
  kOrder,
  // Uses the store.
  kEnquiry,
};

struct Route {
  std::string_view method;
  std::string_view path;
  Audience audience;
  Work work;
  // Zero stands for the worker's own limit.
  std::uint64_t most_bytes;
  void (*serve)(const Parts&, Request&, const Respond&);
};

// As in openapi.yaml.
std::span<const Route> all_routes();

}  // namespace snipgate::worker
