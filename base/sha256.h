// SHA-256, for policy digests, records and reports.
#pragma once

#include <string>
#include <string_view>

namespace snipgate {

// The 32 bytes of the hash.
std::string sha256(std::string_view bytes);
// In hexadecimal, as sha256sum prints it.
std::string sha256_of(std::string_view bytes);

}  // namespace snipgate
