// What the worker answers, and every way in which it refuses. worker/http/openapi.yaml lists them.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <tl/expected.hpp>

#include "snipgate/validator.h"

namespace snipgate::worker {

using Json = nlohmann::ordered_json;

inline constexpr int kDocumentVersion = 1;

enum class Refused : std::uint8_t {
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
  kAnswerWaits,
  kAnswerExpired,
  kBodyTooLarge,
  kSourceTooLarge,
  kWorkspaceQuota,
  kQueueFull,
  kBusy,
  kRate,
  kDailyRuns,
  kDailyRecords,
  kWorkspaceRuns,
  kWorkspaceTime,
  kWorkspaceCount,
  kInternal,
  kNotReady,
  kDraining,
  kStoreFailed,
};

struct Refusal {
  Refused kind = Refused::kInternal;
  std::string message;
  std::optional<PassedCap> cap;
  // With 429 and 503, when to try again. Unset if that is of no use.
  std::optional<std::chrono::milliseconds> wait = std::chrono::seconds(1);
};

template <typename Value>
using Granted = tl::expected<Value, Refusal>;

inline tl::unexpected<Refusal> refuse(Refused kind, std::string message,
                                      std::optional<PassedCap> cap = {}) {
  return tl::unexpected(Refusal{kind, std::move(message), cap});
}

PassedCap passed(std::uint64_t measured, std::uint64_t limit);

struct Reply {
  Reply() = default;
  Reply(int code, std::string text);
  // Implicit, so that a refusal can be returned wherever a reply is.
  Reply(const Refusal& refusal);

  int status = 0;
  // Shared by all who wait for the same job.
  std::shared_ptr<const std::string> body;
  const char* media_type = "application/json";
  std::optional<std::chrono::seconds> retry_after;
  // Whether sending the request again would run its snippet again.
  bool is_unrepeatable = false;
  // For the headers and the log; each may be empty.
  std::string job_id;
  std::string allowed_methods;
  std::string_view refusal_type;
};

// The fields, after the version.
Reply document(const Json& fields, int status = 200);

// Is called once, from any thread.
using Respond = std::function<void(Reply)>;

// A name from a request, fit to be shown in a message.
std::string shown(std::string_view name);

}  // namespace snipgate::worker
