// Loads the effective policy from a profile's name or a TOML file.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <tl/expected.hpp>
#include <vector>

#include "analyzer/policy/policy.h"

namespace snipgate {

std::vector<std::string_view> profile_names();

// An error names the file, the line and the cause.
tl::expected<Policy, std::string> load_profile(std::string_view name);
tl::expected<Policy, std::string> load_policy_file(const std::filesystem::path& path);
// As if `text` stood in a file at `path`.
tl::expected<Policy, std::string> load_policy_text(std::string_view text,
                                                   const std::filesystem::path& path);

}  // namespace snipgate
