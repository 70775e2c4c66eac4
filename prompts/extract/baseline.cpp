#include "prompts/extract/baseline.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace snipgate::prompts {
namespace {

constexpr int kBaselineVersion = 1;

}  // namespace

tl::expected<Baseline, std::string> read_baseline(std::string_view file) {
  using Json = nlohmann::json;
  Json stored;
  try {
    stored = Json::parse(std::string(file));
  } catch (const Json::exception& error) {
    const std::string_view what = error.what();
    return tl::unexpected("it is not JSON: " + std::string(what.substr(what.find("] ") + 2)));
  }
  if (!stored.is_object() || !stored["version"].is_number_unsigned()) {
    return tl::unexpected<std::string>("it is not JSON with a whole number as its `version`");
  }
  if (stored["version"] != kBaselineVersion) {
    return tl::unexpected<std::string>("it has version " + stored["version"].dump() +
                                       ", and this snipgate reads version " +
                                       std::to_string(kBaselineVersion));
  }
  Json policy = std::move(stored["policy"]);
  if (!policy.is_object() || !policy["name"].is_string() || !policy["digest"].is_string()) {
    return tl::unexpected<std::string>("it lacks the `name` and `digest` of its `policy`");
  }
  if (!stored["outputs"].is_number_unsigned() || !stored["approved"].is_number_unsigned() ||
      stored["outputs"] == 0 || stored["approved"] > stored["outputs"]) {
    return tl::unexpected<std::string>(
        "`outputs` must be a count above 0, and `approved` a part of it");
  }
  const Json distinct = stored.value("distinct", Json(0U));
  const Json tools = stored.value("skipped_tools", Json::array());
  if (!distinct.is_number_unsigned() || !tools.is_array() ||
      !std::all_of(tools.begin(), tools.end(), [](const Json& it) { return it.is_string(); })) {
    return tl::unexpected<std::string>(
        "`distinct` must be a count, and `skipped_tools` a list of names");
  }
  return Baseline{policy["name"].get<std::string>(),    policy["digest"].get<std::string>(),
                  stored["outputs"].get<std::size_t>(), stored["approved"].get<std::size_t>(),
                  distinct.get<std::size_t>(),          tools.get<std::vector<std::string>>()};
}

std::string baseline_file(const Baseline& baseline) {
  const nlohmann::json stored = {
      {"version", kBaselineVersion},
      {"policy", {{"name", baseline.policy_name}, {"digest", baseline.policy_digest}}},
      {"outputs", baseline.outputs},
      {"approved", baseline.approved},
      {"distinct", baseline.distinct},
      {"skipped_tools", baseline.skipped_tools}};
  return stored.dump(2, ' ', true, nlohmann::json::error_handler_t::replace) + "\n";
}

}  // namespace snipgate::prompts
