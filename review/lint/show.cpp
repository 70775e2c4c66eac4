// `policy show`: the effective policy with the origin of each value, as TOML or as JSON.
#include <fmt/format.h>

#include <algorithm>

#include "analyzer/policy/setting_list.h"
#include "analyzer/source/encoding.h"
#include "api/render/json.h"
#include "review/lint/effective_settings.h"
#include "review/lint/report.h"

namespace snipgate {
namespace {

constexpr std::size_t kOriginColumn = 40;
// The loader takes a line with many dotted words for a key that is too deep.
constexpr std::ptrdiff_t kMostPlainDots = 12;

bool has_many_dots(std::string_view text) { return std::ranges::count(text, '.') > kMostPlainDots; }

// toml++ has a writer, but it leaves in the characters that reorder a terminal's line.
std::string toml_string(std::string_view text) {
  const bool hides_dots = has_many_dots(text);
  if (!hides_dots && printable(text) == text && text.find('\\') != std::string_view::npos &&
      text.find('\'') == std::string_view::npos) {
    return fmt::format("'{}'", text);
  }
  std::string quoted = "\"";
  while (!text.empty()) {
    const auto [code, size] = first_code_point(text);
    const std::uint32_t point = code;
    const std::string_view letter = text.substr(0, std::max(size, 1U));
    text.remove_prefix(letter.size());
    if (size == 0) {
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

std::string setting_as_toml(const lint::EffectiveSetting& setting) {
  using enum Setting::Type;
  if (setting.type == kUnset) {
    return toml_comment(setting.key + " is not set");
  }
  std::string entries;
  for (std::size_t at = 0; at < setting.entries.size(); ++at) {
    entries +=
        with_origin("  " + toml_string(setting.entries[at]) + ",", setting.entry_origins[at]);
  }
  if (!entries.empty()) {
    return fmt::format("{} = [\n{}]\n", setting.key, entries);
  }
  const std::string value = setting.type == kList   ? "[]"
                            : setting.type == kText ? toml_string(setting.text)
                                                    : setting.text;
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
  for (const lint::EffectiveSetting& setting : lint::effective_settings(trace)) {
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

nlohmann::ordered_json setting_json(const lint::EffectiveSetting& setting) {
  nlohmann::ordered_json shown = {{"value", nullptr}, {"from", origin_json(setting.origin)}};
  if (setting.type == Setting::Type::kFlag) {
    shown["value"] = setting.number != 0;
  } else if (setting.type == Setting::Type::kNumber) {
    shown["value"] = setting.number;
  } else if (setting.type == Setting::Type::kText) {
    shown["value"] = setting.text;
  } else if (setting.type == Setting::Type::kList) {
    shown["value"] = setting.entries;
    shown["entries"] = nlohmann::ordered_json::array();
    for (std::size_t at = 0; at < setting.entries.size(); ++at) {
      shown["entries"].push_back(
          {{"value", setting.entries[at]}, {"from", origin_json(setting.entry_origins[at])}});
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
  for (const lint::EffectiveSetting& setting : lint::effective_settings(trace)) {
    document["settings"][setting.full_key()] = setting_json(setting);
  }
  return serialise(document);
}

}  // namespace

std::string render_policy(const PolicyTrace& trace, const std::string& description, Format format) {
  return format == Format::kJson ? policy_as_json(trace) : policy_as_toml(trace, description);
}

}  // namespace snipgate
