#include "base/file_names.h"

#include <unistd.h>
#include <utf8proc.h>

#include <cstdlib>
#include <memory>
#include <set>

namespace snipgate {
namespace {

constexpr std::size_t kLongestPath = 1024;

bool may_stand_in_name(utf8proc_int32_t character) {
  // The two joiners are part of ordinary Persian and Indic words.
  if (character == U'\u200c' || character == U'\u200d') {
    return true;
  }
  switch (utf8proc_category(character)) {
    case UTF8PROC_CATEGORY_CC:
    case UTF8PROC_CATEGORY_CF:
    case UTF8PROC_CATEGORY_CN:
    case UTF8PROC_CATEGORY_CO:
    case UTF8PROC_CATEGORY_CS:
    case UTF8PROC_CATEGORY_ZL:
    case UTF8PROC_CATEGORY_ZP:
      return false;
    default:
      return character != '/' && character != '\\';
  }
}

const utf8proc_uint8_t* name_bytes(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

}  // namespace

bool is_plain_name(std::string_view name) {
  if (name.empty() || name.size() > kLongestName || name.find_first_of("-. ") == 0 ||
      name.ends_with('.') || name.ends_with(' ')) {
    return false;
  }
  while (!name.empty()) {
    utf8proc_int32_t character = 0;
    const utf8proc_ssize_t size = utf8proc_iterate(name_bytes(name), std::ssize(name), &character);
    if (size <= 0 || !may_stand_in_name(character)) {
      return false;
    }
    name.remove_prefix(size);
  }
  return true;
}

bool is_plain_path(std::string_view path) {
  if (path.size() > kLongestPath) {
    return false;
  }
  for (std::size_t slash = path.find('/'); slash != std::string_view::npos;
       slash = path.find('/')) {
    if (!is_plain_name(path.substr(0, slash))) {
      return false;
    }
    path.remove_prefix(slash + 1);
  }
  return is_plain_name(path);
}

std::string folded_path(std::string_view path) {
  utf8proc_uint8_t* folded = nullptr;
  const utf8proc_ssize_t size = utf8proc_map(
      name_bytes(path), std::ssize(path), &folded,
      static_cast<utf8proc_option_t>(UTF8PROC_COMPOSE | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE));
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(folded, &std::free);
  return size < 0 ? std::string(path) : std::string(reinterpret_cast<char*>(folded), size);
}

bool TakenPaths::claim(std::string_view plain_path) {
  const std::string path = folded_path(plain_path);
  const auto beneath = files_.lower_bound(path + '/');
  if (beneath != files_.end() && beneath->starts_with(path + '/')) {
    return false;
  }
  for (std::size_t slash = path.find('/'); slash != std::string::npos;
       slash = path.find('/', slash + 1)) {
    if (files_.contains(path.substr(0, slash))) {
      return false;
    }
  }
  return files_.insert(path).second;
}

std::uint64_t workspace_bytes_for(std::uint64_t size) {
  static const auto page = static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
  return (size + page - 1) / page * page;
}

}  // namespace snipgate
