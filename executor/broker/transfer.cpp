#include "executor/broker/transfer.h"

#include <netinet/in.h>
#include <sys/socket.h>

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <utility>

#include "base/numbers.h"

namespace snipgate::executor {
namespace {

constexpr std::size_t kMostResponseHeaderBytes = std::size_t{64} << 10U;

// What libcurl's callbacks share.
struct Exchange {
  const HttpRequest& request;
  const NetworkRules& rules;
  // Of the present phase: connecting, then reading.
  Clock::time_point due;
  bool found_address = false;
  bool connected = false;
  std::size_t header_bytes = 0;
  // Why a callback ended the transfer.
  std::optional<NetworkError> error;
  HttpResponse response;
};

template <typename Field>
std::string_view raw_bytes_of(const Field& field) {
  return {reinterpret_cast<const char*>(&field), sizeof field};
}

// It is given the very address that libcurl is about to connect to, so a name that resolves
// differently a second time gains nothing.
curl_socket_t open_admitted_socket(void* state, curlsocktype /*purpose*/, curl_sockaddr* target) {
  Exchange& exchange = *static_cast<Exchange*>(state);
  std::string_view address;
  if (target->family == AF_INET) {
    address = raw_bytes_of(reinterpret_cast<const sockaddr_in*>(&target->addr)->sin_addr);
  } else if (target->family == AF_INET6) {
    address = raw_bytes_of(reinterpret_cast<const sockaddr_in6*>(&target->addr)->sin6_addr);
  }
  if (!allows_address(exchange.rules, exchange.request.url.origin, address)) {
    return CURL_SOCKET_BAD;
  }
  exchange.found_address = true;
  return socket(target->family, target->socktype | SOCK_CLOEXEC, target->protocol);
}

int start_reading(void* state, char* /*remote*/, char* /*local*/, int /*remote_port*/,
                  int /*local_port*/) {
  Exchange& exchange = *static_cast<Exchange*>(state);
  if (!std::exchange(exchange.connected, true)) {
    exchange.due = deadline_in(exchange.request.read);
  }
  return CURL_PREREQFUNC_OK;
}

// libcurl would undo other transfer codings by itself, where no cap applies. None was asked for.
bool is_acceptable(const HttpHeader& header) {
  if (ascii_lower_case(header.name) != "transfer-encoding") {
    return true;
  }
  const std::string coding = ascii_lower_case(header.value);
  return coding == "chunked" || coding == "identity";
}

// Any Transfer-Encoding makes some versions of libcurl ignore Content-Length.
bool is_cut_short(const HttpResponse& response) {
  bool is_identity = false;
  std::uint64_t length = 0;
  for (const auto& [name, value] : response.headers) {
    if (ascii_lower_case(name) == "transfer-encoding") {
      is_identity = ascii_lower_case(value) == "identity";
    } else if (ascii_lower_case(name) == "content-length") {
      length = parse_unsigned(value).value_or(0);
    }
  }
  return is_identity && response.status != 304 && response.body.size() < length;
}

bool add_header_line(std::string_view line, Exchange& exchange) {
  HttpResponse& response = exchange.response;
  const std::size_t colon = line.find(':');
  if (line.starts_with("HTTP/")) {
    // What came before was an interim response.
    response.headers.clear();
    const std::size_t gap = line.find(' ', line.find(' ') + 1);
    response.reason = header_value_in(line.substr(std::min(gap, line.size())));
  } else if (line.starts_with(' ') || line.starts_with('\t')) {
    if (response.headers.empty()) {
      return false;
    }
    response.headers.back().value.append(" ").append(header_value_in(line));
    return is_acceptable(response.headers.back());
  } else if (colon != std::string_view::npos) {
    response.headers.push_back(
        {std::string(line.substr(0, colon)), std::string(header_value_in(line.substr(colon + 1)))});
    return is_acceptable(response.headers.back());
  }
  return true;
}

std::size_t receive_header(char* data, std::size_t /*one*/, std::size_t size, void* state) {
  Exchange& exchange = *static_cast<Exchange*>(state);
  exchange.header_bytes += size;
  if (exchange.header_bytes > kMostResponseHeaderBytes ||
      !add_header_line({data, size}, exchange)) {
    exchange.error = NetworkError::kResponse;
    return CURL_WRITEFUNC_ERROR;
  }
  return size;
}

std::size_t receive_body(char* data, std::size_t /*one*/, std::size_t size, void* state) {
  Exchange& exchange = *static_cast<Exchange*>(state);
  HttpResponse& response = exchange.response;
  // Now, since trailers join the headers later.
  if (response.body.empty()) {
    response.codings = codings_in(response.headers);
  }
  const std::uint64_t most = exchange.rules.response_bytes;
  if (response.body.size() + size > (response.codings.empty() ? most : most_coded_bytes(most))) {
    exchange.error = NetworkError::kResponseSize;
    return CURL_WRITEFUNC_ERROR;
  }
  response.body.append(data, size);
  return size;
}

void configure_transfer(CurlRequest& http, Exchange& exchange) {
  const HttpRequest& request = exchange.request;
  http.set(CURLOPT_CURLU, request.url.handle.get());
  http.set(CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
  // libcurl shares this time out among a host's addresses.
  http.set(CURLOPT_CONNECTTIMEOUT_MS, static_cast<long>(request.connect.count()));
  // As a plain header, so that libcurl leaves the body as it came.
  http.add_header("Accept-Encoding: gzip, deflate");
  // To libcurl, "Name:" leaves a header of its own out, and "Name;" is one with an empty value.
  http.add_header("Expect:");
  for (const HttpHeader& header : request.headers) {
    http.add_header(header.name + (header.value.empty() ? ";" : ": ") + header.value);
  }
  http.add_header("Content-Type:");
  if (request.posts) {
    http.post(request.body);
  }
  http.set(CURLOPT_OPENSOCKETFUNCTION, &open_admitted_socket);
  http.set(CURLOPT_PREREQFUNCTION, &start_reading);
  http.set(CURLOPT_HEADERFUNCTION, &receive_header);
  http.set(CURLOPT_WRITEFUNCTION, &receive_body);
  for (const CURLoption option :
       {CURLOPT_OPENSOCKETDATA, CURLOPT_PREREQDATA, CURLOPT_HEADERDATA, CURLOPT_WRITEDATA}) {
    http.set(option, &exchange);
  }
}

NetworkError error_of_transfer(CURLcode code, const Exchange& exchange) {
  switch (code) {
    case CURLE_OPERATION_TIMEDOUT:
      return exchange.connected ? NetworkError::kReadTime : NetworkError::kConnectTime;
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CONNECT_ERROR:
    case CURLE_SSL_CACERT_BADFILE:
      return NetworkError::kTls;
    case CURLE_BAD_CONTENT_ENCODING:
    case CURLE_UNSUPPORTED_PROTOCOL:
    case CURLE_WEIRD_SERVER_REPLY:
      return NetworkError::kResponse;
    case CURLE_FAILED_INIT:
      return NetworkError::kConnection;
    default:
      return exchange.found_address ? NetworkError::kConnection : NetworkError::kAddress;
  }
}

}  // namespace

tl::expected<HttpResponse, NetworkError> transfer(const Libcurl& curl, const HttpRequest& request,
                                                  const NetworkRules& rules,
                                                  Clock::time_point deadline,
                                                  const std::stop_token& stop) {
  Exchange exchange{request, rules, deadline_in(request.connect)};
  const char* ca_file = secure_getenv("SNIPGATE_CA_FILE");
  CurlRequest http(curl, ca_file != nullptr ? ca_file : "");
  configure_transfer(http, exchange);
  const CURLcode code = http.perform([&] { return std::min(deadline, exchange.due); }, stop);
  if (code != CURLE_OK || exchange.error) {
    return tl::unexpected(exchange.error.value_or(error_of_transfer(code, exchange)));
  }
  exchange.response.status = http.info(CURLINFO_RESPONSE_CODE);
  if (is_cut_short(exchange.response)) {
    return tl::unexpected(NetworkError::kConnection);
  }
  exchange.response.due = std::min(deadline, exchange.due);
  return std::move(exchange.response);
}

}  // namespace snipgate::executor
