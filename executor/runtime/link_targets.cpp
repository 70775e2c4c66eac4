#include "executor/runtime/link_targets.h"

#include <dirent.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <functional>
#include <memory>

#include "base/contains.h"

namespace snipgate::executor {
namespace {

namespace fs = std::filesystem;

constexpr auto kBuildFiles = std::to_array<std::string_view>(
    {"pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "pyvenv.cfg"});
constexpr auto kHarmlessDotFiles = std::to_array<std::string_view>(
    {".libs", ".dylibs", ".gitignore", ".gitkeep", ".DS_Store", ".f2py_f2cmap"});
constexpr std::string_view kBytecodeFolder = "__pycache__";

bool is_private(std::string_view name) {
  return name.starts_with('.') && !contains(kHarmlessDotFiles, name);
}

// False also for a tree too large to be a package.
bool all_beneath(const fs::path& folder,
                 const std::function<bool(const fs::path&, const FolderEntry&)>& is_fine) {
  constexpr std::size_t kMostEntries = 50'000;
  std::size_t count = 0;
  for (std::vector<fs::path> waiting = {""}; !waiting.empty();) {
    const fs::path inner = std::move(waiting.back());
    waiting.pop_back();
    for (const FolderEntry& entry : entries_of(folder / inner)) {
      if (entry.name == kBytecodeFolder) {
        continue;
      }
      if (++count > kMostEntries || !is_fine(inner / entry.name, entry)) {
        return false;
      }
      if (entry.is_folder) {
        waiting.push_back(inner / entry.name);
      }
    }
  }
  return true;
}

}  // namespace

// Every start lists hundreds of folders, and a directory_iterator takes several times as long.
std::vector<FolderEntry> entries_of(const fs::path& folder) {
  std::vector<FolderEntry> entries;
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(opendir(folder.c_str()), &closedir);
  // NOLINTNEXTLINE(concurrency-mt-unsafe): our own stream
  while (const dirent* found = listing ? readdir(listing.get()) : nullptr) {
    FolderEntry entry{found->d_name, found->d_type == DT_LNK, found->d_type == DT_DIR};
    if (found->d_type == DT_UNKNOWN) {
      std::error_code error;
      const fs::file_status status = fs::symlink_status(folder / entry.name, error);
      entry.is_link = fs::is_symlink(status);
      entry.is_folder = fs::is_directory(status);
    }
    if (entry.name != "." && entry.name != "..") {
      entries.push_back(std::move(entry));
    }
  }
  return entries;
}

bool is_module_file(const fs::path& path) {
  return path.native().ends_with(".py") || path.native().ends_with(".so");
}

bool is_package_folder(const fs::path& path) {
  return path.native().ends_with("/site-packages") || path.native().ends_with("/dist-packages");
}

bool is_in_store(const fs::path& path) {
  constexpr std::size_t kHashLength = 32;
  const fs::path above = path.parent_path();
  const auto part = std::ranges::find(above, fs::path("store"));
  if (part == above.end() || std::next(part) == above.end()) {
    return false;
  }
  const std::string name = *std::next(part);
  return name.find('-') == kHashLength &&
         std::all_of(name.begin(), name.begin() + kHashLength,
                     [](unsigned char letter) { return std::isalnum(letter) != 0; });
}

bool holds_installed_packages(const fs::path& folder) {
  if (is_package_folder(folder)) {
    return true;
  }
  const std::vector<FolderEntry> entries = entries_of(folder);
  // `pip install --target .` leaves metadata in a project too.
  return std::ranges::any_of(entries, [](auto& it) { return it.name.ends_with(".dist-info"); }) &&
         std::ranges::none_of(entries, [](auto& it) { return is_private(it.name); });
}

bool is_wholly_installed(const fs::path& folder, const fs::path& site) {
  const std::vector<FolderEntry> entries = entries_of(folder);
  return std::ranges::all_of(entries, [&](const FolderEntry& entry) {
    // An installer puts what is in a wheel's NAME.data elsewhere.
    const fs::path name = entry.name.ends_with(".data")
                              ? fs::path(entry.name).replace_extension(".dist-info")
                              : fs::path(entry.name);
    std::error_code error;
    return entry.name == kBytecodeFolder || fs::exists(fs::symlink_status(site / name, error));
  });
}

bool is_wholly_linked(const fs::path& folder, const fs::path& links) {
  return all_beneath(folder, [&](const fs::path& inner, const FolderEntry& entry) {
    std::error_code error;
    return entry.is_folder || fs::equivalent(folder / inner, links / inner, error);
  });
}

std::optional<std::string> reason_to_hide(const fs::path& folder, bool has_metadata) {
  if (std::error_code error; !fs::is_regular_file(folder / "__init__.py", error)) {
    return "a folder that is not a package";
  }
  std::string sign;
  const bool is_clean = all_beneath(folder, [&](const fs::path& inner, const FolderEntry& entry) {
    if (is_private(entry.name) || (!has_metadata && contains(kBuildFiles, inner.native()))) {
      sign = entry.name;
    }
    return sign.empty();
  });
  if (is_clean) {
    return std::nullopt;
  }
  return sign.empty() ? "a folder too large for a package"
                      : fmt::format("a project's folder, which holds `{}`", sign);
}

}  // namespace snipgate::executor
