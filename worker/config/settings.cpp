#include "worker/config/settings.h"

#include <fmt/format.h>
#include <sched.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <filesystem>
#include <optional>
#include <sstream>
#include <utility>

#include "analyzer/policy/toml_section.h"
#include "base/environment.h"
#include "base/numbers.h"
#include "worker/config/identifier.h"
#include "worker/config/state_folder.h"

namespace snipgate::worker {
namespace {

constexpr std::int64_t kSettingsFormat = 1;
constexpr std::int64_t kVeryLarge = 1'000'000'000;

struct TextSetting {
  std::string_view key;
  std::string Settings::*value;
  std::string_view value_name;
  std::string_view help;
};

template <typename Holder>
struct NumberSetting {
  std::string_view key;
  std::int64_t Holder::*value;
  std::int64_t min;
  std::int64_t max;
  std::string_view help;
};

// clang-format off
const auto kTextSettings = std::to_array<TextSetting>({
    {"listen", &Settings::listen, "HOST:PORT", "The address; port 0 takes a free one"},
    {"state", &Settings::state, "DIR", "For the store and tokens (default: ~/.local/state/snipgate)"},
    {"store", &Settings::store, "URL", "A PostgreSQL database to share with other workers, in place of SQLite"},
    {"advertise", &Settings::advertise, "HOST:PORT", "Where those reach this one (default: its address, or else its host's name)"},
    {"tls_cert", &Settings::tls_cert, "FILE", "Serve HTTPS with this certificate chain, in PEM"},
    {"tls_key", &Settings::tls_key, "FILE", "And this key"},
    {"token_file", &Settings::token_file, "FILE", "The default caller's token, in place of SNIPGATE_TOKEN"},
    {"policy", &Settings::policy, "FILE", "A policy in TOML, offered under its name"},
    {"python", &Settings::python, "EXE", "The interpreter (default: the first with numpy and pandas)"},
    {"image", &Settings::image, "NAME", "Run each snippet in a container of this image"},
});

const auto kNumberSettings = std::to_array<NumberSetting<Settings>>({
    {"runs", &Settings::runs, 1, 1024, "Runs at once (default: one for each core, and at least two for several callers)"},
    {"runs_per_caller", &Settings::runs_per_caller, 1, 1024, "Of those, for one caller (default: half, or all for the only one)"},
    {"warm", &Settings::warm, 0, 1024, "Interpreters to start before it is ready (default: runs)"},
    {"interpreters", &Settings::interpreters, 1, 2048, "Warm interpreters to keep, for all callers and profiles (default: twice runs)"},
    {"sessions", &Settings::sessions, 0, 4096, "Open sessions, each with an interpreter of its own"},
    {"sessions_per_caller", &Settings::sessions_per_caller, 0, 4096, "Sessions of one caller, on all workers (default: half of each one's, or all for the only caller)"},
    {"queue", &Settings::queue, 0, 100'000, "Runs that may wait, and apart from those, that may be held"},
    {"connections", &Settings::connections, 16, 100'000, "Open connections"},
    {"max_body_mib", &Settings::max_body_mib, 1, 2047, "The largest request"},
    {"buffer_mib", &Settings::buffer_mib, 1, 1 << 20, "Memory for the requests of runs, and as much for answers"},
    {"client_seconds", &Settings::client_seconds, 1, 3600, "Time for a client to send or take a small message"},
    {"drain_seconds", &Settings::drain_seconds, 0, 86'400, "Time for runs to finish after SIGTERM"},
    {"approval_seconds", &Settings::approval_seconds, 1, kVeryLarge, "How long a run is held for an approver"},
    {"answer_seconds", &Settings::answer_seconds, 1, kVeryLarge, "How long a job's answer can be fetched again"},
    {"record_days", &Settings::record_days, 0, 100'000, "How long records and job ids are kept; 0 is for ever"},
    {"sync_seconds", &Settings::sync_seconds, 0, 3600, "How often the store is flushed to disk; 0 is before each answer"},
    {"lease_seconds", &Settings::lease_seconds, 2, 3600, "With --store: how long the others wait for a worker that has gone silent"},
    {"store_connections", &Settings::store_connections, 1, 256, "With --store: connections to it, besides the one for the lease"},
});

const auto kBudgetSettings = std::to_array<NumberSetting<Budget>>({
    {"runs_per_minute", &Budget::runs_per_minute, 1, 60'000'000, "A caller's rate of run requests"},
    {"runs_per_day", &Budget::runs_per_day, 0, kVeryLarge, "A caller's runs in a day of UTC"},
    {"record_mib_per_day", &Budget::record_mib_per_day, 1, 1 << 20, "The sources and findings that it may add to the records in a day"},
    {"workspaces", &Budget::workspaces, 0, 1'000'000, "A caller's workspaces"},
    {"workspace_runs", &Budget::workspace_runs, 1, kVeryLarge, "Runs in one workspace"},
    {"workspace_seconds", &Budget::workspace_seconds, 1, kVeryLarge, "Their total time"},
    {"workspace_mib", &Budget::workspace_mib, 1, kMaxWorkspaceMib, "The size of its files"},
    {"workspace_files", &Budget::workspace_files, 1, 100'000, "Their number"},
    {"workspace_idle_seconds", &Budget::workspace_idle_seconds, 1, kVeryLarge, "How long it lasts after its last run"},
    {"session_cells", &Budget::session_cells, 1, kVeryLarge, "Cells in one session"},
    {"session_seconds", &Budget::session_seconds, 1, kVeryLarge, "Their total time"},
    {"session_mib", &Budget::session_mib, 1, 2047, "The inputs and files that were sent to it, which stay in memory"},
    {"session_idle_seconds", &Budget::session_idle_seconds, 1, kVeryLarge, "How long it lasts after its last cell"},
    {"answers_mib", &Budget::answers_mib, 1, 1 << 20, "A caller's stored answers; the oldest go first"},
});
// clang-format on

// A relative path in a file starts at that file's folder.
std::string path_from(const std::filesystem::path& folder, const std::string& path) {
  return path.empty() ? path : (folder / path).string();
}

template <typename Holder, typename Table>
void read_numbers(TomlSection& section, Holder& holder, const Table& table) {
  for (const auto& it : table) {
    holder.*it.value = section.integer(it.key, it.min, it.max).value_or(holder.*it.value);
  }
}

std::vector<std::string> read_profiles(TomlSection& section) {
  const auto names = section.texts("profiles");
  if (names && names->empty()) {
    section.fail("profiles", "must name at least one");
  }
  return names.value_or(std::vector<std::string>());
}

void read_common(TomlSection& root, const std::filesystem::path& folder, Settings& settings) {
  root.integer("format", kSettingsFormat, kSettingsFormat);
  for (const TextSetting& it : kTextSettings) {
    if (const auto text = root.text(it.key)) {
      const bool is_path = it.value_name == "FILE" || it.value_name == "DIR" ||
                           (it.value_name == "EXE" && text->find('/') != std::string::npos);
      settings.*it.value = is_path ? path_from(folder, *text) : *text;
    }
  }
  read_numbers(root, settings, kNumberSettings);
  read_numbers(root, settings, kBudgetSettings);
  settings.profiles = read_profiles(root);
  TomlSection policies = root.section("policies");
  for (const std::string_view name : policies.keys()) {
    settings.policies.emplace(name, path_from(folder, policies.text(name).value_or("")));
  }
}

// Runs after the flags and variables have been applied, since they set each caller's default
// budget.
void read_principals(TomlSection& root, const std::filesystem::path& folder, Settings& settings) {
  for (const auto& [key, role] : {std::pair{"callers", Role::kCaller},
                                  {"approvers", Role::kApprover},
                                  {"monitors", Role::kMonitor}}) {
    TomlSection group = root.section(key);
    for (const std::string_view name : group.keys()) {
      TomlSection own = group.section(name);
      PrincipalSettings it{std::string(name), role,
                           path_from(folder, own.text("token_file").value_or("")),
                           own.text("token_variable").value_or("")};
      it.budget = static_cast<const Budget&>(settings);
      if (role == Role::kCaller) {
        it.profiles = read_profiles(own);
        read_numbers(own, it.budget, kBudgetSettings);
      }
      if (!is_identifier(name)) {
        group.fail(name, fmt::format("must be named with {}", kIdentifierRule));
      } else if (!it.token_file.empty() && !it.token_variable.empty()) {
        own.fail("token_variable", "cannot stand beside `token_file`");
      }
      own.finish();
      settings.principals.push_back(std::move(it));
    }
  }
}

// Reads settings from flags and variables.
class Overrides {
 public:
  explicit Overrides(const std::map<std::string, std::string>& flags) : flags_(flags) {}

  std::optional<std::string> text(std::string_view key) {
    source_ = key;
    if (const auto flag = flags_.find(source_); flag != flags_.end()) {
      std::ranges::replace(source_.insert(0, "--"), '_', '-');
      // An unset shell variable must not quietly bring back the default policy or plain HTTP.
      error = flag->second.empty() ? source_ + " is empty" : error;
      return flag->second;
    }
    std::ranges::transform(source_, source_.begin(),
                           [](unsigned char c) { return std::toupper(c); });
    return environment_variable(source_.insert(0, "SNIPGATE_"));
  }

  template <typename Table>
  void numbers(Settings& settings, const Table& table) {
    for (const auto& it : table) {
      const std::optional<std::string> given = text(it.key);
      if (!given) {
        continue;
      }
      const std::uint64_t number = parse_unsigned(*given).value_or(UINT64_MAX);
      if (std::cmp_greater_equal(number, it.min) && std::cmp_less_equal(number, it.max)) {
        settings.*it.value = static_cast<std::int64_t>(number);
      } else {
        error = fmt::format("{} must be a whole number from {} to {}, not `{}`", source_, it.min,
                            it.max, *given);
      }
    }
  }

  void apply(Settings& settings) {
    for (const TextSetting& it : kTextSettings) {
      // SNIPGATE_IMAGE serves `run --backend container`, and must not choose a backend here.
      if (it.key != "image" || flags_.contains("image")) {
        settings.*it.value = text(it.key).value_or(settings.*it.value);
      }
    }
    // A worker that quietly took SQLite would share neither budgets nor job ids with the others.
    if (settings.store.empty() && std::getenv("SNIPGATE_STORE") != nullptr) {
      error = "SNIPGATE_STORE is empty";
    }
    numbers(settings, kNumberSettings);
    numbers(settings, kBudgetSettings);
    if (std::optional<std::string> names = text("profiles")) {
      std::ranges::replace(*names, ',', ' ');
      std::istringstream words(*names);
      settings.profiles.assign(std::istream_iterator<std::string>(words), {});
      error = settings.profiles.empty() ? source_ + " must name at least one" : error;
    }
  }

  std::optional<std::string> error;

 private:
  const std::map<std::string, std::string>& flags_;
  // The flag or the variable that was read last, for messages.
  std::string source_;
};

std::optional<std::string> derive_and_validate(Settings& settings) {
  const bool has_several_callers =
      std::ranges::count(settings.principals, Role::kCaller, &PrincipalSettings::role) > 1;
  if (settings.runs < 0) {
    settings.runs = std::max(usable_cores(), has_several_callers ? 2U : 1U);
  }
  if (settings.runs_per_caller < 0) {
    settings.runs_per_caller = has_several_callers ? (settings.runs + 1) / 2 : settings.runs;
  }
  if (settings.sessions_per_caller >= 0 && !settings.store.empty()) {
    settings.shared_sessions_per_caller = settings.sessions_per_caller;
    settings.sessions_per_caller = std::min(settings.sessions_per_caller, settings.sessions);
  } else if (settings.sessions_per_caller < 0) {
    settings.sessions_per_caller =
        has_several_callers ? (settings.sessions + 1) / 2 : settings.sessions;
  }
  settings.interpreters = settings.interpreters < 0 ? 2 * settings.runs : settings.interpreters;
  settings.warm = settings.warm < 0 ? settings.runs : settings.warm;
  if (settings.state.empty()) {
    const std::string state_home = environment_variable("XDG_STATE_HOME").value_or("");
    const std::string home = environment_variable("HOME").value_or("");
    if (!state_home.starts_with('/') && home.empty()) {
      return "there is no HOME to keep the state in; name a folder with --state";
    }
    settings.state =
        (state_home.starts_with('/') ? state_home : home + "/.local/state") + "/snipgate";
  }
  if (settings.state.find("://") != std::string::npos) {
    return "`state` is a folder; a database's URL goes in `store`";
  }
  if (settings.interpreters < std::max(settings.runs, settings.warm)) {
    return "`interpreters` must be at least `runs` and `warm`";
  }
  if (settings.runs_per_caller > settings.runs) {
    return "`runs_per_caller` must be at most `runs`";
  }
  if (settings.sessions_per_caller > settings.sessions) {
    return "`sessions_per_caller` must be at most `sessions`";
  }
  if (settings.buffer_mib < settings.max_body_mib) {
    return "`buffer_mib` must be at least `max_body_mib`";
  }
  if (settings.tls_cert.empty() != settings.tls_key.empty()) {
    return "`tls_cert` and `tls_key` go together";
  }
  return std::nullopt;
}

}  // namespace

std::vector<SettingHelp> describe_settings() {
  const Settings defaults;
  std::vector<SettingHelp> all = {
      {"config", "FILE", "Settings in TOML, with named callers, approvers and policies"},
      {"profiles", "NAMES",
       "What callers may use, with commas (default: your policies, or else every profile)"}};
  const auto add = [&](const auto& it, std::string_view value_name, bool has_default) {
    all.push_back({std::string(it.key), std::string(value_name), std::string(it.help)});
    all.back().text += has_default ? fmt::format(" (default: {})", defaults.*it.value) : "";
  };
  for (const TextSetting& it : kTextSettings) {
    add(it, it.value_name, !(defaults.*it.value).empty());
  }
  for (const auto& it : kNumberSettings) {
    add(it, "N", defaults.*it.value >= 0);
  }
  for (const auto& it : kBudgetSettings) {
    add(it, "N", true);
  }
  return all;
}

tl::expected<Settings, std::string> load_settings(const std::map<std::string, std::string>& flags) {
  Overrides overrides(flags);
  const std::string path = overrides.text("config").value_or("");
  const auto text = path.empty() ? std::string() : read_small_file(path);
  if (!text) {
    return tl::unexpected(text.error());
  }
  TomlFile file(path, *text);
  TomlSection root(file);
  const std::filesystem::path folder = std::filesystem::path(path).parent_path();
  Settings settings;
  settings.config = path;
  read_common(root, folder, settings);
  overrides.apply(settings);
  read_principals(root, folder, settings);
  root.finish();
  for (const auto& error : {file.error(), overrides.error, derive_and_validate(settings)}) {
    if (error) {
      return tl::unexpected(*error);
    }
  }
  return settings;
}

unsigned usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

}  // namespace snipgate::worker
