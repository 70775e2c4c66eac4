// Functions of the host that a snippet may call. See docs/reference/host-functions.md.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

#include "snipgate/table.h"

namespace snipgate {

// Well-formed and within the policy's caps, but the snippet chose it.
struct HostArgument {
  // Empty for a positional argument. Those come first.
  std::string keyword;
  // A plain value as JSON text, unless it is a table.
  std::string json;
  std::optional<ResultTable> table;
};

struct HostReply {
  enum class Kind : std::uint8_t { kJson, kTable, kError };

  static HostReply json(std::string text) { return {Kind::kJson, std::move(text)}; }
  // The bytes of a table's file, as for an input.
  static HostReply table(std::string bytes) { return {Kind::kTable, std::move(bytes)}; }
  // Raises an exception in the snippet. `type` names a built-in class, such as "KeyError".
  static HostReply error(std::string type, std::string message) {
    return {Kind::kError, std::move(message), std::move(type)};
  }

  Kind kind = Kind::kJson;
  std::string content = "null";
  std::string error_type = {};
};

struct HostFunction {
  // The global by which the snippet calls it.
  std::string name;
  // Called on another thread, once at a time. The token is stopped at the run's deadline or
  // cancellation, and the run returns only after the call has.
  std::function<HostReply(std::vector<HostArgument>, const std::stop_token&)> call;
};

// One call that a snippet made. It holds no text that the snippet chose.
struct HostCall {
  std::string function;
  // False if it raised an exception, passed a cap, or did not return in time.
  bool ok = false;
  double ms = 0;
  std::uint64_t argument_bytes = 0;
  std::uint64_t reply_bytes = 0;
};

}  // namespace snipgate
