// Reads a policy's file, and finds the nearest one from a folder. See docs/reference/policy.md.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <tl/expected.hpp>

namespace snipgate {

inline constexpr std::size_t kLargestPolicyMib = 1;
// In a file of this name, the policy is the table [tool.snipgate].
inline constexpr std::string_view kProjectFile = "pyproject.toml";

// `noun` says in an error what the file is.
tl::expected<std::string, std::string> read_toml(const std::filesystem::path& path,
                                                 std::string_view noun, std::size_t most_mib);

// Whether a command-line argument means a profile, and not a file. A profile's name wins over a
// file of that name, and a plain word that is neither counts as a misspelt profile.
bool means_a_profile(const std::string& word);

// The nearest snipgate.toml, or pyproject.toml with our table, from the working folder upwards and
// relative to it. A candidate that cannot be judged is an error: it may be the stricter policy.
tl::expected<std::optional<std::filesystem::path>, std::string> find_policy_file();

}  // namespace snipgate
