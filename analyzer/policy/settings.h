// Reads a policy's keys from a file, and serialises them for the digest. See
// docs/reference/policy.md.
#pragma once

#include <filesystem>
#include <string>

#include "analyzer/policy/policy.h"
#include "analyzer/policy/toml_section.h"

namespace snipgate {

// What a file that extends nothing starts from.
Policy empty_policy();

// Lays one file, which lies in `folder`, over what `policy` holds.
void read_settings(TomlSection& root, const std::filesystem::path& folder, Policy& policy);

// The same text for all policies that mean the same.
std::string canonical_settings(Policy& policy);

}  // namespace snipgate
