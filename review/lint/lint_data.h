// Reads policies/lint.toml, which lists risky grants and well-known names.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analyzer/policy/catalog.h"

namespace snipgate::lint {

// From a name to why it is risky, in words that follow "it".
using Reasons = std::map<std::string, std::string, std::less<>>;

struct LintData {
  Reasons paths;
  Reasons capabilities;
  Reasons attributes;
  Reasons special_methods;
  std::vector<std::string> harmless;
  std::vector<std::string> other_modules;
  std::vector<std::string> known_classes;
  std::vector<std::string> properties;

  // The reason of the longest of `paths` that covers this one, or "".
  std::string_view risk_of(std::string_view path) const;
};

const LintData& lint_data();

// Embedded at build time.
std::span<const DataFile> lint_files();

}  // namespace snipgate::lint
