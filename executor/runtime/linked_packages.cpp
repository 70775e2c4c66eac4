#include "executor/runtime/linked_packages.h"

#include <algorithm>
#include <deque>
#include <map>
#include <set>

#include "base/environment.h"
#include "executor/runtime/link_targets.h"
#include "executor/runtime/shared_libraries.h"

namespace snipgate::executor {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kInitFile = "__init__.py";
// Outside a package that can be shown whole. Each takes a mount in every sandbox.
constexpr std::size_t kMostSingleModules = 500;

// Empty if it leads nowhere.
fs::path real_path(const fs::path& path) {
  std::error_code error;
  return fs::canonical(path, error);
}

bool is_within(const fs::path& path, const fs::path& folder) {
  return (path / "").native().starts_with((folder / "").native());
}

// The folder in which `path` is `inner`, or else empty.
fs::path root_of(const fs::path& path, const fs::path& inner) {
  const std::string& text = path.native();
  const std::string ending = '/' + inner.native();
  return text.ends_with(ending) ? text.substr(0, text.size() - ending.size()) : "";
}

void add_native_modules(const fs::path& path, std::vector<fs::path>& modules) {
  if (path.extension() == ".so") {
    modules.push_back(path);
  }
  for (std::vector<fs::path> waiting = {path}; !waiting.empty();) {
    const fs::path folder = std::move(waiting.back());
    waiting.pop_back();
    for (const FolderEntry& entry : entries_of(folder)) {
      if (entry.is_folder && entry.name != "__pycache__") {
        waiting.push_back(folder / entry.name);
      } else if (entry.name.ends_with(".so")) {
        modules.push_back(folder / entry.name);
      }
    }
  }
}

class LinkFollower {
 public:
  explicit LinkFollower(Runtime& runtime) : runtime_(runtime) {
    for (const auto* paths : {&runtime.module_path, &runtime.support_paths}) {
      for (const std::string& path : *paths) {
        shown_.insert(real_path(path));
      }
    }
  }

  void follow_packages() {
    for (const std::string& folder : runtime_.module_path) {
      if (is_package_folder(folder)) {
        waiting_.push_back({real_path(folder), ""});
      }
    }
    for (; !waiting_.empty(); waiting_.pop_front()) {
      search(waiting_.front());
    }
  }

  // An ordinary installation has its libraries beside the interpreter's, and is not searched.
  void follow_native_code() {
    const fs::path interpreter = real_path(runtime_.executable);
    if (built_elsewhere_.empty() && !is_in_store(interpreter)) {
      return;
    }
    std::vector<fs::path> programs = {interpreter};
    for (const std::string& folder : runtime_.module_path) {
      if (folder.ends_with("/lib-dynload") ||
          (is_package_folder(folder) && is_in_store(real_path(folder)))) {
        add_native_modules(folder, programs);
      }
    }
    for (const fs::path& path : built_elsewhere_) {
      add_native_modules(path, programs);
    }
    for (const fs::path& library : libraries_needed_by(programs)) {
      const fs::path real = real_path(library);
      // A library may load its neighbours by name. Outside a store, they could be anything.
      show(is_in_store(real.parent_path()) ? real.parent_path() : real);
      add_route(library, real);
    }
  }

 private:
  // A path in a folder from which packages are imported. Neither part has a link on the way.
  struct Place {
    fs::path site;
    fs::path inner;

    fs::path path() const { return site / inner; }
  };

  bool is_shown(std::string_view path) const {
    for (; !path.empty(); path = path.substr(0, path.rfind('/'))) {
      if (shown_.contains(path)) {
        return true;
      }
    }
    return false;
  }

  // False if that changes nothing.
  bool show(const fs::path& real) {
    if (real.empty() || is_shown(real.native())) {
      return false;
    }
    shown_.insert(real);
    runtime_.support_paths.push_back(real);
    return true;
  }

  // Its own links are followed in turn.
  void show_package(const Place& place) {
    const fs::path path = place.inner.empty() ? place.site : place.path();
    if (show(path)) {
      waiting_.push_back(place);
      // A wheel brings its libraries along.
      if (is_package_folder(place.site) || !is_installed(place.site)) {
        built_elsewhere_.push_back(path);
      }
    }
  }

  void add_route(const fs::path& path, const fs::path& real) {
    if (path != real && routes_.insert(path).second) {
      runtime_.link_routes.push_back(path);
    }
  }

  bool is_installed(const fs::path& folder) {
    const auto [known, is_new] = installed_.try_emplace(folder);
    if (is_new) {
      known->second = !folder.empty() && holds_installed_packages(folder);
    }
    return known->second;
  }

  // A whole search would slow every start. So it goes no deeper into an ordinary package, which
  // has its own `__init__.py` and no link, nor into one that is shown whole.
  void search(const Place& place) {
    std::vector<FolderEntry> entries = entries_of(place.path());
    const auto rest = std::partition(entries.begin(), entries.end(),
                                     [](auto& it) { return it.name == kInitFile; });
    const bool is_package = rest != entries.begin() && !place.inner.empty();
    bool has_links = false;
    for (const FolderEntry& entry : entries) {
      if (entry.is_link) {
        has_links = true;
        follow({place.site, place.inner / entry.name});
      }
    }
    if (is_package && !has_links) {
      return;
    }
    const fs::path original =
        is_package && entries[0].is_link ? real_path(place.path() / kInitFile).parent_path() : "";
    const bool is_whole = is_shown(original.native());
    for (const FolderEntry& entry : entries) {
      std::error_code error;
      const bool may_hold_modules = entry.name.find_first_of(".-") == std::string::npos;
      if (entry.is_folder && entry.name != "__pycache__" &&
          (may_hold_modules || place.inner.empty()) &&
          !(is_whole && fs::exists(original / entry.name, error))) {
        waiting_.push_back({place.site, place.inner / entry.name});
      }
    }
  }

  void follow(const Place& link) {
    std::error_code error;
    const fs::path next = link.path().parent_path() / fs::read_symlink(link.path(), error);
    // Most links end here: an earlier one has led to their distribution.
    if (const fs::path root = root_of(next, link.inner);
        whole_roots_.contains(root.native()) && fs::exists(next, error)) {
      return;
    }
    const fs::path real = real_path(link.path());
    if (real.empty()) {
      hide(link, "a missing file, or a loop of links", next);
      return;
    }
    if (follow_to_distribution(link, next)) {
      return;
    }
    const bool is_reached = follow_to_distribution(link, real) || is_shown(real.native());
    if (const auto reason = is_reached ? std::nullopt : follow_elsewhere(link, real)) {
      hide(link, *reason, real);
    } else {
      add_route(next, real);
    }
  }

  // For a target that has the link's own path in another folder of installed packages.
  bool follow_to_distribution(const Place& link, const fs::path& target) {
    const fs::path root = root_of(target, link.inner);
    const fs::path real = real_path(root);
    if (!is_installed(real)) {
      return false;
    }
    const fs::path top = *link.inner.begin();
    std::error_code error;
    if (!partial_roots_.contains(real) && is_wholly_installed(real, link.site)) {
      show_package({real, ""});
      whole_roots_.insert(root);
    } else {
      partial_roots_.insert(real);
      // An unpacked wheel is installed whole, so this may be a project that vendors packages.
      if (!is_package_folder(real) || fs::is_symlink(real / top, error)) {
        return false;
      }
      show_package({real, top});
    }
    add_route(root, real);
    return true;
  }

  std::optional<std::string> follow_elsewhere(const Place& link, const fs::path& real) {
    for (const char* folder : {"/etc", "/proc", "/sys", "/dev"}) {
      if (is_within(real, folder)) {
        return "the system's own files";
      }
    }
    const Place target{real.parent_path(), real.filename()};
    std::error_code error;
    if (is_package_folder(target.site)) {
      show_package(target);
      return std::nullopt;
    }
    if (fs::is_directory(real, error)) {
      return follow_to_folder(link, real);
    }
    if (!fs::is_regular_file(real, error) || !is_module_file(real) || !is_module_file(link.inner)) {
      return "a file that is not a module";
    }
    if (link.inner.filename() == kInitFile &&
        is_wholly_linked(target.site, link.path().parent_path()) &&
        !follow_to_folder(link, target.site)) {
      return std::nullopt;
    }
    if (++single_modules_ > kMostSingleModules) {
      return "one of too many single modules";
    }
    show_package(target);
    return std::nullopt;
  }

  std::optional<std::string> follow_to_folder(const Place& link, const fs::path& real) {
    if (is_within(link.site, real) ||
        is_within(real_path(environment_variable("HOME").value_or("/")), real)) {
      return "a folder that holds the environment or the home folder";
    }
    const auto library = std::ranges::find(runtime_.libraries, name_of(link), &Library::name);
    auto reason =
        reason_to_hide(real, library != runtime_.libraries.end() && !library->version.empty());
    if (!reason) {
      show_package({real.parent_path(), real.filename()});
    }
    return reason;
  }

  static std::string name_of(const Place& link) {
    const std::string top = *link.inner.begin();
    return top.substr(0, top.find('.'));
  }

  // Whether an import finds another package of that name first.
  bool is_shadowed(const Place& link) const {
    for (const std::string& folder : runtime_.module_path) {
      if (std::error_code error; fs::exists(fs::symlink_status(folder / link.inner, error))) {
        return real_path(folder / link.inner) != real_path(link.path());
      }
    }
    return false;
  }

  void hide(const Place& link, const std::string& reason, const fs::path& target) {
    const fs::path top = *link.inner.begin();
    const std::string name = name_of(link);
    const bool is_importable = (top == name || is_module_file(top)) && !name.starts_with('_');
    if (is_importable && (link.inner == top || link.inner == top / kInitFile) &&
        !is_shadowed(link)) {
      runtime_.hidden_libraries.push_back({name, "a link to " + reason, target});
      std::erase_if(runtime_.libraries, [&name](const Library& it) { return it.name == name; });
    }
  }

  Runtime& runtime_;
  std::deque<Place> waiting_;
  // Real paths.
  std::set<std::string, std::less<>> shown_;
  std::map<std::string, bool> installed_;
  std::set<std::string> partial_roots_;
  std::vector<fs::path> built_elsewhere_;
  // As links spell them.
  std::set<std::string> whole_roots_;
  std::set<std::string> routes_;
  std::size_t single_modules_ = 0;
};

}  // namespace

void follow_links(Runtime& runtime) {
  LinkFollower follower(runtime);
  follower.follow_packages();
  follower.follow_native_code();
}

}  // namespace snipgate::executor
