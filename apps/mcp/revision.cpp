#include "apps/mcp/revision.h"

#include <algorithm>
#include <array>

namespace snipgate::mcp {
namespace {

constexpr std::string_view kNewestWithHandshake = "2025-11-25";
constexpr auto kDates = std::to_array<std::string_view>(
    {"2026-07-28", kNewestWithHandshake, "2025-06-18", "2025-03-26", "2024-11-05"});

Json server_info() { return {{"name", "snipgate"}, {"version", SNIPGATE_VERSION}}; }

Json capabilities() { return {{"tools", Json::object()}, {"resources", Json::object()}}; }

}  // namespace

std::optional<Revision> Revision::named(std::string_view date) {
  const auto* const found = std::ranges::find(kDates, date);
  return found == kDates.end() ? std::nullopt : std::optional(Revision(*found));
}

Revision Revision::negotiate(std::string_view asked) {
  const std::optional<Revision> known = named(asked);
  return known && !known->is_stateless() ? *known : Revision(kNewestWithHandshake);
}

Json Revision::supported() { return kDates; }

void Revision::add_members(Json& result, bool is_cacheable) const {
  if (is_stateless()) {
    result["resultType"] = "complete";
    result["_meta"]["io.modelcontextprotocol/serverInfo"] = server_info();
  }
  if (is_stateless() && is_cacheable) {
    // Even the tools' descriptions hold the user's data, and change when the server is restarted.
    result.update({{"ttlMs", 0}, {"cacheScope", "private"}});
  }
}

Json initialize_result(Revision revision, std::string_view instructions) {
  return {{"protocolVersion", revision.date()},
          {"capabilities", capabilities()},
          {"serverInfo", server_info()},
          {"instructions", instructions}};
}

Json discover_result(std::string_view instructions) {
  return {{"supportedVersions", Revision::supported()},
          {"capabilities", capabilities()},
          {"instructions", instructions}};
}

}  // namespace snipgate::mcp
