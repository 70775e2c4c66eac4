// An HTTP response, independent of the HTTP library.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "worker/api_error.h"
#include "worker/peer.h"

namespace snipgate::worker {

using Json = nlohmann::ordered_json;

inline constexpr int kDocumentVersion = 1;

struct Response {
  Response() = default;
  Response(int code, std::string text);
  // Implicit, so that an error can be returned wherever a response is.
  Response(const ApiError& error);
  // Not an answer: the request is for that worker, and is passed on. Only a route's handler may
  // respond so, before it returns.
  Response(Peer worker) : owner(std::move(worker)) {}

  int status = 0;
  // Shared by all requests that wait for the same job.
  std::shared_ptr<const std::string> body;
  const char* media_type = "application/json";
  std::optional<std::chrono::seconds> retry_after;
  // For the headers and the log; each may be empty.
  std::string job_id;
  std::string allowed_methods;
  std::string disposition;
  std::string_view error_type;
  std::optional<Peer> owner;
};

// The body is `version`, followed by the fields, which may hold `verbatim_json`.
Response json_response(const Json& fields, int status = 200);
// A file's bytes, as an attachment that has the last part of its path for a name (RFC 8187).
Response download(std::string_view path, std::string content);
// Another worker's response, with the `error_type` that its body has.
Response relayed_response(int status, std::string body);
// Adds the header `Snipgate-Job`.
Response with_job_id(const std::string& job_id, Response response);

Json text_or_null(std::string_view text);
// How much of a budget is spent.
Json usage_json(Json used, std::int64_t limit);

// Sends the response to a request. It is called once, from any thread.
using Respond = std::function<void(Response)>;

}  // namespace snipgate::worker
