#include "executor/backends/remote/client.h"

#include <arpa/inet.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <memory>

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
  std::string line = ascii_lower_case({data, size});
  std::erase_if(line, [](char c) { return c <= ' '; });
  const std::string name = line.substr(0, line.find(':'));
  const std::uint64_t number = parse_unsigned(line.substr(line.find(':') + 1)).value_or(0);
  if (name == ascii_lower_case(kApiHeader)) {
    response.revision = number;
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

CURLcode await_response(const Libcurl& curl, CURLM* multi, Clock::time_point deadline,
                        const std::stop_token& stop) {
  constexpr int kMaxWaitMs = 250;
  const std::stop_callback on_stop(stop, [&] { curl.multi_wakeup(multi); });
  while (!stop.stop_requested() && Clock::now() < deadline) {
    int count = 0;
    if (curl.multi_perform(multi, &count) != CURLM_OK) {
      return CURLE_FAILED_INIT;
    }
    if (const CURLMsg* done = curl.multi_info_read(multi, &count)) {
      return done->data.result;
    }
    if (curl.multi_poll(multi, nullptr, 0, kMaxWaitMs, nullptr) != CURLM_OK) {
      return CURLE_FAILED_INIT;
    }
  }
  return CURLE_OPERATION_TIMEDOUT;
}

TransportError transport_error(CURLcode code, std::string_view message) {
  switch (code) {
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
  const Libcurl& curl = *load_libcurl();
  const std::string url =
      address.url.substr(0, address.url.find_last_not_of('/') + 1) + request.route;
  const std::unique_ptr<curl_slist, decltype(curl.slist_free_all)> headers(
      curl.slist_append(nullptr, "Content-Type: application/json"), curl.slist_free_all);
  ResponseBuffer buffer{request.max_response_bytes};
  std::array<char, CURL_ERROR_SIZE> message{};
  const std::unique_ptr<CURLM, decltype(curl.multi_cleanup)> multi(curl.multi_init(),
                                                                   curl.multi_cleanup);
  const std::unique_ptr<CURL, decltype(curl.easy_cleanup)> easy(curl.easy_init(),
                                                                curl.easy_cleanup);
  bool ok = headers && multi && easy &&
            curl.slist_append(headers.get(), ("Authorization: Bearer " + address.token).c_str()) !=
                nullptr;
  const auto set = [&](CURLoption option, auto value) {
    ok = ok && curl.easy_setopt(easy.get(), option, value) == CURLE_OK;
  };
  set(CURLOPT_URL, url.c_str());
  set(CURLOPT_PROTOCOLS_STR, "http,https");
  set(CURLOPT_PROXY, "");
  set(CURLOPT_SSL_VERIFYPEER, 1L);
  set(CURLOPT_SSL_VERIFYHOST, 2L);
  set(CURLOPT_SSLVERSION, long{CURL_SSLVERSION_TLSv1_2});
  if (!address.ca_file.empty()) {
    set(CURLOPT_CAINFO, address.ca_file.c_str());
    set(CURLOPT_CAPATH, static_cast<const char*>(nullptr));
  }
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_QUICK_EXIT, 1L);
  set(CURLOPT_CONNECTTIMEOUT_MS, kConnectMs);
  set(CURLOPT_TCP_KEEPALIVE, 1L);
  set(CURLOPT_ERRORBUFFER, message.data());
  set(CURLOPT_HTTPHEADER, headers.get());
  if (request.body) {
    set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body->size()));
    set(CURLOPT_POSTFIELDS, request.body->empty() ? "" : request.body->data());
  }
  set(CURLOPT_HEADERFUNCTION, &on_header);
  set(CURLOPT_HEADERDATA, &buffer);
  set(CURLOPT_WRITEFUNCTION, &on_body);
  set(CURLOPT_WRITEDATA, &buffer);
  if (!ok || curl.multi_add_handle(multi.get(), easy.get()) != CURLM_OK) {
    return tl::unexpected(TransportError{"libcurl could not be set up", false});
  }
  const CURLcode code = await_response(curl, multi.get(), request.deadline, stop);
  curl.multi_remove_handle(multi.get(), easy.get());
  if (code != CURLE_OK) {
    long sent_bytes = 0;
    curl.easy_getinfo(easy.get(), CURLINFO_REQUEST_SIZE, &sent_bytes);
    TransportError error = transport_error(code, message.data());
    error.was_sent = sent_bytes > 0;
    return tl::unexpected(error);
  }
  curl.easy_getinfo(easy.get(), CURLINFO_RESPONSE_CODE, &buffer.response.status);
  return std::move(buffer.response);
}

}  // namespace snipgate::executor
