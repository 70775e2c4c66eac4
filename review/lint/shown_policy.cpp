// The effective policy with the origin of each value, as TOML or as JSON.
#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>

#include "analyzer/policy/setting_list.h"
#include "api/render/json.h"
#include "review/lint/effective.h"
#include "review/lint/report.h"

namespace snipgate {
namespace {

using ListEntries = std::vector<lint::ListEntry>;

constexpr std::size_t kOriginColumn = 40;
// The loader takes a line with many dotted words for a key that is too deep.
constexpr std::ptrdiff_t kMostPlainDots = 12;

bool has_many_dots(std::string_view text) {
  return std::count(text.begin(), text.end(), '.') > kMostPlainDots;
}

// toml++ has a writer, but it leaves in the characters that reorder a terminal's line.
std::string toml_string(std::string_view text) {
  const bool hides_dots = has_many_dots(text);
  if (!hides_dots && printable(text) == text && text.find('\\') != std::string_view::npos &&
      text.find('\'') == std::string_view::npos) {
    return fmt::format("'{}'", text);
  }
  std::string quoted = "\"";
  while (!text.empty()) {
    utf8proc_int32_t point = 0;
    const utf8proc_ssize_t size =
        utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                         static_cast<utf8proc_ssize_t>(text.size()), &point);
    const std::string_view letter = text.substr(0, std::max<utf8proc_ssize_t>(size, 1));
    text.remove_prefix(letter.size());
    if (size < 0) {
      quoted += "\\uFFFD";
    } else if (letter == "\"" || letter == "\\") {
      quoted.append("\\").append(letter);
    } else if (printable(letter) != letter || (hides_dots && letter == ".")) {
      quoted += point > 0xFFFF ? fmt::format("\\U{:08X}", point) : fmt::format("\\u{:04X}", point);
    } else {
      quoted += letter;
    }
  }
  return quoted + "\"";
}

std::string toml_comment(std::string_view text) {
  return "# " + (has_many_dots(text) ? toml_string(text) : printable(text)) + "\n";
}

std::string with_origin(const std::string& line, const lint::Origin& origin) {
  const PolicyLayer* layer = origin.layer;
  return fmt::format(
      "{:{}} {}", line, kOriginColumn - 1,
      toml_comment(layer == nullptr         ? "default"
                   : layer->profile.empty() ? fmt::format("{}:{}", layer->path, origin.line)
                                            : "profile " + layer->profile));
}

std::string setting_as_toml(const lint::Setting& setting) {
  std::string value;
  if (const auto* flag = std::get_if<bool>(&setting.value)) {
    value = *flag ? "true" : "false";
  } else if (const auto* number = std::get_if<std::size_t>(&setting.value)) {
    value = std::to_string(*number);
  } else if (const auto* text = std::get_if<std::string>(&setting.value)) {
    value = toml_string(*text);
  } else if (const auto* entries = std::get_if<ListEntries>(&setting.value)) {
    for (const lint::ListEntry& entry : *entries) {
      value += with_origin("  " + toml_string(entry.text) + ",", entry.origin);
    }
    if (!value.empty()) {
      return fmt::format("{} = [\n{}]\n", setting.key, value);
    }
    value = "[]";
  } else {
    return toml_comment(setting.key + " is not set");
  }
  return with_origin(setting.key + " = " + value, setting.origin);
}

std::string policy_as_toml(const PolicyTrace& trace, const std::string& description) {
  std::string text = toml_comment("The policy " + description) +
                     toml_comment("Its digest is " + trace.policy.digest);
  for (auto layer = trace.layers.rbegin() + 1; layer != trace.layers.rend(); ++layer) {
    text += toml_comment("It extends " +
                         (layer->profile.empty() ? layer->path : "the profile " + layer->profile));
  }
  text += fmt::format("format = {}\nname = {}\n", kPolicyFormat, toml_string(trace.policy.name));
  std::string section;
  for (const lint::Setting& setting : lint::effective_settings(trace)) {
    if (setting.section != section) {
      section = setting.section;
      text += fmt::format("\n[{}]\n", section);
    }
    text += setting_as_toml(setting);
  }
  for (const PolicyLayer& layer : trace.layers) {
    for (const Acceptance& it : layer.acceptances) {
      text += fmt::format("\n{}id = {}\nentry = {}\nreason = {}\n",
                          with_origin("[[lint.accept]]", {&layer, it.place.line}),
                          toml_string(it.id), toml_string(it.entry), toml_string(it.reason));
    }
  }
  return text;
}

nlohmann::ordered_json origin_json(const lint::Origin& origin) {
  nlohmann::ordered_json from;
  if (origin.layer != nullptr && !origin.layer->profile.empty()) {
    from["profile"] = origin.layer->profile;
  } else if (origin.layer != nullptr) {
    from["path"] = origin.layer->path;
    if (origin.line > 0) {
      from["line"] = origin.line;
    }
  }
  return from;
}

nlohmann::ordered_json setting_json(const lint::Setting& setting) {
  nlohmann::ordered_json shown = {{"value", nullptr}, {"from", origin_json(setting.origin)}};
  if (const auto* flag = std::get_if<bool>(&setting.value)) {
    shown["value"] = *flag;
  } else if (const auto* number = std::get_if<std::size_t>(&setting.value)) {
    shown["value"] = *number;
  } else if (const auto* text = std::get_if<std::string>(&setting.value)) {
    shown["value"] = *text;
  } else if (const auto* entries = std::get_if<ListEntries>(&setting.value)) {
    shown["value"] = nlohmann::ordered_json::array();
    shown["entries"] = nlohmann::ordered_json::array();
    for (const lint::ListEntry& entry : *entries) {
      shown["value"].push_back(entry.text);
      shown["entries"].push_back({{"value", entry.text}, {"from", origin_json(entry.origin)}});
    }
  }
  return shown;
}

std::string policy_as_json(const PolicyTrace& trace) {
  nlohmann::ordered_json document = {
      {"version", 1},
      {"policy", {{"name", trace.policy.name}, {"digest", trace.policy.digest}}},
      {"chain", nlohmann::ordered_json::array()},
      {"settings", nlohmann::ordered_json::object()},
      {"acceptances", nlohmann::ordered_json::array()}};
  for (const PolicyLayer& layer : trace.layers) {
    document["chain"].push_back(origin_json({&layer}));
    for (const Acceptance& it : layer.acceptances) {
      document["acceptances"].push_back({{"id", it.id},
                                         {"entry", it.entry},
                                         {"reason", it.reason},
                                         {"from", origin_json({&layer, it.place.line})}});
    }
  }
  for (const lint::Setting& setting : lint::effective_settings(trace)) {
    document["settings"][setting.full_key()] = setting_json(setting);
  }
  return serialise(document);
}

}  // namespace

std::string render_policy(const PolicyTrace& trace, const std::string& description, Format format) {
  return format == Format::kJson ? policy_as_json(trace) : policy_as_toml(trace, description);
}

}  // namespace snipgate
