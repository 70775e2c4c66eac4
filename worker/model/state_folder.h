// The folder that holds a worker's store and its generated tokens.
#pragma once

#include <string>
#include <tl/expected.hpp>

#include "base/descriptor.h"

namespace snipgate::worker {

// For settings, tokens and keys. A byte order mark is dropped.
tl::expected<std::string, std::string> read_small_file(const std::string& path);

std::string store_path(const std::string& folder);

// One worker at a time has it.
class StateFolder {
 public:
  static tl::expected<StateFolder, std::string> claim(const std::string& path);

  const std::string& path() const { return path_; }
  // The path of a file with a token, which only this user can read. It is made if it is not there.
  tl::expected<std::string, std::string> token_file(const std::string& name) const;

 private:
  std::string path_;
  Descriptor lock_;
};

}  // namespace snipgate::worker
