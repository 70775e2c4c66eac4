// The worker's settings. Flags override SNIPGATE_* variables, which override the file.
// See docs/reference/worker.md#settings.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <tl/expected.hpp>
#include <vector>

namespace snipgate::worker {

// One file of this size still fits in the store.
inline constexpr std::int64_t kMaxWorkspaceMib = 900;

// The limits on one caller.
struct Budget {
  std::int64_t runs_per_minute = 3000;
  std::int64_t runs_per_day = 100'000;
  std::int64_t record_mib_per_day = 256;
  std::int64_t workspaces = 16;
  std::int64_t workspace_runs = 12;
  std::int64_t workspace_seconds = 900;
  std::int64_t workspace_mib = 64;
  std::int64_t workspace_files = 200;
  std::int64_t workspace_idle_seconds = 86'400;
  std::int64_t session_cells = 5000;
  std::int64_t session_seconds = 14'400;
  std::int64_t session_mib = 128;
  std::int64_t session_idle_seconds = 3600;
  std::int64_t answers_mib = 1024;
};

enum class Role : std::uint8_t { kCaller, kApprover, kMonitor };

// A table under [callers], [approvers] or [monitors].
struct PrincipalSettings {
  std::string name;
  Role role = Role::kCaller;
  // With neither, a token is generated.
  std::string token_file;
  std::string token_variable;
  std::vector<std::string> profiles;
  Budget budget;
};

struct Settings : Budget {
  std::string listen = "127.0.0.1:8470";
  std::string state;
  // It may hold a password.
  std::string store;
  std::string advertise;
  std::string tls_cert;
  std::string tls_key;
  std::string token_file;
  std::string policy;
  std::string python;
  std::string image;
  std::vector<std::string> profiles;

  // If one of the first five is negative, `load_settings` derives it from the cores and callers.
  std::int64_t runs = -1;
  std::int64_t runs_per_caller = -1;
  std::int64_t warm = -1;
  std::int64_t interpreters = -1;
  std::int64_t sessions_per_caller = -1;
  // With a shared store, a `sessions_per_caller` that was given counts on all workers together.
  std::optional<std::int64_t> shared_sessions_per_caller;
  std::int64_t sessions = 16;
  std::int64_t queue = 64;
  std::int64_t connections = 1024;
  std::int64_t max_body_mib = 32;
  std::int64_t buffer_mib = 256;
  std::int64_t client_seconds = 10;
  std::int64_t drain_seconds = 130;
  std::int64_t approval_seconds = 3600;
  std::int64_t answer_seconds = 86'400;
  std::int64_t record_days = 0;
  std::int64_t sync_seconds = 1;
  std::int64_t lease_seconds = 10;
  std::int64_t store_connections = 4;

  // The file that these came from, if any.
  std::string config;
  // Each policy's name and file.
  std::map<std::string, std::string> policies;
  std::vector<PrincipalSettings> principals;
};

// One line of `snipgate serve --help`. The flag is the key with hyphens.
struct SettingHelp {
  std::string key;
  std::string value_name;
  std::string text;
};

std::vector<SettingHelp> describe_settings();

// `flags` maps keys to values. An error names the flag, the variable, or the file and line.
tl::expected<Settings, std::string> load_settings(const std::map<std::string, std::string>& flags);

// The cores that this process may use.
unsigned usable_cores();

}  // namespace snipgate::worker
