// Decides which requests may leave the host: their domains, addresses and headers. Nothing here
// sends or looks up anything.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/ip_address.h"
#include "executor/job.h"

namespace snipgate::executor {

inline constexpr std::size_t kMostUrlBytes = std::size_t{16} << 10U;
inline constexpr std::size_t kMostRequestHeaderBytes = std::size_t{16} << 10U;
// Of the whole frame; harness/network.py has the same number.
inline constexpr std::size_t kMostRequestBytes = std::size_t{1} << 20U;

struct Origin {
  bool secure = false;
  // In lower case.
  std::string host;
  std::uint16_t port = 0;

  bool operator==(const Origin&) const = default;
};

// As the rule `unlisted-domain` reads an entry: one without a port stands for the scheme's own, and
// "*.example.org" for every name below example.org.
bool lists_origin(const NetworkRules& rules, const Origin& origin);

// Whether a request for `origin` may connect to this one of its addresses.
bool allows_address(const NetworkRules& rules, const Origin& origin, std::string_view address);

struct HttpHeader {
  std::string name;
  std::string value;

  bool operator==(const HttpHeader&) const = default;
};

using HttpHeaders = std::vector<HttpHeader>;

std::string ascii_lower_case(std::string_view text);
// Without the spaces, tabs and line ends around it.
std::string_view header_value_in(std::string_view text);

// Leaves out the headers that are the broker's to write. Gives nothing if one is malformed.
std::optional<HttpHeaders> allowed_headers(const HttpHeaders& headers);
// Any header may hold a key, so only a few that are known to be plain follow to another origin.
HttpHeaders headers_after_redirect(HttpHeaders headers, const Origin& from, const Origin& to);

}  // namespace snipgate::executor
