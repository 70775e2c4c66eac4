#include "api/check/libraries.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "analyzer/policy/dotted_path.h"
#include "base/contains.h"

namespace snipgate {

Policy as_installed(Policy policy, const Libraries& libraries) {
  const auto is_missing = [&](const std::string& path) {
    return contains(libraries.missing, root_of(path));
  };
  for (auto* paths : {&policy.allowed_imports, &policy.allowed_members, &policy.denied_members}) {
    std::erase_if(*paths, is_missing);
  }
  std::erase_if(policy.predefined_modules, [&](const auto& it) { return is_missing(it.second); });
  return policy;
}

std::string libraries_as_json(const std::optional<Libraries>& libraries) {
  if (!libraries) {
    return "null";
  }
  return nlohmann::json{{"installed", libraries->installed}, {"missing", libraries->missing}}
      .dump();
}

std::optional<Libraries> libraries_from_json(std::string_view json) {
  const auto within_depth = [](int depth, nlohmann::json::parse_event_t, const nlohmann::json&) {
    return depth <= 2;
  };
  const nlohmann::json object = nlohmann::json::parse(json, within_depth, false);
  Libraries libraries;
  for (const auto& [key, names] :
       {std::pair{"installed", &libraries.installed}, {"missing", &libraries.missing}}) {
    const auto list = object.find(key);
    if (list == object.end() || !list->is_array() ||
        !std::all_of(list->begin(), list->end(), [](const auto& it) { return it.is_string(); })) {
      return std::nullopt;
    }
    list->get_to(*names);
  }
  return libraries;
}

}  // namespace snipgate
