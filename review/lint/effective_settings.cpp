#include "review/lint/effective_settings.h"

#include <filesystem>
#include <map>
#include <utility>

#include "analyzer/policy/settings.h"
#include "base/contains.h"

namespace snipgate::lint {
namespace {

// Lists the settings as a policy's file has them.
struct WrittenSettings : SettingLister {
  void modules(std::string_view key, const std::map<std::string, std::string>& values) {
    for (const auto& [name, module] : values) {
      add(std::string(key) + "." + name, kText, 0, module);
    }
  }
  void rules(const std::map<std::string, RuleSetting, std::less<>>& values) {
    for (const auto& [id, rule] : values) {
      if (rule.warning) {
        add(id + ".severity", kText, 1, kSeverityNames[1]);
      }
      if (!rule.hint.empty()) {
        add(id + ".hint", kText, 0, rule.hint.text());
      }
    }
  }
};

// As the loader keeps it.
std::string kept_text(const PolicyLayer& layer, const TomlEntry& written) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  return written.key == "libraries.tables"
             ? fs::weakly_canonical(fs::path(layer.path).parent_path() / written.text, ignored)
                   .string()
             : written.text;
}

struct KeyOrigins {
  Origin last;
  // Where each entry was first written: in any file, and in the last that has the key.
  std::map<std::string, Origin> of_all;
  std::map<std::string, Origin> of_last;
};

std::map<std::string, KeyOrigins> origins_in(const PolicyTrace& trace) {
  std::map<std::string, KeyOrigins> origins;
  for (const PolicyLayer& layer : trace.layers) {
    for (const TomlEntry& written : layer.written) {
      KeyOrigins& key = origins[written.key];
      const Origin origin{&layer, written.place.line};
      if (written.is_element) {
        key.of_all.try_emplace(kept_text(layer, written), origin);
        key.of_last.try_emplace(written.text, origin);
      } else {
        key.last = origin;
        key.of_last.clear();
      }
    }
  }
  return origins;
}

}  // namespace

std::vector<EffectiveSetting> effective_settings(const PolicyTrace& trace) {
  const std::vector<Setting> defaults = list_settings<WrittenSettings>(empty_policy());
  std::map<std::string, KeyOrigins> origins = origins_in(trace);
  std::vector<EffectiveSetting> settings;
  // Not `trace.policy`, to whose imports the loader has added those of `members.allow`.
  for (const Setting& setting : list_settings<WrittenSettings>(trace.layers.back().settings)) {
    KeyOrigins& key = origins[setting.full_key()];
    settings.push_back({setting, key.last, {}, contains(defaults, setting)});
    for (const std::string& entry : setting.entries) {
      settings.back().entry_origins.push_back((setting.replaces ? key.of_last : key.of_all)[entry]);
    }
  }
  return settings;
}

}  // namespace snipgate::lint
