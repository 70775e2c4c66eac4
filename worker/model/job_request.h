// What a caller asks for, read from a request's body. Pure.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "snipgate/runner.h"
#include "worker/model/auth.h"
#include "worker/model/reply.h"

namespace snipgate::worker {

inline constexpr std::string_view kRunRoute = "/v1/run";
inline constexpr std::string_view kTableRoute = "/run-data";

struct CheckOrder {
  const Offer* offer = nullptr;
  std::string source;
  CheckRequest request;
};

struct Order {
  // One of the two above.
  std::string_view route;
  const Principal* caller = nullptr;
  const Offer* offer = nullptr;
  std::string job_id;
  // Empty without one.
  std::string workspace;
  std::string source;
  RunRequest request;
  bool waits = true;
  // Otherwise the worker chose it.
  bool has_own_id = false;
  // The name, size, hash and read options of each input and then of each file, in their order.
  Json supplies = Json::array();
  // Equal for orders that ask for the same, however their JSON is spelt.
  std::string fingerprint;
};

Granted<CheckOrder> read_check_order(std::string_view body, const Principal& caller,
                                     const Roster& roster);
Granted<Order> read_run_order(std::string_view body, const Principal& caller, const Roster& roster);
Granted<Order> read_table_order(std::string_view body, const Principal& caller);
Granted<std::string> read_paste(std::string_view body);
// For a route that takes no fields.
Granted<void> read_nothing(std::string_view body);

}  // namespace snipgate::worker
