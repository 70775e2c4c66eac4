// Finds the shared libraries that native code looks for in folders of its own choosing.
#pragma once

#include <filesystem>
#include <vector>

namespace snipgate::executor {

// What the loader would find for `programs` through RUNPATH, RPATH and absolute names, and so on
// for each library. The paths are the loader's, links and all, and each leads to a 64-bit ELF file.
std::vector<std::filesystem::path> libraries_needed_by(
    const std::vector<std::filesystem::path>& programs);

}  // namespace snipgate::executor
