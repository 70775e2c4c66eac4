// Generates a folder's tables from the libraries that interpreters have installed.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "review/audit/crawl.h"

namespace snipgate::review {

struct Generation {
  std::filesystem::path folder;
  // Each gets a starting table, unless the folder has one for it.
  Names modules;
  // The tables to generate, with those of `modules`; without either, all of them.
  Names only;
};

struct NewFile {
  std::filesystem::path path;
  std::string text;
};

// The files that are missing or out of date. It writes none.
tl::expected<std::vector<NewFile>, Failure> generate(const Generation& generation,
                                                     const std::vector<executor::Runtime>& runtimes,
                                                     const Watcher& watcher);

}  // namespace snipgate::review
