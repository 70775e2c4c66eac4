// Loads a policy for `lint`, `show` and `diff`: records each file, and carries on after errors.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <tl/expected.hpp>
#include <vector>

#include "analyzer/policy/policy.h"
#include "analyzer/policy/toml_error.h"

namespace snipgate {

// One [[lint.accept]]. It is no setting, and changes neither a verdict nor the digest.
struct Acceptance {
  std::string id;
  std::string entry;
  std::string reason;
  TomlPlace place;
};

struct PolicyLayer {
  std::string path;
  // Its name, if it is built in.
  std::string profile;
  std::string text;
  // In the order of the file, without the entries that have errors.
  std::vector<TomlEntry> written;
  std::vector<TomlError> errors;
  std::vector<Acceptance> acceptances;
  // The settings of this file over its parents, without a catalog.
  Policy settings;
};

struct PolicyTrace {
  // Each extends the one before it. There is at least one.
  std::vector<PolicyLayer> layers;
  // What could be read. Never check code with it: after an error, it may be looser than was meant.
  Policy policy;
  // Whether every file and table could be read, so that what `policy` lacks was never written.
  bool whole = true;
};

// These fail only if there is nothing to read.
tl::expected<PolicyTrace, std::string> trace_profile(std::string_view name);
tl::expected<PolicyTrace, std::string> trace_policy_file(const std::filesystem::path& path);
// As if `text` stood in a file at `path`.
PolicyTrace trace_policy_text(std::string_view text, const std::filesystem::path& path);

}  // namespace snipgate
