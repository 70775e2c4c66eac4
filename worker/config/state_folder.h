// The folder that holds a worker's store and its generated tokens.
#pragma once

#include <string>
#include <tl/expected.hpp>

#include "base/descriptor.h"

namespace snipgate::worker {

// Reads settings, a token or a key, of up to 4 MiB. A byte order mark is dropped.
tl::expected<std::string, std::string> read_small_file(const std::string& path);

std::string store_path(const std::string& folder);

// Holds a lock on the folder, so that only one worker uses it.
class StateFolder {
 public:
  static tl::expected<StateFolder, std::string> claim(const std::string& path);

  const std::string& path() const { return path_; }
  // The path of a token file that only this user can read. A missing one is generated.
  tl::expected<std::string, std::string> token_file(const std::string& name) const;

 private:
  std::string path_;
  Descriptor lock_;
};

}  // namespace snipgate::worker
