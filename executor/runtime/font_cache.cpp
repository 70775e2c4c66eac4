#include "executor/runtime/font_cache.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <functional>

#include "base/descriptor.h"

namespace snipgate::executor {
namespace {

// A font takes about 200 bytes. As in harness/fonts.py.
constexpr std::size_t kMostFontListBytes = std::size_t{3} << 20U;

// Against accidents only: whoever can write to the folder can also change the user's Python.
std::string fingerprint(std::string_view bytes) {
  return fmt::format("{:016x}", std::hash<std::string_view>{}(bytes));
}

std::string user_cache_folder() {
  for (const auto& [name, suffix] : {std::pair{"XDG_CACHE_HOME", ""}, {"HOME", "/.cache"}}) {
    if (const char* value = std::getenv(name); value != nullptr && *value == '/') {
      return std::string(value) + suffix;
    }
  }
  return {};
}

// Images can have the same paths, and differ in their origin.
std::string font_list_path(const std::string& cache, const Runtime& runtime) {
  const std::string key = fmt::format("{}\n{}\n{}\n{}", runtime.origin, runtime.executable,
                                      runtime.version, fmt::join(runtime.module_path, "\n"));
  return fmt::format("{}/snipgate/fonts-{}", cache, fingerprint(key));
}

// A file starts with this, so one that is out of date is replaced as a damaged one is.
std::string font_list_head(const Runtime& runtime, std::string_view list) {
  std::string state =
      fmt::format("{}\n{}\n", runtime.font_state, fmt::join(runtime.support_paths, "\n"));
  for (const Library& library : runtime.libraries) {
    state += fmt::format("{} {}\n", library.name, library.version);
  }
  return fingerprint(state + fingerprint(list));
}

}  // namespace

std::string load_font_list(const Runtime& runtime) {
  const std::string cache = user_cache_folder();
  if (cache.empty()) {
    return {};
  }
  const Descriptor file(
      open(font_list_path(cache, runtime).c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
  struct stat facts {};
  if (!file || fstat(file.get(), &facts) != 0 || !S_ISREG(facts.st_mode) ||
      facts.st_uid != geteuid()) {
    return {};
  }
  const std::size_t head = fingerprint({}).size();
  std::string content;
  while (read_some(file, content)) {
    if (content.size() > head + kMostFontListBytes) {
      return {};
    }
  }
  std::string list = content.substr(std::min(head, content.size()));
  return content.starts_with(font_list_head(runtime, list)) ? list : std::string();
}

void store_font_list(const Runtime& runtime, std::string_view list) {
  const std::string cache = user_cache_folder();
  if (cache.empty() || list.empty() || list.size() > kMostFontListBytes) {
    return;
  }
  for (const std::string& folder : {cache, cache + "/snipgate"}) {
    mkdir(folder.c_str(), S_IRWXU);
  }
  const std::string path = font_list_path(cache, runtime);
  std::string draft = path + ".XXXXXX";
  const Descriptor file(mkostemp(draft.data(), O_CLOEXEC));
  if (!file) {
    return;
  }
  const std::string content = font_list_head(runtime, list).append(list);
  if (write(file.get(), content.data(), content.size()) != std::ssize(content) ||
      std::rename(draft.c_str(), path.c_str()) != 0) {
    unlink(draft.c_str());
  }
}

}  // namespace snipgate::executor
