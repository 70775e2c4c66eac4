#include "executor/broker/broker.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "executor/broker/transfer.h"
#include "executor/errors.h"
#include "executor/frames.h"

namespace snipgate::executor {
namespace {

// A request as the child sent it, not yet checked.
struct Fetch {
  std::string_view method;
  std::string_view url;
  std::string_view headers;
  std::string_view body;
  bool follows = false;
  std::uint64_t connect_ms = 0;
  std::uint64_t read_ms = 0;
};

std::optional<Fetch> decode_fetch(std::string_view payload) {
  constexpr std::size_t kFields = 7;
  const auto fields = decode_fields(payload, kFields);
  if (!fields || fields->size() != kFields) {
    return std::nullopt;
  }
  const std::vector<std::string_view>& field = *fields;
  const auto connect = parse_unsigned(field[5]);
  const auto read = parse_unsigned(field[6]);
  if (!connect || !read) {
    return std::nullopt;
  }
  return Fetch{field[0], field[1], field[2], field[3], field[4] == "1", *connect, *read};
}

std::optional<HttpHeaders> decode_headers(std::string_view payload) {
  const auto fields = decode_fields(payload, payload.size());
  if (!fields || fields->size() % 2 != 0) {
    return std::nullopt;
  }
  HttpHeaders headers;
  for (std::size_t index = 0; index < fields->size(); index += 2) {
    headers.push_back({std::string((*fields)[index]), std::string((*fields)[index + 1])});
  }
  return allowed_headers(headers);
}

std::chrono::milliseconds time_within(std::chrono::milliseconds limit, std::uint64_t asked) {
  return asked > 0 && std::cmp_less(asked, limit.count()) ? std::chrono::milliseconds(asked)
                                                          : limit;
}

tl::expected<HttpRequest, NetworkError> read_fetch(const Libcurl& curl, const Fetch& fetch,
                                                   const NetworkRules& rules) {
  if (fetch.url.size() > kMostUrlBytes || fetch.headers.size() > kMostRequestHeaderBytes) {
    return tl::unexpected(NetworkError::kRequestSize);
  }
  auto url = parse_url(curl, fetch.url);
  if (!url) {
    return tl::unexpected(NetworkError::kUrl);
  }
  if (!lists_origin(rules, url->origin)) {
    return tl::unexpected(NetworkError::kDomain);
  }
  if (fetch.method != "GET" && fetch.method != "POST") {
    return tl::unexpected(NetworkError::kMethod);
  }
  // A server that does not expect a body may read it as a second request.
  if (fetch.method == "GET" && !fetch.body.empty()) {
    return tl::unexpected(NetworkError::kBodyOfGet);
  }
  auto headers = decode_headers(fetch.headers);
  if (!headers) {
    return tl::unexpected(NetworkError::kHeader);
  }
  return HttpRequest{.posts = fetch.method == "POST",
                     .url = *std::move(url),
                     .headers = *std::move(headers),
                     .body = fetch.body,
                     .connect = time_within(rules.connect, fetch.connect_ms),
                     .read = time_within(rules.read, fetch.read_ms)};
}

std::string method_of(const HttpRequest& request) { return request.posts ? "POST" : "GET"; }

bool repeats_request(long status) { return status == 307 || status == 308; }

std::optional<std::string_view> redirect_in(const HttpResponse& response) {
  if ((response.status >= 301 && response.status <= 303) || repeats_request(response.status)) {
    for (const auto& [name, value] : response.headers) {
      if (ascii_lower_case(name) == "location" && !value.empty()) {
        return value;
      }
    }
  }
  return std::nullopt;
}

void redirect_request(HttpRequest& request, long status, ParsedUrl target) {
  request.headers =
      headers_after_redirect(std::move(request.headers), request.url.origin, target.origin);
  request.url = std::move(target);
  if (request.posts && !repeats_request(status)) {
    request.posts = false;
    request.body = {};
    std::erase_if(request.headers, [](const HttpHeader& header) {
      return ascii_lower_case(header.name).starts_with("content-");
    });
  }
}

std::string encode_hop(const HttpRequest& request, const HttpResponse& response) {
  std::string headers;
  for (const auto& [name, value] : response.headers) {
    append_field(headers, name);
    append_field(headers, value);
  }
  return encode_fields({method_of(request), request.url.text, std::to_string(response.status),
                        response.reason, headers});
}

tl::expected<std::string, NetworkError> follow_request(const Libcurl& curl, HttpRequest request,
                                                       bool follows, const NetworkRules& rules,
                                                       std::uint64_t& requests_left,
                                                       Clock::time_point deadline,
                                                       const std::stop_token& stop) {
  // However many requests the policy gives, since the headers of each stay in memory.
  constexpr int kMostRedirects = 30;
  std::string hops;
  for (int redirects = 0; redirects <= kMostRedirects; ++redirects) {
    if (std::count(rules.methods.begin(), rules.methods.end(), method_of(request)) == 0) {
      return tl::unexpected(NetworkError::kMethod);
    }
    if (requests_left == 0) {
      return tl::unexpected(NetworkError::kRequestCount);
    }
    const Origin& origin = request.url.origin;
    if (rules.only_loopback_port &&
        (origin.host != "127.0.0.1" || origin.port != *rules.only_loopback_port)) {
      return tl::unexpected(NetworkError::kDomain);
    }
    --requests_left;
    auto response = transfer(curl, request, rules, deadline, stop);
    if (!response) {
      return tl::unexpected(response.error());
    }
    append_field(hops, encode_hop(request, *response));
    const auto location = follows ? redirect_in(*response) : std::nullopt;
    if (!location) {
      const auto content =
          decode_content(std::move(response->body), response->codings, rules.response_bytes,
                         [&] { return stop.stop_requested() || Clock::now() >= response->due; });
      if (!content) {
        return tl::unexpected(content.error());
      }
      std::string reply = encode_fields({""});
      append_field(reply, *content);
      return reply.append(hops);
    }
    auto target = parse_location(curl, request.url, *location);
    if (!target || !lists_origin(rules, target->origin)) {
      return tl::unexpected(NetworkError::kRedirect);
    }
    redirect_request(request, response->status, *std::move(target));
  }
  return tl::unexpected(NetworkError::kRedirectCount);
}

}  // namespace

Broker::Broker(NetworkRules rules, Clock::time_point deadline, std::stop_token stop)
    : rules_(std::move(rules)),
      deadline_(deadline),
      stop_(std::move(stop)),
      requests_left_(rules_.requests) {}

tl::expected<std::string, RunResult> Broker::answer(std::string_view payload) {
  const auto refusal = [this](NetworkError error) {
    const RunResult words = network_failure(error, rules_);
    return encode_fields({words.error->type, words.error->message + " " + words.error->hint});
  };
  if (payload.size() > kMostRequestBytes) {
    return refusal(NetworkError::kRequestSize);
  }
  const std::optional<Fetch> fetch = decode_fetch(payload);
  if (!fetch) {
    return tl::unexpected(failure(ErrorCode::kMalformedOutput));
  }
  if (rules_.domains.empty()) {
    return refusal(NetworkError::kDomain);
  }
  const Libcurl* curl = load_libcurl();
  if (curl == nullptr) {
    return tl::unexpected(failure(ErrorCode::kMissingLibcurl));
  }
  auto reply = read_fetch(*curl, *fetch, rules_).and_then([&](HttpRequest request) {
    return follow_request(*curl, std::move(request), fetch->follows, rules_, requests_left_,
                          deadline_, stop_);
  });
  return reply ? *std::move(reply) : refusal(reply.error());
}

}  // namespace snipgate::executor
