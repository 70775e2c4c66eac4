// A worker, as the others that share its store know it.
#pragma once

#include <string>

namespace snipgate::worker {

struct Peer {
  // Random, and new with each process.
  std::string id;
  std::string url;
  // The hash of its TLS key, as libcurl pins one. Empty for plain HTTP.
  std::string public_key;
};

}  // namespace snipgate::worker
