#include "executor/backends/remote/client.h"

#include <arpa/inet.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/numbers.h"
#include "executor/backends/remote/revision.h"
#include "executor/broker/libcurl.h"
#include "executor/errors.h"
#include "executor/protocol/monitor.h"

namespace snipgate::executor {
namespace {

struct ResponseBuffer {
  std::uint64_t max_response_bytes;
  WorkerResponse response;
};

bool is_loopback(const std::string& host) {
  in_addr address{};
  return host == "localhost" || host == "[::1]" ||
         (inet_pton(AF_INET, host.c_str(), &address) == 1 && ntohl(address.s_addr) >> 24U == 127);
}

std::size_t on_header(char* data, std::size_t /*one*/, std::size_t size, void* state) {
  WorkerResponse& response = static_cast<ResponseBuffer*>(state)->response;
  std::string line(data, size);
  std::erase_if(line, [](char c) { return c <= ' '; });
  const std::string name = ascii_lower_case(line.substr(0, line.find(':')));
  const std::string value = line.substr(line.find(':') + 1);
  const std::uint64_t number = parse_unsigned(value).value_or(0);
  if (name == ascii_lower_case(kApiHeader)) {
    response.revision = number;
  } else if (name == ascii_lower_case(kJobHeader)) {
    response.job_id = value;
  } else if (name == "retry-after") {
    response.retry_after = std::chrono::seconds(std::min<std::uint64_t>(number, INT32_MAX));
  }
  return size;
}

std::size_t on_body(char* data, std::size_t /*one*/, std::size_t size, void* state) {
  ResponseBuffer& buffer = *static_cast<ResponseBuffer*>(state);
  if (buffer.response.body.size() + size > buffer.max_response_bytes) {
    return CURL_WRITEFUNC_ERROR;
  }
  buffer.response.body.append(data, size);
  return size;
}

TransportError transport_error(CURLcode code, std::string_view message) {
  switch (code) {
    case CURLE_FAILED_INIT:
      return {"libcurl could not be set up", false};
    case CURLE_WRITE_ERROR:
      return {"its answer is larger than the policy's caps allow", false};
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
      return {fmt::format("its certificate is not trusted ({})", printable_line(message)), false};
    case CURLE_OPERATION_TIMEDOUT:
      return {"it did not answer in time"};
    default:
      return {message.empty() ? fmt::format("libcurl's error {}", static_cast<int>(code))
                              : printable_line(message)};
  }
}

}  // namespace

std::optional<RunResult> error_in_address(const WorkerAddress& address) {
  if (address.url.empty() || address.token.empty()) {
    return failure(ErrorCode::kNoWorker,
                   address.url.empty() ? "none is named" : "there is no token");
  }
  if (std::ranges::any_of(address.token, [](char c) { return c <= ' ' || c > '~'; })) {
    return failure(ErrorCode::kNoWorker, "the token has a space, or a character that is not ASCII");
  }
  const Libcurl* curl = load_libcurl();
  if (curl == nullptr) {
    RunResult missing = failure(ErrorCode::kMissingLibcurl);
    missing.error->message = "Reaching a worker needs libcurl 7.87 or newer.";
    return missing;
  }
  const auto url = parse_url(*curl, address.url);
  if (!url || address.url.find_first_of("?#") != std::string::npos) {
    return failure(ErrorCode::kNoWorker,
                   "its URL must start with http:// or https://, and have no password or query");
  }
  if (!url->origin.secure && !address.plain_http && !is_loopback(url->origin.host)) {
    RunResult exposed =
        failure(ErrorCode::kNoWorker, "the token would go unencrypted to another machine");
    exposed.error->hint = "Use https://, or set SNIPGATE_PLAIN_HTTP=1 on a network that you trust.";
    return exposed;
  }
  return std::nullopt;
}

tl::expected<WorkerResponse, TransportError> send_request(const WorkerAddress& address,
                                                          const WorkerRequest& request,
                                                          const std::stop_token& stop) {
  constexpr long kConnectMs = 5000;
  const std::string url =
      address.url.substr(0, address.url.find_last_not_of('/') + 1) + request.route;
  ResponseBuffer buffer{request.max_response_bytes};
  std::array<char, CURL_ERROR_SIZE> message{};
  CurlRequest http(*load_libcurl(), address.ca_file);
  http.set(CURLOPT_URL, url.c_str());
  http.set(CURLOPT_CONNECTTIMEOUT_MS, kConnectMs);
  http.set(CURLOPT_TCP_KEEPALIVE, 1L);
  http.set(CURLOPT_ERRORBUFFER, message.data());
  http.add_header("Content-Type: application/json");
  http.add_header("Authorization: Bearer " + address.token);
  for (const std::string& line : request.headers) {
    http.add_header(line);
  }
  if (!address.public_key.empty()) {
    http.set(CURLOPT_PINNEDPUBLICKEY, address.public_key.c_str());
    http.set(CURLOPT_SSL_VERIFYPEER, 0L);
    http.set(CURLOPT_SSL_VERIFYHOST, 0L);
  }
  if (request.body) {
    http.post(*request.body);
  }
  if (request.is_delete) {
    http.set(CURLOPT_CUSTOMREQUEST, "DELETE");
  }
  http.set(CURLOPT_HEADERFUNCTION, &on_header);
  http.set(CURLOPT_HEADERDATA, &buffer);
  http.set(CURLOPT_WRITEFUNCTION, &on_body);
  http.set(CURLOPT_WRITEDATA, &buffer);
  if (const CURLcode code = http.perform([&] { return request.deadline; }, stop);
      code != CURLE_OK) {
    TransportError error = transport_error(code, message.data());
    error.was_sent = http.info(CURLINFO_REQUEST_SIZE) > 0;
    return tl::unexpected(error);
  }
  buffer.response.status = http.info(CURLINFO_RESPONSE_CODE);
  return std::move(buffer.response);
}

}  // namespace snipgate::executor
