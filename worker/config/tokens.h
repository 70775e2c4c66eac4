// The tokens that are valid now. Those from files follow their files, so they can be changed while
// the worker runs.
#pragma once

#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <tl/expected.hpp>
#include <vector>

namespace snipgate::worker {

struct Principal;

struct TokenChange {
  const Principal* principal;
  // Empty if the new tokens are in use. Otherwise the principal now has none.
  std::string error;
};

class Tokens {
 public:
  // `text` is what its `token_source` holds: a token, or two lines with one each. If the address
  // `is_public`, short ones are rejected.
  tl::expected<void, std::string> add(const Principal& principal, const std::string& text,
                                      bool is_from_file, bool is_public);
  // Null for an unknown token. Thread-safe.
  const Principal* find(std::string_view token) const;
  // Reads the files again. A change counts once two calls have seen it, so that a file which is
  // being written is not taken for an empty one. For one thread only.
  std::vector<TokenChange> reload();

 private:
  using Content = tl::expected<std::string, std::string>;
  using Table = std::map<std::string, const Principal*>;
  struct Source {
    const Principal* principal;
    bool is_watched;
    bool is_public;
    Content in_use;
    Content last_read;
    std::string error;
  };

  static tl::expected<std::vector<std::string>, std::string> hashes_of(const Source& source);
  // Sets each source's `error`.
  void rebuild();

  std::vector<Source> sources_;
  mutable std::mutex mutex_;
  // Keyed by the token's hash, so that the time of a lookup reveals nothing about a token.
  Table table_;
};

}  // namespace snipgate::worker
