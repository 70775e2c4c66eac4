// Every way in which a brokered request can fail, with its message and hint.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "executor/backend.h"

namespace snipgate::executor {

enum class NetworkError : std::uint8_t {
  kUrl,
  kDomain,
  kRedirect,
  kRedirectCount,
  kMethod,
  kHeader,
  kBodyOfGet,
  kRequestSize,
  kRequestCount,
  kAddress,
  kConnection,
  kConnectTime,
  kTls,
  kReadTime,
  kResponseSize,
  kResponse,
  // Only the child raises this one, from `raise_for_status`.
  kStatus,
};

// The words come from the policy and from a fixed list: never from a URL, a server or the resolver.
RunResult network_failure(NetworkError error, const NetworkRules& rules);
// For the error type with which a child says that it did not catch an error.
std::optional<RunResult> network_failure(std::string_view type, const NetworkRules& rules);

}  // namespace snipgate::executor
