// The fingerprints by which GitHub's code scanning recognises a line after it has moved.
#pragma once

#include <string>
#include <vector>

namespace snipgate {

// For the first 50,000 lines or 4 MiB, each as "HEX:COUNT". They equal what the action
// `upload-sarif` computes, which warns of every other value. None if it is no regular file.
std::vector<std::string> line_hashes(const std::string& path);

}  // namespace snipgate
