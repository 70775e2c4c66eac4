#include "api/run/versions.h"

#include <algorithm>

#include "analyzer/policy/dotted_path.h"
#include "analyzer/policy/policy_loader.h"
#include "base/contains.h"

namespace snipgate {
namespace {

const executor::Library* library_named(const executor::Runtime& runtime, std::string_view name) {
  const auto found = std::ranges::find(runtime.libraries, name, &executor::Library::name);
  return found == runtime.libraries.end() ? nullptr : &*found;
}

}  // namespace

bool has_module(const executor::Runtime& runtime, std::string_view path) {
  return contains(runtime.built_in_modules, root_of(path)) ||
         library_named(runtime, root_of(path)) != nullptr;
}

Libraries libraries_of(const Policy& policy, const executor::Runtime& runtime) {
  Libraries libraries;
  for (const std::string& path : policy.allowed_imports) {
    const std::string_view name = root_of(path);
    auto& names = has_module(runtime, name) ? libraries.installed : libraries.missing;
    if (policy.permits(path) && !contains(runtime.built_in_modules, name) &&
        !contains(names, name)) {
      names.emplace_back(name);
    }
  }
  return libraries;
}

std::string versions_of(const executor::Runtime& runtime, const std::vector<std::string>& names) {
  std::string text = "Python " + runtime.version;
  for (const executor::Library& library : runtime.libraries) {
    if (contains(names, library.name)) {
      text += ", " + library.name + (library.version.empty() ? "" : " ") + library.version;
    }
  }
  return text;
}

std::string versions_of(const executor::Runtime& runtime) {
  std::vector<std::string> names;
  for (const std::string_view profile : profile_names()) {
    if (const auto policy = load_profile(profile)) {
      const Libraries libraries = libraries_of(*policy, runtime);
      names.insert(names.end(), libraries.installed.begin(), libraries.installed.end());
    }
  }
  return versions_of(runtime, names);
}

}  // namespace snipgate
