// Computes the digests of policies and tables.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace snipgate {

// The SHA-256 of the parts and their lengths, in hexadecimal.
std::string digest_of(const std::vector<std::string_view>& parts);

}  // namespace snipgate
