#include "executor/broker/request_filter.h"

#include <algorithm>
#include <array>
#include <span>

namespace snipgate::executor {
namespace {

constexpr std::uint16_t kHttpPort = 80;
constexpr std::uint16_t kHttpsPort = 443;

bool has_usual_port(const Origin& origin) {
  return origin.port == (origin.secure ? kHttpsPort : kHttpPort);
}

std::string authority_of(const Origin& origin) {
  return has_usual_port(origin) ? origin.host : origin.host + ":" + std::to_string(origin.port);
}

bool is_word_of(std::string_view text, std::string_view marks) {
  return !text.empty() && std::all_of(text.begin(), text.end(), [marks](char c) {
    return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') ||
           marks.find(c) != std::string_view::npos;
  });
}

bool is_one_of(std::string_view name, std::span<const std::string_view> names) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

bool is_brokers_header(std::string name) {
  // clang-format off
  constexpr auto kNames = std::to_array<std::string_view>({
      // They frame the message, or steer the connection.
      "accept-encoding", "connection", "content-length", "expect", "http2-settings", "keep-alive",
      "te", "trailer", "transfer-encoding", "upgrade",
      // By these, a server would take the request for one to another host or with another method.
      "forwarded", "host", "x-host", "x-http-method", "x-http-method-override", "x-method-override",
  });
  // clang-format on
  // Many servers read the two marks alike.
  std::replace(name.begin(), name.end(), '_', '-');
  return is_one_of(name, kNames) || name.starts_with("proxy-") || name.starts_with("x-forwarded-");
}

}  // namespace

bool lists_origin(const NetworkRules& rules, const Origin& origin) {
  const std::string authority = authority_of(origin);
  return is_word_of(origin.host, "-._") &&
         std::any_of(rules.domains.begin(), rules.domains.end(), [&](std::string_view domain) {
           return domain.starts_with("*.") ? authority.ends_with(domain.substr(1))
                                           : authority == domain;
         });
}

bool allows_address(const NetworkRules& rules, const Origin& origin, std::string_view address) {
  const auto names_it = [address](const std::string& it) { return parse_address(it) == address; };
  const auto& domains = rules.domains;
  return is_public_address(address) ||
         std::any_of(rules.private_addresses.begin(), rules.private_addresses.end(), names_it) ||
         (names_it(origin.host) &&
          std::find(domains.begin(), domains.end(), authority_of(origin)) != domains.end());
}

std::string ascii_lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    c = c >= 'A' && c <= 'Z' ? static_cast<char>(c | ' ') : c;
  }
  return lower;
}

std::string_view header_value_in(std::string_view text) {
  constexpr std::string_view kBlanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

std::optional<HttpHeaders> allowed_headers(const HttpHeaders& headers) {
  const auto is_control = [](unsigned char c) { return (c < ' ' && c != '\t') || c == 0x7f; };
  HttpHeaders admitted;
  for (const auto& [name, value] : headers) {
    const std::string lower = ascii_lower_case(name);
    if (!is_word_of(lower, "!#$%&'*+-.^_`|~") ||
        std::any_of(value.begin(), value.end(), is_control)) {
      return std::nullopt;
    }
    if (!is_brokers_header(lower)) {
      admitted.push_back({name, std::string(header_value_in(value))});
    }
  }
  return admitted;
}

HttpHeaders headers_after_redirect(HttpHeaders headers, const Origin& from, const Origin& to) {
  constexpr auto kPlain = std::to_array<std::string_view>(
      {"accept", "accept-language", "content-type", "range", "user-agent"});
  const bool upgrade =
      from.host == to.host && to.secure && has_usual_port(from) && has_usual_port(to);
  if (from != to && !upgrade) {
    std::erase_if(headers, [&kPlain](const HttpHeader& header) {
      return !is_one_of(ascii_lower_case(header.name), kPlain);
    });
  }
  return headers;
}

}  // namespace snipgate::executor
