#include "executor/broker/transfer.h"

#include <netinet/in.h>
#include <sys/socket.h>

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <utility>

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
  bool compressed = false;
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

// Layers of compression multiply: a few bytes could keep libcurl inflating for hours, with no
// output for the cap to count and no return to the loop that watches the time.
bool adds_second_layer(const HttpHeader& header, Exchange& exchange) {
  const std::string name = ascii_lower_case(header.name);
  if (name == "transfer-encoding") {
    return ascii_lower_case(header.value) != "chunked";
  }
  return name == "content-encoding" && (std::exchange(exchange.compressed, true) ||
                                        header.value.find_first_of(", \t") != std::string::npos);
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
    return !adds_second_layer(response.headers.back(), exchange);
  } else if (colon != std::string_view::npos) {
    response.headers.push_back(
        {std::string(line.substr(0, colon)), std::string(header_value_in(line.substr(colon + 1)))});
    return !adds_second_layer(response.headers.back(), exchange);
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
  if (exchange.response.body.size() + size > exchange.rules.response_bytes) {
    exchange.error = NetworkError::kResponseSize;
    return CURL_WRITEFUNC_ERROR;
  }
  exchange.response.body.append(data, size);
  return size;
}

void configure_transfer(CurlRequest& http, Exchange& exchange) {
  const HttpRequest& request = exchange.request;
  http.set(CURLOPT_CURLU, request.url.handle.get());
  http.set(CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
  // libcurl shares this time out among a host's addresses.
  http.set(CURLOPT_CONNECTTIMEOUT_MS, static_cast<long>(request.connect.count()));
  http.set(CURLOPT_ACCEPT_ENCODING, "gzip, deflate");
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
  return std::move(exchange.response);
}

}  // namespace snipgate::executor
