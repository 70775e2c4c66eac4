// The folder that holds a worker's store and its generated tokens.
#pragma once

#include <string>
#include <tl/expected.hpp>

#include "base/descriptor.h"

namespace snipgate::worker {

// Reads settings, a token or a key, of up to 4 MiB. A byte order mark is dropped.
tl::expected<std::string, std::string> read_small_file(const std::string& path);

std::string store_path(const std::string& folder);

// Fails if a worker has that SQLite file open, and otherwise keeps one from starting on it.
tl::expected<Descriptor, std::string> lock_out_worker(const std::string& store);

// Holds a lock in the folder. Only one worker may keep its store there. Those whose store
// `is_shared` may use one folder, and so the same generated tokens.
class StateFolder {
 public:
  static tl::expected<StateFolder, std::string> claim(const std::string& path, bool is_shared);

  const std::string& path() const { return path_; }
  // The path of a token file that only this user can read. A missing one is generated.
  tl::expected<std::string, std::string> token_file(const std::string& name) const;
  // Gives the id of the worker that held this lock last, which is therefore dead.
  std::string replace_worker_id(const std::string& id) const;

 private:
  std::string path_;
  Descriptor lock_;
};

}  // namespace snipgate::worker
