#include "api/run/installed.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <string>

#include "analyzer/engine/importable_modules.h"
#include "analyzer/policy/dotted_path.h"
#include "analyzer/policy/policy_loader.h"
#include "api/check/libraries.h"
#include "api/run/versions.h"
#include "base/contains.h"
#include "executor/errors.h"

namespace snipgate {
namespace {

// The standard modules that the policy adds to its profile's, which a model would not count on.
std::vector<std::string> added_modules(const Policy& policy, const executor::Runtime& runtime) {
  const auto profile = load_profile(policy.profile);
  std::vector<std::string> added;
  for (const std::string& path : policy.allowed_imports) {
    if (policy.permits(path) && !(profile && profile->permits(path)) &&
        contains(runtime.built_in_modules, root_of(path))) {
      added.push_back(path);
    }
  }
  return added;
}

std::string installed_and_allowed(const Policy& policy, const executor::Runtime& runtime) {
  std::string text = fmt::format("Installed and allowed: {}.",
                                 versions_of(runtime, libraries_of(policy, runtime).installed));
  if (const std::vector<std::string> added = added_modules(policy, runtime); !added.empty()) {
    text += fmt::format(" The policy also allows {}.", fmt::join(added, ", "));
  }
  return text;
}

bool is_about_a_magic(const Finding& finding) { return finding.rule == rule_id::kMagic; }

bool has_word(std::string_view text, std::string_view word) {
  const auto is_in_name = [text](std::size_t at) {
    return at < text.size() &&
           (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_');
  };
  for (auto at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
    if ((at == 0 || !is_in_name(at - 1)) && !is_in_name(at + word.size())) {
      return true;
    }
  }
  return false;
}

// The missing libraries that the error is about. Its detail only chooses among the policy's names.
std::vector<std::string> missing_behind(const RunError& error, std::string_view source,
                                        const Policy& policy, const Libraries& libraries) {
  const LibraryNames named =
      libraries_named_in(error.detail.empty() ? source : error.detail, policy);
  std::vector<std::string> missing = libraries.missing;
  std::erase_if(missing, [&named](const std::string& name) { return !named.contains(name); });
  return missing;
}

// Its failure can look like any other: a folder of links that lead nowhere imports as empty.
const executor::HiddenLibrary* hidden_behind(const RunResult& result, std::string_view source,
                                             const executor::Runtime& runtime) {
  const auto code = executor::error_code_of(result);
  const RunError error = result.error.value_or(RunError());
  const bool at_start =
      code == executor::ErrorCode::kMissingModule || code == executor::ErrorCode::kBrokenModule;
  constexpr auto kOfAnImport = std::to_array<std::string_view>(
      {"ModuleNotFoundError", "ImportError", "PermissionError", "AttributeError", "NameError"});
  if (!at_start && !contains(kOfAnImport, error.type)) {
    return nullptr;
  }
  const std::string_view text = error.detail.empty() ? source : error.detail;
  const auto found = std::ranges::find_if(runtime.hidden_libraries, [&](const auto& library) {
    return has_word(at_start ? error.message : text, library.name);
  });
  return found == runtime.hidden_libraries.end() ? nullptr : &*found;
}

std::string use_another(const Libraries& libraries) {
  return fmt::format(
      "Nothing can be installed from here. Do it with the libraries that are installed: {}.",
      fmt::join(libraries.installed, ", "));
}

// With few libraries, all of them. Otherwise those that are in use, and the two that all build on.
std::vector<std::string> worth_naming(std::vector<std::string> installed, const LibraryNames& used,
                                      const executor::Runtime& runtime) {
  constexpr std::size_t kFew = 4;
  constexpr std::size_t kMost = 8;
  if (installed.size() > kFew) {
    std::erase_if(installed, [&](const std::string& name) {
      return !used.contains(name) && name != runtime.libraries.at(0).name &&
             name != runtime.libraries.at(1).name;
    });
  }
  installed.resize(std::min(installed.size(), kMost));
  return installed;
}

}  // namespace

bool needs_installed_libraries(const std::vector<Finding>& findings, const Policy& policy) {
  const std::string allowed = importable_modules(policy).text();
  return std::ranges::any_of(findings, [&allowed](const Finding& finding) {
    return is_about_a_magic(finding) || finding.hint.ends_with(allowed);
  });
}

void name_installed_libraries(std::vector<Finding>& findings, const Policy& policy,
                              const executor::Runtime& runtime) {
  const std::string allowed = importable_modules(policy).text();
  const std::string installed =
      importable_modules(as_installed(policy, libraries_of(policy, runtime))).text();
  for (Finding& finding : findings) {
    // A hint that the policy wrote itself has no such list.
    const bool has_list = finding.hint.ends_with(allowed);
    finding.hint.resize(finding.hint.size() - (has_list ? allowed.size() : 0));
    if (is_about_a_magic(finding)) {
      finding.hint += (has_list ? "" : " ") + installed_and_allowed(policy, runtime);
    } else if (has_list) {
      finding.hint += installed;
    }
  }
}

LibraryNames libraries_named_in(std::string_view source, const Policy& policy) {
  LibraryNames named;
  for (const std::string& path : policy.allowed_imports) {
    if (has_word(source, root_of(path))) {
      named.emplace(root_of(path));
    }
  }
  for (const auto& [alias, module] : policy.predefined_modules) {
    if (has_word(source, alias)) {
      named.emplace(root_of(module));
    }
  }
  return named;
}

void add_library_hints(RunResult& result, std::string_view source, const Policy& policy,
                       const executor::Runtime& runtime, const LibraryNames& earlier) {
  if (!result.error) {
    return;
  }
  RunError& error = *result.error;
  const Libraries libraries = libraries_of(policy, runtime);
  if (const executor::HiddenLibrary* hidden = hidden_behind(result, source, runtime)) {
    const std::string cause = fmt::format("`{}` {}.", hidden->name, why_hidden(*hidden));
    if (result.status == RunStatus::kUnavailable) {
      error.message = "The module " + cause;
      error.hint = executor::kHiddenLibraryAdvice;
    } else {
      error.hint = cause + ' ' + use_another(libraries);
    }
    return;
  }
  if (executor::error_code_of(result) == executor::ErrorCode::kMissingModule) {
    error.hint += " Or do it with the libraries that are installed: " +
                  fmt::format("{}.", fmt::join(libraries.installed, ", "));
  }
  if (result.status != RunStatus::kError || !executor::raised(error.type)) {
    return;
  }
  // A predefined name has no value if its library is missing.
  if (error.type == "ModuleNotFoundError" || error.type == "ImportError" ||
      error.type == "NameError") {
    if (const auto missing = missing_behind(error, source, policy, libraries); !missing.empty()) {
      error.hint = fmt::format("`{}` is not installed. {}", fmt::join(missing, "` or `"),
                               use_another(libraries));
      return;
    }
  }
  // One that a library needs for this call, and that the policy does not name.
  if (error.type == "ModuleNotFoundError" ||
      (error.type == "ImportError" && has_word(error.detail, "install")) ||
      error.detail.find("pip install") != std::string::npos) {
    error.hint = "It needs a module that is not installed. " + use_another(libraries);
  }
  LibraryNames used = libraries_named_in(source, policy);
  used.insert(earlier.begin(), earlier.end());
  error.hint +=
      " It ran on " + versions_of(runtime, worth_naming(libraries.installed, used, runtime)) + ".";
}

}  // namespace snipgate
