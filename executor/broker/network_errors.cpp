#include "executor/broker/network_errors.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <string>
#include <vector>

#include "executor/broker/request_filter.h"

namespace snipgate::executor {
namespace {

struct ErrorWording {
  NetworkError error;
  std::string_view type;
  std::string_view message;
  std::string_view hint;
};

constexpr std::string_view kTryElsewhere = "Use another source, or work with the data at hand.";

constexpr auto kErrorWordings = std::to_array<ErrorWording>({
    {NetworkError::kUrl, "network-url", "The URL is not a plain http or https URL.",
     "Write https://host/path, with no user name or password."},
    {NetworkError::kDomain, "network-domain",
     "The URL's domain is not in the policy's `network.domains`.", "{domains}"},
    {NetworkError::kRedirect, "network-redirect",
     "The server redirected to a URL that is not on the policy's `network.domains`.", "{domains}"},
    {NetworkError::kRedirectCount, "network-redirect-loop",
     "The server redirected again and again.", kTryElsewhere},
    {NetworkError::kMethod, "network-method",
     "The method of the request, or of its redirect, is not in the policy's `network.methods`.",
     "{methods}"},
    {NetworkError::kHeader, "network-header", "A header of the request is not well formed.",
     "Give each header a plain name and one line of ASCII text."},
    {NetworkError::kBodyOfGet, "network-body", "A GET request cannot have a body.",
     "Pass the values as `params`, in place of `data` or `json`."},
    {NetworkError::kRequestSize, "network-request-size",
     "The request is over a cap: {url_kib} KiB of URL, {header_kib} KiB of headers, or "
     "{request_kib} KiB in all.",
     "Send less."},
    {NetworkError::kRequestCount, "network-requests",
     "The run has used up the policy's `network.max_requests` of {requests}; each redirect counts.",
     "Ask for more in one request, and use the final URL of a redirect."},
    // One error for both, or a snippet could list the names that the host's own network knows.
    {NetworkError::kAddress, "network-address",
     "The URL's host has no address that is public or in the policy's `network.private_addresses`.",
     "Check the spelling of the host, or use another source."},
    {NetworkError::kConnection, "network-connection",
     "The server refused the connection, or closed it too early.", kTryElsewhere},
    {NetworkError::kConnectTime, "network-connect-time",
     "There was no connection within `timeout` or the policy's `network.connect_seconds` of "
     "{connect:g}.",
     kTryElsewhere},
    {NetworkError::kTls, "network-tls",
     "The server's certificate could not be verified, or the TLS handshake failed.",
     "Use another source; the check cannot be switched off."},
    {NetworkError::kReadTime, "network-read-time",
     "The response was not complete within `timeout` or the policy's `network.read_seconds` of "
     "{read:g}.",
     "Ask for less, or use another source."},
    {NetworkError::kResponseSize, "network-response-size",
     "The response is over the policy's `network.max_response_kib` of {response_kib:g}, once "
     "decompressed.",
     "Ask for fewer rows or fields, or for one page."},
    {NetworkError::kResponse, "network-response",
     "The response is not well-formed HTTP, has too many headers, or cannot be decompressed.",
     kTryElsewhere},
    {NetworkError::kStatus, "network-status",
     "The server answered with an error status, and `raise_for_status` raised it.",
     "Check the URL's path and parameters, or look at `status_code` and `text`."},
});

constexpr bool wordings_follow_network_errors() {
  for (std::size_t index = 0; index < kErrorWordings.size(); ++index) {
    if (kErrorWordings.at(index).error != static_cast<NetworkError>(index)) {
      return false;
    }
  }
  return kErrorWordings.back().error == NetworkError::kStatus;
}
static_assert(wordings_follow_network_errors());

std::string advice_on(std::string_view what, const std::vector<std::string>& listed) {
  return listed.empty() ? "No request can be made. Work with the data at hand."
                        : fmt::format("Use only these {}: {}.", what, fmt::join(listed, ", "));
}

std::string with_rules(std::string_view text, const NetworkRules& rules) {
  using Seconds = std::chrono::duration<double>;
  constexpr std::size_t kKib = 1024;
  return fmt::format(fmt::runtime(text), fmt::arg("domains", advice_on("domains", rules.domains)),
                     fmt::arg("methods", advice_on("methods", rules.methods)),
                     fmt::arg("requests", rules.requests),
                     fmt::arg("connect", Seconds(rules.connect).count()),
                     fmt::arg("read", Seconds(rules.read).count()),
                     fmt::arg("response_kib", static_cast<double>(rules.response_bytes) / kKib),
                     fmt::arg("url_kib", kMostUrlBytes / kKib),
                     fmt::arg("header_kib", kMostRequestHeaderBytes / kKib),
                     fmt::arg("request_kib", kMostRequestBytes / kKib));
}

}  // namespace

RunResult network_failure(NetworkError error, const NetworkRules& rules) {
  const ErrorWording& wording = kErrorWordings.at(static_cast<std::size_t>(error));
  return {.status = RunStatus::kError,
          .error = RunError{.type = std::string(wording.type),
                            .message = with_rules(wording.message, rules),
                            .hint = with_rules(wording.hint, rules)}};
}

std::optional<RunResult> network_failure(std::string_view type, const NetworkRules& rules) {
  for (const ErrorWording& wording : kErrorWordings) {
    if (wording.type == type) {
      return network_failure(wording.error, rules);
    }
  }
  return std::nullopt;
}

}  // namespace snipgate::executor
