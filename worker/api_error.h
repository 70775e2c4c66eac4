// Why the worker rejects a request. response.cpp has each code's HTTP status and type.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <tl/expected.hpp>

#include "snipgate/finding.h"

namespace snipgate::worker {

enum class ApiErrorCode : std::uint8_t {
  kBadRequest,
  kUnknownField,
  kBadInput,
  kUnknownProfile,
  kOverPolicy,
  kUnauthorized,
  kWrongRole,
  kProfileNotPermitted,
  kNotFound,
  kWrongMethod,
  kJobConflict,
  kPolicyMismatch,
  kWorkspaceInUse,
  kSessionMismatch,
  kUnexpectedCell,
  kAnswerWaits,
  kAnswerExpired,
  kBodyTooLarge,
  kSourceTooLarge,
  kWorkspaceBytes,
  kWorkspaceFiles,
  kSessionBytes,
  kQueueFull,
  kBusy,
  kRate,
  kDailyRuns,
  kDailyRecords,
  kWorkspaceRuns,
  kWorkspaceTime,
  kWorkspaceCount,
  kSessionCells,
  kSessionTime,
  kSessionCount,
  kInternal,
  kWorkerUnreachable,
  kNotReady,
  kDraining,
  kStoreFailed,
};

struct ApiError {
  ApiErrorCode code = ApiErrorCode::kInternal;
  std::string message;
  std::optional<PassedCap> cap;
  // Used with status 429, 502 and 503. Unset if a retry would not help.
  std::optional<std::chrono::milliseconds> retry_after = std::chrono::seconds(1);
};

template <typename Value>
using ApiResult = tl::expected<Value, ApiError>;

inline tl::unexpected<ApiError> api_error(
    ApiErrorCode code, std::string message, std::optional<PassedCap> cap = {},
    std::optional<std::chrono::milliseconds> retry_after = std::chrono::seconds(1)) {
  return tl::unexpected(ApiError{code, std::move(message), cap, retry_after});
}

inline PassedCap passed_cap(std::uint64_t measured, std::uint64_t limit) {
  return {static_cast<double>(measured), static_cast<double>(limit)};
}

}  // namespace snipgate::worker
