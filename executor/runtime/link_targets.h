// Tells an installed package from a project's folder, where a link leads out of site-packages.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace snipgate::executor {

struct FolderEntry {
  std::string name;
  bool is_link = false;
  bool is_folder = false;
};

// Empty if it cannot be read.
std::vector<FolderEntry> entries_of(const std::filesystem::path& folder);

bool is_module_file(const std::filesystem::path& path);
// Named site-packages or dist-packages.
bool is_package_folder(const std::filesystem::path& path);
// Beneath a folder named HASH-name, as in the stores of Nix and Guix.
bool is_in_store(const std::filesystem::path& path);

// Whether an installer has filled it: a package folder, or an unpacked wheel.
bool holds_installed_packages(const std::filesystem::path& folder);
// Whether `site` has an entry for each of the folder's.
bool is_wholly_installed(const std::filesystem::path& folder, const std::filesystem::path& site);
// Whether `links` leads to each file beneath the folder, under the same name.
bool is_wholly_linked(const std::filesystem::path& folder, const std::filesystem::path& links);

// Why a folder that no installer has filled may not be shown, to follow "a link to". With metadata,
// a package may have build files, as numpy and pandas do.
std::optional<std::string> reason_to_hide(const std::filesystem::path& folder, bool has_metadata);

}  // namespace snipgate::executor
