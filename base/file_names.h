// Names of the files that go into a workspace or come out of one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <string>
#include <string_view>

namespace snipgate {

// One part of a path, which a shell, a terminal and a file system all take for what it looks like.
bool is_plain_name(std::string_view name);
// Plain names with slashes between them.
bool is_plain_path(std::string_view path);

// Equal for plain paths that a file system which ignores case or composition would confuse.
std::string folded_path(std::string_view path);

// The paths of one folder tree.
class TakenPaths {
 public:
  // False if the path, or a folder on the way to it, is there as something else.
  bool claim(std::string_view plain_path);

 private:
  std::set<std::string> files_;
};

// What a file of this size takes of a workspace: whole pages.
std::uint64_t workspace_bytes_for(std::uint64_t size);

inline constexpr std::size_t kLongestName = 255;

}  // namespace snipgate
