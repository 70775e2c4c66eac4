// The part of the file system that the sandbox gets.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "executor/runtime/runtime.h"

namespace snipgate::executor {

struct VisiblePath {
  enum class Use : std::uint8_t {
    // A folder with all that is beneath it, or a file, which may also be a program.
    kRead,
    // A device that may be written to as well.
    kDevice,
    // Only the links on the way, which a private root has to have.
    kRoute,
  };
  std::string path;
  Use use = Use::kRead;
};

inline std::vector<VisiblePath> visible_paths(const Runtime& runtime) {
  std::vector<VisiblePath> paths = {{runtime.executable},
                                    {"/dev/urandom"},
                                    {"/dev/null", VisiblePath::Use::kDevice},
                                    {"/dev/full", VisiblePath::Use::kDevice}};
  for (const auto* list : {&runtime.module_path, &runtime.support_paths}) {
    for (const std::string& path : *list) {
      paths.push_back({path});
    }
  }
  for (const std::string& path : runtime.link_routes) {
    paths.push_back({path, VisiblePath::Use::kRoute});
  }
  return paths;
}

}  // namespace snipgate::executor
