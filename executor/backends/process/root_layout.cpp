#include "executor/backends/process/root_layout.h"

#include <sys/stat.h>
#include <unistd.h>

#include <deque>
#include <filesystem>

namespace snipgate::executor {
namespace {

namespace fs = std::filesystem;
using Kind = RootEntry::Kind;

constexpr int kMostLinks = 40;

// Resolves the path as the kernel would, and notes each folder and link on the way.
void add_path(const VisiblePath& visible, RootLayout& layout) {
  const fs::path whole(visible.path);
  std::deque<fs::path> parts(whole.begin(), whole.end());
  fs::path reached = "/";
  for (int links = 0; !parts.empty();) {
    const fs::path part = std::move(parts.front());
    parts.pop_front();
    if (part.empty() || part == ".") {
      continue;
    }
    const fs::path next = part == ".." ? reached.parent_path() : reached / part;
    // Hundreds of linked packages share their first folders.
    if (const auto known = layout.find(next);
        next == "/" || (known != layout.end() && known->second.kind != Kind::kLink)) {
      reached = next;
      continue;
    }
    std::error_code error;
    const fs::file_status status = fs::symlink_status(next, error);
    if (error || links > kMostLinks) {
      return;
    }
    if (fs::is_symlink(status)) {
      const fs::path target = fs::read_symlink(next, error);
      layout[next] = {Kind::kLink, target};
      parts.insert(parts.begin(), target.begin(), target.end());
      ++links;
    } else {
      reached = next;
      layout.try_emplace(reached);
    }
  }
  if (reached != "/" && visible.use != VisiblePath::Use::kRoute) {
    std::error_code error;
    layout[reached].kind =
        fs::is_directory(reached, error) ? Kind::kMountedFolder : Kind::kMountedFile;
  }
}

}  // namespace

bool RootEntry::create(const char* path) const {
  if (kind == Kind::kLink) {
    return symlink(link_target.c_str(), path) == 0;
  }
  return (kind == Kind::kMountedFile ? mknod(path, S_IFREG | 0444, 0) : mkdir(path, 0755)) == 0;
}

RootLayout lay_out_root(const std::vector<VisiblePath>& paths,
                        const std::vector<std::string>& mount_points) {
  RootLayout layout;
  // The loader's built-in search path goes through these where /usr is merged.
  for (const char* path : {"/lib", "/lib64"}) {
    std::error_code error;
    if (const auto target = fs::read_symlink(path, error); !error) {
      layout[path] = {Kind::kLink, target};
    }
  }
  for (const VisiblePath& visible : paths) {
    add_path(visible, layout);
  }
  for (const std::string& path : mount_points) {
    layout.try_emplace(path);
  }
  // A mounted folder brings along what is in it.
  for (const auto& [path, entry] : layout) {
    if (entry.kind == Kind::kMountedFolder) {
      layout.erase(layout.lower_bound(path + '/'), layout.lower_bound(path + char{'/' + 1}));
    }
  }
  return layout;
}

}  // namespace snipgate::executor
